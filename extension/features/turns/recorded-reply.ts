import type { TranscriptReader } from '../../../bridge/common/agents/transcript';
import { until } from '../../../bridge/common/base/time';
import { squeeze } from '../../asks/confirmations';
import { readTranscriptTail } from '../../status/transcript-tail';

/** An agent can run its hook before it has written its last message. */
const PATIENCE = { withinMs: 3000, everyMs: 100 };
/** One reply, with the prompt and the tool calls before it. */
const MESSAGES_WANTED = 500;

/** The reply to a prompt, from the transcript of an agent whose hooks lack it. */
export function recordedReply(
  file: string,
  read: TranscriptReader,
  prompt = '',
): Promise<string | undefined> {
  const wanted = squeeze(prompt);
  return until(async () => {
    const messages = await readTranscriptTail(file, read, MESSAGES_WANTED);
    const start = messages.findLastIndex(
      ({ role, text }) => role === 'user' && squeeze(text).includes(wanted),
    );
    // The prompt of a very long turn is no longer in the tail, and then no other prompt is.
    const rest = messages.slice(start + 1);
    const next = rest.findIndex(({ role }) => role === 'user');
    if (start < 0 && next >= 0) return undefined;
    const last = (next < 0 ? rest : rest.slice(0, next)).at(-1);
    return last?.role === 'assistant' ? last.text : undefined;
  }, PATIENCE);
}
