import type { Trouble } from '../../../bridge/common/agents/trouble';
import { messageOf } from '../../../bridge/common/base/errors';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { oneLine, withBothEnds } from '../../../bridge/common/base/text';
import { MENTION_WORDS } from '../../../bridge/common/store/attachments';
import { changeOf, type TurnFile } from '../../../bridge/common/turns/store';
import { createAsk, type Ask } from '../../asks/ask';
import type { Changes } from '../review/changes';

// These keep a usual draft within what an opening prompt carries inline.
const MAX_PROMPTS = 5;
const PROMPT_LENGTH = 1000;
const MAX_REPLIES = 3;
const [REPLY_LENGTH, LAST_REPLY_LENGTH] = [600, 2000];
const SCREEN_LENGTH = 3000;
const MAX_FILES = 40;
/** The old session's attachments end with it. */
const MENTION = new RegExp(`${MENTION_WORDS} [\\w-]+;[^.]*\\.`, 'g');

export interface Work {
  /** Oldest first. */
  readonly prompts: readonly string[];
  readonly replies?: readonly string[];
  /** The words in its terminal, which stand in for replies that are not known. */
  readonly screen?: string;
  readonly summary?: string;
  readonly trouble?: Trouble;
  /** What its own turns changed. Absent if none was recorded. */
  readonly ownFiles?: readonly TurnFile[];
  readonly transcript?: string;
  /** Resolves to undefined outside a git worktree. */
  readonly changes: Promise<Changes | undefined>;
}

const quoted = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ');

const excerptOf = (text: string, length: number): string =>
  quoted(withBothEnds(redactSecrets(text).replace(MENTION, 'left out here.').trim(), length));

function listed(files: readonly { path: string; status: string; renamedFrom?: string; note?: string }[]) {
  const rows = files
    .slice(0, MAX_FILES)
    .map(({ path, status, renamedFrom, note = '' }) =>
      oneLine(`- ${path} (${status}${renamedFrom === undefined ? '' : ` from ${renamedFrom}`}${note})`),
    );
  return files.length > rows.length ? [...rows, `- and ${files.length - rows.length} more`] : rows;
}

function describeChanges(changes: Changes | undefined): string {
  if (!changes) return 'Not known: the folder is not in a git repository.';
  const { root, files, ahead = 0, upstream = '' } = changes;
  return [
    files.length > 0 ? `Not yet committed in ${oneLine(root)}:` : 'Nothing is uncommitted.',
    ...listed(files),
    ...(ahead > 0 ? [`Commits that ${oneLine(upstream)} does not have: ${ahead}.`] : []),
  ].join('\n');
}

function describeTrouble({ kind, message }: Trouble): string {
  const cause = `Its last turn ran into ${kind === 'rateLimit' ? 'a rate limit' : 'an API error'}, and is unfinished.`;
  return message === undefined ? cause : `${cause}\n\n${quoted(message)}`;
}

function describeOwnFiles(files: readonly TurnFile[] | undefined): string {
  if (!files) return 'Not known: none of its turns was recorded.';
  const rows = listed(
    files.map((file) => ({
      ...file,
      status: changeOf(file),
      note: file.unsure ? ', perhaps by someone else' : '',
    })),
  );
  return rows.join('\n') || 'No change of its own was recorded.';
}

function describeReplies({ replies = [], screen }: Work): string {
  if (replies.length === 0 && screen)
    return `None was recorded. Its terminal shows:\n\n${quoted(withBothEnds(screen, SCREEN_LENGTH))}`;
  const latest = replies.slice(-MAX_REPLIES);
  const lengthOf = (index: number): number =>
    index === latest.length - 1 ? LAST_REPLY_LENGTH : REPLY_LENGTH;
  return latest.map((reply, index) => excerptOf(reply, lengthOf(index))).join('\n\n') || 'None was recorded.';
}

/** What the user gets to edit. It may go to another company's model, so secrets are taken out. */
export async function draftHandOver(work: Work): Promise<string> {
  const { prompts, summary, trouble, ownFiles, changes, transcript } = work;
  const sections = {
    'Why it stopped': trouble && describeTrouble(trouble),
    'Recent prompts, oldest first':
      prompts
        .slice(-MAX_PROMPTS)
        .map((prompt) => excerptOf(prompt, PROMPT_LENGTH))
        .join('\n\n') || 'None was recorded.',
    'Last replies, oldest first': describeReplies(work),
    'Last summary': summary === undefined ? 'There is none.' : redactSecrets(summary),
    'Files that it changed': describeOwnFiles(ownFiles),
    'Changed files, by anyone': await changes.then(
      describeChanges,
      (error: unknown) => `Not known: ${messageOf(error)}`,
    ),
    Transcript:
      transcript &&
      `The whole conversation is in ${oneLine(transcript)}. It may be long: read its end first.`,
  };
  return Object.entries(sections)
    .flatMap(([title, body]) => (body ? `## ${title}\n\n${body}\n` : []))
    .join('\n');
}

/** As an ask's excerpt, the text gets the same care as code: nothing in it is expanded, run or cut. */
export function handOverAsk(text: string, oldAgentName: string): Ask {
  return createAsk(
    { excerpts: [{ source: `a hand-over from ${oldAgentName}`, text, language: 'markdown', onDisk: false }] },
    'You take over from that agent in this folder. Look at the state of the work, then go on with what is unfinished.',
  );
}
