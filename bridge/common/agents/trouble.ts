import { oneLine } from '../base/text';
import { parseJson, textAt } from '../base/values';

/** A model's API has turned a request down. */
export interface Trouble {
  /** `rateLimit` covers every limit on use: requests, tokens, a quota or a plan's allowance. */
  readonly kind: 'rateLimit' | 'error';
  /** The agent is still in its turn, and will try again by itself. */
  readonly isRetrying: boolean;
  /** One line in the agent's words, with no countdown or count of attempts. */
  readonly message?: string;
}

/** Such as "rate limit, retrying". */
export const troubleLabel = ({ kind, isRetrying }: Trouble): string =>
  `${kind === 'rateLimit' ? 'rate limit' : 'API error'}${isRetrying ? ', retrying' : ''}`;

/** The label, and then the agent's words. */
export const troubleLine = (trouble: Trouble): string =>
  [troubleLabel(trouble), trouble.message].filter(Boolean).join(': ');

const MESSAGE_LENGTH = 400;
/** Not part of a port, an id or a count of tokens. */
const LIMIT_STATUS = /(?<![\w.,/-]|\d:)429(?![\w/-]|[.,]\d)/;
/** With no spaces, since a narrow screen breaks a line inside a word. A full context window is no such limit. */
const LIMIT_WORDS =
  /(rate|usage|session|hour|daily|weekly|monthly|spend|spending)limit|(hit|reached)your(?!context)[a-z]{0,12}limit|toomanyrequests|quota|resource(hasbeen)?exhausted|exhaustedyourcapacity|creditbalance|outof(credits|extrausage)/;

/** The sentence in an API's JSON body, in place of that body. */
function withoutJson(text: string): string {
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
  const body = start < 0 ? undefined : parseJson(text.slice(start, end));
  const sentence = textAt(body, 'error', 'message') ?? textAt(body, 'message');
  return sentence === undefined ? text : text.slice(0, start) + withoutJson(sentence) + text.slice(end);
}

/**
 * Classifies what an agent says of an error. The caller must know that it is one: any text can hold these words.
 * `code` is the HTTP status or the error's type, where the agent gives that apart from its words.
 */
export function troubleFrom(words: string | undefined, isRetrying: boolean, code?: string | number): Trouble {
  const line = oneLine(words ?? '', 10 * MESSAGE_LENGTH);
  const all = `${code ?? ''} ${line}`;
  const isLimit = LIMIT_STATUS.test(all) || LIMIT_WORDS.test(all.toLowerCase().replace(/[\s_-]/g, ''));
  const message = oneLine(withoutJson(line), MESSAGE_LENGTH);
  return { kind: isLimit ? 'rateLimit' : 'error', isRetrying, ...(message !== '' && { message }) };
}
