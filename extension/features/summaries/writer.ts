import { systemClock, withDeadline } from '../../../bridge/common/base/time';
import type { Message } from './prompt';

/** A model that writes summaries. */
export interface Writer {
  /** Tells one model from another, so that a change of model rewrites the lines. */
  readonly id: string;
  /** Gives the model's raw reply. */
  write(messages: readonly Message[], signal: AbortSignal): Promise<string>;
}

/** A failure that any session's request would meet, such as a refused key or a rate limit. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Settles within the time limit and as soon as `signal` aborts, even if the writer takes no notice. */
export async function writeWithin(
  limitMs: number,
  writer: Writer,
  messages: readonly Message[],
  signal: AbortSignal,
  clock = systemClock,
): Promise<string> {
  signal.throwIfAborted();
  const late = new AbortController();
  const written = new Promise<string>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error('The request was cancelled.')));
    writer.write(messages, AbortSignal.any([signal, late.signal])).then(resolve, reject);
  });
  const giveUp = (): never => {
    late.abort();
    throw new Error(`The model did not answer within ${limitMs / 1000} s.`);
  };
  return withDeadline(written, limitMs, giveUp, clock);
}
