import type { Conversation } from '../../../bridge/common/agents/resumption';
import type { TranscriptReader } from '../../../bridge/common/agents/transcript';
import { readTranscriptTail } from '../../status/transcript-tail';

const SAMPLE_LENGTH = 60;
/** Fewer letters than this, as in "yes" and "Done", are on many a screen. */
const MIN_EVIDENCE = 16;

/** Wrapping, frames and rendered Markdown change all else. */
const lettersOf = (text = ''): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

/**
 * Which of these conversations a screen shows just after a turn, by the ends of their last prompt and reply.
 * Gives several if they cannot be told apart.
 */
export async function conversationsOn(
  screen: readonly string[],
  candidates: readonly Conversation[],
  read: TranscriptReader = () => [],
): Promise<Conversation[]> {
  const shown = lettersOf(screen.join(''));
  const matches: { conversation: Conversation; hasPrompt: boolean }[] = [];
  for (const conversation of candidates) {
    const messages =
      conversation.latest ?? (await readTranscriptTail(conversation.transcript ?? '', read, 2));
    const [prompt = '', reply = ''] = ['user', 'assistant'].map((wanted) => {
      const sample = lettersOf(messages.findLast(({ role }) => role === wanted)?.text).slice(-SAMPLE_LENGTH);
      return shown.includes(sample) ? sample : '';
    });
    if ((prompt + reply).length >= MIN_EVIDENCE) matches.push({ conversation, hasPrompt: prompt !== '' });
  }
  const best = matches.some(({ hasPrompt }) => hasPrompt)
    ? matches.filter(({ hasPrompt }) => hasPrompt)
    : matches;
  return best.map(({ conversation }) => conversation);
}
