import { createHash } from 'node:crypto';
import type { TranscriptMessage } from '../../../bridge/common/agents/transcript';
import { withBothEnds } from '../../../bridge/common/base/plain-text';
import { redactSecrets } from '../../asks/secrets';

export const MESSAGE_LIMIT = 80;
export const MESSAGE_LENGTH = 4000;
export const TOKEN_LIMIT = 8000;
/** Counting bytes, not characters, keeps the estimate near the truth for scripts other than Latin. */
const BYTES_PER_TOKEN = 4;
const GAP = ' […] ';

export interface Message {
  readonly role: TranscriptMessage['role'] | 'screen';
  readonly text: string;
}

/** The end of a conversation, as it may leave the machine: without secrets, and within the limits. */
export function excerptOf(conversation: readonly Message[], tokens = TOKEN_LIMIT): Message[] {
  let room = tokens * BYTES_PER_TOKEN;
  const kept = new Map<number, Message>();
  const keep = (index: number): boolean => {
    const original = conversation[index];
    if (!original || kept.has(index)) return true;
    const text = withBothEnds(redactSecrets(original.text), Math.min(MESSAGE_LENGTH, tokens), GAP);
    const message = { role: original.role, text };
    const size = Buffer.byteLength(JSON.stringify(message));
    if (size > room || kept.size === MESSAGE_LIMIT) return false;
    room -= size;
    kept.set(index, message);
    return true;
  };
  // However many tool calls have followed it, the last prompt says what they are for.
  keep(conversation.findLastIndex(({ role }) => role === 'user'));
  let index = conversation.length - 1;
  while (index >= 0 && keep(index)) index--;
  return [...kept].sort(([one], [other]) => one - other).map(([, message]) => message);
}

/**
 * Redacts text that was cut or wrapped before it came to us. A piece of a key has no telltale prefix, so any
 * long run that mixes letters with digits goes too.
 */
export function redactFragments(text: string): string {
  return redactSecrets(text).replace(/[\w+/=-]{16,}/g, (run) =>
    /[A-Za-z]\d|\d[A-Za-z]/.test(run) ? '[redacted]' : run,
  );
}

/** A screen's spinners and clocks move while nothing happens, so only its words count. */
export function hashOf(messages: readonly Message[], ...context: unknown[]): string {
  const content = messages.map(({ role, text }) => [
    role,
    role === 'screen' ? text.replace(/\P{L}/gu, '') : text,
  ]);
  return createHash('sha256')
    .update(JSON.stringify([context, content]))
    .digest('hex');
}
