import { messageOf } from '../../../bridge/common/base/errors';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { oneLine, withBothEnds } from '../../../bridge/common/base/text';
import { MENTION_WORDS } from '../../../bridge/common/store/attachments';
import { createAsk, type Ask } from '../../asks/ask';
import type { Changes } from '../review/changes';

// These keep a usual draft within what an opening prompt carries inline.
const MAX_PROMPTS = 5;
const PROMPT_LENGTH = 1000;
const MAX_FILES = 40;
/** The old session's attachments end with it. */
const MENTION = new RegExp(`${MENTION_WORDS} [\\w-]+;[^.]*\\.`, 'g');

export interface Work {
  /** Oldest first. */
  readonly prompts: readonly string[];
  readonly summary?: string;
  /** Resolves to undefined outside a git worktree. */
  readonly changes: Promise<Changes | undefined>;
}

const quoted = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ');

function describeChanges(changes: Changes | undefined): string {
  if (!changes) return 'Not known: the folder is not in a git repository.';
  const { root, files, ahead = 0, upstream = '' } = changes;
  const rows = files
    .slice(0, MAX_FILES)
    .map(({ path, status, renamedFrom }) =>
      oneLine(`- ${path} (${status}${renamedFrom === undefined ? '' : ` from ${renamedFrom}`})`),
    );
  return [
    files.length > 0 ? `Not yet committed in ${oneLine(root)}:` : 'Nothing is uncommitted.',
    ...rows,
    ...(files.length > rows.length ? [`- and ${files.length - rows.length} more`] : []),
    ...(ahead > 0 ? [`Commits that ${oneLine(upstream)} does not have: ${ahead}.`] : []),
  ].join('\n');
}

/** What the user gets to edit. It may go to another company's model, so secrets are taken out. */
export async function draftHandOver({ prompts, summary, changes }: Work): Promise<string> {
  const sections = {
    'Recent prompts, oldest first':
      prompts
        .slice(-MAX_PROMPTS)
        .map((prompt) => redactSecrets(prompt).replace(MENTION, 'left out here.').trim())
        .map((prompt) => quoted(withBothEnds(prompt, PROMPT_LENGTH)))
        .join('\n\n') || 'None was recorded.',
    'Last summary': summary === undefined ? 'There is none.' : redactSecrets(summary),
    'Changed files': await changes.then(
      describeChanges,
      (error: unknown) => `Not known: ${messageOf(error)}`,
    ),
  };
  return Object.entries(sections)
    .map(([title, body]) => `## ${title}\n\n${body}\n`)
    .join('\n');
}

/** As an ask's excerpt, the text gets the same care as code: nothing in it is expanded, run or cut. */
export function handOverAsk(text: string, oldAgentName: string): Ask {
  return createAsk(
    { excerpts: [{ source: `a hand-over from ${oldAgentName}`, text, language: 'markdown', onDisk: false }] },
    'You take over from that agent in this folder. Look at the state of the work, then go on with what is unfinished.',
  );
}
