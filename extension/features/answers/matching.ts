import path from 'node:path';
import { OPENING_WORDS } from '../../../bridge/common/base/constants';
import type { Ask } from '../../asks/ask';
import { rangeSuffix } from '../../asks/compose';
import { squeeze } from '../../asks/confirmations';
import type { AskRecord } from '../../asks/history';

/** Messages escape some signs, and agents change others. */
const lettersOf = (text: string): string => squeeze(text).replace(/[^\p{L}\p{N}]/gu, '');

/** How much of the prompt the ask accounts for, or -1 if the prompt is not its message. */
function fitOf({ question, excerpts }: Ask, prompt: string): number {
  const asked = lettersOf(question);
  if (!prompt.includes(asked)) return -1;
  const places = excerpts
    .slice(0, 1)
    .map(({ source, lines }) => lettersOf(path.basename(source) + rangeSuffix(lines)));
  const hasPlace = places.every((place) => prompt.includes(place));
  // Many places share one attachment, which the message names instead.
  if (!hasPlace && !prompt.includes(`${excerpts.length}places`)) return -1;
  // The user can add words after an ask in the box, but most prompts end with their question.
  return asked.length + places.join('').length + (prompt.endsWith(asked) ? prompt.length : 0);
}

/** The ask that a session's prompt was made from. `records` are newest first. */
export function askBehind(
  prompt: string,
  session: string,
  records: () => readonly AskRecord[],
): AskRecord | undefined {
  if (!prompt.includes(OPENING_WORDS)) return undefined;
  const letters = lettersOf(prompt);
  const fits = records()
    .filter(
      (record) =>
        record.session?.id === session && record.outcome !== 'held' && record.outcome !== 'cancelled',
    )
    .map((record) => ({ record, fit: fitOf(record.ask, letters) }))
    .filter(({ fit }) => fit >= 0);
  const isOpen = ({ record }: { record: AskRecord }): number => Number(record.answer === undefined);
  return fits.sort((one, other) => other.fit - one.fit || isOpen(other) - isOpen(one))[0]?.record;
}
