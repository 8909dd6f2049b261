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
): Promise<string> {
  signal.throwIfAborted();
  const request = new AbortController();
  const cancel = (): void => request.abort(new Error('The request was cancelled.'));
  const timer = setTimeout(
    () => request.abort(new Error(`The model did not answer within ${limitMs / 1000} s.`)),
    limitMs,
  );
  signal.addEventListener('abort', cancel);
  try {
    return await new Promise((resolve, reject) => {
      request.signal.addEventListener('abort', () => reject(request.signal.reason as Error));
      writer.write(messages, request.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', cancel);
  }
}
