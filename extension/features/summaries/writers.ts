import * as z from 'zod/mini';
import { codeOf, messageOf } from '../../../bridge/common/base/errors';
import { readUpTo } from '../../../bridge/common/base/files';
import { systemClock, withDeadline } from '../../../bridge/common/base/time';
import { parseJson } from '../../../bridge/common/base/values';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { delimited, INSTRUCTIONS, type Message } from './prompt';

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

const REPLY_LIMIT_BYTES = 1 << 20;
const ROUTE = '/chat/completions';

const completion = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.nullish(z.string()) }) })),
});
const keyFormat = new StoredFormat(1, z.object({ url: z.string(), key: z.string() }));

/** Where requests go, for a base URL such as `http://localhost:11434/v1`. Throws if it cannot be used. */
export function completionsUrl(endpoint: string): URL {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new Refusal('The endpoint must be a URL that starts with http:// or https://.');
  if (url.username !== '' || url.password !== '')
    throw new Refusal('The endpoint’s URL must hold no user name or password. Give its key separately.');
  const base = url.pathname.replace(/\/$/, '');
  url.pathname = base.endsWith(ROUTE) ? base : base + ROUTE;
  url.hash = '';
  return url;
}

/** Whether others on the network could read what is sent there. */
export function travelsInClear({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

export const isUsableKey = (key: string): boolean => /^[!-~]*$/.test(key);

/** A key is stored with the URL that it was given for, so it never follows the setting to another. */
export function bindKey(key: string, url: URL): string {
  return keyFormat.stringify({ url: url.href, key });
}

export function keyFor(url: URL, stored: string | undefined): string | undefined {
  const bound = keyFormat.parse(stored ?? '');
  return bound?.url === url.href ? bound.key : undefined;
}

/** A server with OpenAI's chat completions API. */
export class EndpointWriter implements Writer {
  readonly id: string;

  constructor(
    private readonly endpoint: string,
    private readonly model: string,
    private readonly readStoredKey: () => PromiseLike<string | undefined>,
  ) {
    this.id = `${endpoint} ${model}`;
  }

  async write(messages: readonly Message[], signal: AbortSignal): Promise<string> {
    const url = completionsUrl(this.endpoint);
    if (this.model === '') throw new Refusal('No model is named for the endpoint.');
    const key = keyFor(url, await this.readStoredKey());
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      // Servers disagree on the name of a length limit, and some models refuse a temperature.
      body: JSON.stringify({
        model: this.model,
        stream: false,
        messages: [
          { role: 'system', content: INSTRUCTIONS },
          { role: 'user', content: delimited(messages) },
        ],
      }),
      // A redirect would take the transcript to a place that the user never named.
      redirect: 'manual',
      signal,
    }).catch((error: unknown) => {
      const cause = error instanceof Error ? error.cause : undefined;
      const code = codeOf(cause);
      // The outer error's message can quote a header, and so the key.
      const reason = typeof code === 'string' ? code : messageOf(cause ?? 'no request could be made');
      throw new Error(`${url.host} cannot be reached (${reason}).`);
    });
    if (!response.ok) {
      await response.body?.cancel();
      throw failureOf(response, url, Boolean(key));
    }
    const body = await readUpTo(REPLY_LIMIT_BYTES, response.body);
    if (!body) throw new Error(`${url.host} sent a reply of more than 1 MiB.`);
    const reply = completion.safeParse(parseJson(body.toString())).data;
    if (!reply) throw new Error(`${url.host} did not answer with a chat completion.`);
    return reply.choices[0]?.message.content ?? '';
  }
}

/** An error's body may quote the key or the transcript, so only the status is passed on. */
function failureOf({ status, headers }: Response, { host }: URL, hasKey: boolean): Error {
  const saying = (what: string): string => `${host} ${what} (HTTP ${status}).`;
  if (status === 401) return new Refusal(saying(hasKey ? 'refused the key' : 'wants a key for this URL'));
  if (status === 404) return new Refusal(saying('does not know the model, or the URL’s path'));
  if (status === 429) return new Refusal(saying('is limiting requests'), delayOf(headers.get('retry-after')));
  if (status < 400) return new Refusal(saying('sent a redirect, which is not followed'));
  // A 403 can be a filter's verdict on one transcript, which must not stop the others.
  return new Error(saying(status < 500 ? 'refused the request' : 'failed'));
}

function delayOf(retryAfter: string | null): number {
  const text = retryAfter ?? '';
  const delay = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return delay > 0 ? delay : 0;
}
