import { builtInAgents } from '../agents/catalog';
import { DATA_FOLDER_VARIABLE, MAX_PAYLOAD_BYTES, MAX_SPOOLED_EVENTS } from '../base/constants';
import { SHELL_NAMES } from '../platform/processes';
import { MENTION_WORDS } from '../store/attachments';
import { sessionsFolder } from '../store/folders';
import { INBOX_FOLDER_NAME } from '../store/inbox';
import { END_OF_EVENT, SPOOL_FOLDER_NAME, SPOOLED_VARIABLE } from '../store/spool';

const promptEvents = builtInAgents.flatMap(({ id, signals }) =>
  signals ? `'${id} ${signals.promptEvent}'` : [],
);

/**
 * The launcher's own `hook`, since agents wait for it at every tool call and Node is slow to start. It never
 * fails and never prints, but for what the bridge adds to a prompt. `run_bridge` is the launcher's.
 */
export const HOOK_SCRIPT = `# Sets name, parent and started for the process $1.
inspect() {
  if read -r line < "/proc/$1/stat"; then
    name=\${line#*\\(} name=\${name%\\)*}
    set -- \${line##*\\)}
    parent=$2 started=\${20}
  else
    line=$(ps -o ppid= -o comm= -p "$1") || return
    set -- $line
    parent=$1 name=\${line##*[/ ]} name=\${name#-} started=0
  fi
}

# The event belongs to the nearest ancestor that is no shell. For a nested agent, that is the nested one.
find_emitter() {
  emitter=$PPID
  for _ in 1 2 3 4 5 6 7 8; do
    inspect "$emitter" || return
    case $name in ${SHELL_NAMES.join('|')}) emitter=$parent ;; *) return 0 ;; esac
  done
  return 1
}

enter_spool() {
  spool=$${DATA_FOLDER_VARIABLE}/${SPOOL_FOLDER_NAME}
  cd "$spool" || { mkdir -p "$spool" && cd "$spool"; } || return
  set -- *
  [ $# -lt ${MAX_SPOOLED_EVENTS} ] || ls -t | tail -n +${MAX_SPOOLED_EVENTS / 2 + 1} | xargs rm -f -- || :
}

# Whether a session whose id matches the pattern $1 has unread messages.
inbox_holds() {
  set -- "$${DATA_FOLDER_VARIABLE}/${sessionsFolder('')}"/$1/${INBOX_FOLDER_NAME}/*
  [ -e "$1" ]
}

# A session is named after its agent's outermost process, which can be above the emitter.
has_mail() {
  inbox_holds '*' || return
  owner=$emitter
  for _ in 1 2 3 4; do
    inbox_holds "$owner-*" && return
    inspect "$owner" || return
    owner=$parent
  done
  return 1
}

hook() {
  PATH=/usr/bin:/bin:$PATH
  umask 077
  [ -t 0 ] && exec < /dev/null
  case $1$2 in *[!A-Za-z0-9._-]*) return ;; esac
  find_emitter && enter_spool || return
  case "$1 $2" in
    ${promptEvents.join('|')})
      payload=$(cat)
      printf '%s %s %s\\n%.${MAX_PAYLOAD_BYTES}s\\n${END_OF_EVENT}\\n' "$1" "$2" "$started" "$payload" > "$emitter.$$"
      case $payload in *'${MENTION_WORDS}'*) ;; *) has_mail || return ;; esac
      export ${SPOOLED_VARIABLE}=1
      printf '%s' "$payload" | run_bridge hook "$1" "$2"
      ;;
    *)
      { echo "$1 $2 $started"; head -c ${MAX_PAYLOAD_BYTES}; printf '\\n${END_OF_EVENT}\\n'; } > "$emitter.$$"
      ;;
  esac
}

if [ "$1" = hook ] && [ $# -ge 3 ] && [ "$3" != --help ]; then
  exec 2> /dev/null
  hook "$2" "$3"
  # An agent whose payload is left unread can report a broken pipe.
  cat > /dev/null
  exit 0
fi`;
