import { counted, headlineOf, listOf, oneLine } from '../../../bridge/common/base/text';
import { MAX_CHANGED_FILES } from '../../../bridge/common/turns/compare';
import type { Gap, Turn } from '../../../bridge/common/turns/store';
import type { Omission } from '../../../bridge/common/turns/versions';
import { undoneOf, type Wish } from './undo';

export const titleOf = ({ prompt }: Turn): string =>
  oneLine(headlineOf(prompt) ?? 'A turn with no prompt', 80);

export const OMISSIONS: Record<Omission, string> = {
  ignored: 'ignored by git',
  nested: 'a repository of its own',
  secret: 'a secret file',
  tooLarge: 'too large',
  filtered: 'stored through a git filter',
  unreadable: 'cannot be read',
};

export function gapWords({ kind, cause = '' }: Gap): { label: string; tooltip: string } {
  switch (kind) {
    case 'late':
      return {
        label: 'A checkpoint took too long',
        tooltip:
          'A command ran without waiting for it. What commands changed from then on is unsure, and may be incomplete.',
      };
    case 'outsideGit':
      return {
        label: 'Commands were not followed',
        tooltip:
          'Outside git, only the files that edit tools name are covered. Run "git init" to cover the rest.',
      };
    case 'tooMany':
      return {
        label: 'Not all files are listed',
        tooltip: `One command changed more than ${MAX_CHANGED_FILES.toLocaleString('en')} files. Use git for the rest.`,
      };
    case 'failed':
      return { label: 'A checkpoint failed', tooltip: `What a command changed may be missing. ${cause}` };
  }
}

/** What the agent is told at its next prompt. `turn` is as it was before. */
export function noteOf(turn: Turn, wishes: readonly Wish[], isUndo: boolean): string {
  const names = wishes.map(({ path, undone }) => {
    const file = turn.files.find((each) => each.path === path);
    const isWhole = isUndo ? undone === 'all' : undone.length === 0 && file && undoneOf(file) === 'all';
    return JSON.stringify(oneLine(path)) + (isWhole ? '' : ' (in part)');
  });
  const what = `the changes to ${counted(names.length, 'file')} from your turn ${JSON.stringify(titleOf(turn))}`;
  return `(In the editor, the user has ${isUndo ? 'undone' : 'restored'} ${what}: ${listOf(names)}. Read a file again before you change it.)`;
}
