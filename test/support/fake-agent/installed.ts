import { readFileSync } from 'node:fs';
import type { Editor } from '../editor';
import type { Programs } from '../programs-folder';
import { type FakeAgent, type FakeAgentOptions, shellQuote } from './fake-agent';

const argumentsFile = ({ env }: FakeAgent) => `${env.FAKE_AGENT_CONFIG}.arguments`;

/** Puts a fake agent on PATH for one launch. It answers the catalog's probes without starting. */
export function installFakeAgent(
  { editor, programs }: { editor: Editor; programs: Programs },
  command: string,
  { signedIn = true, ...options }: FakeAgentOptions & { signedIn?: boolean } = {},
) {
  const agent = editor.prepareAgent({ programName: command, ...options });
  programs.install(
    command,
    [
      'case $1 in',
      '  --version) echo 1.2.3; exit ;;',
      `  auth) echo '{"loggedIn":${signedIn}}'; exit ;;`,
      `  login) ${signedIn ? 'exit' : "echo 'Not logged in'; exit 1"} ;;`,
      'esac',
      `printf '%s\\0' "$@" > ${shellQuote(argumentsFile(agent))}`,
      `export FAKE_AGENT_CONFIG=${shellQuote(agent.env.FAKE_AGENT_CONFIG)}`,
      `exec ${agent.argv.map(shellQuote).join(' ')} "$@"`,
    ].join('\n'),
  );
  return agent;
}

/** The arguments that a started fake agent was given. */
export function argumentsOf(agent: FakeAgent) {
  return readFileSync(argumentsFile(agent), 'utf8').split('\0').slice(0, -1).filter(Boolean);
}
