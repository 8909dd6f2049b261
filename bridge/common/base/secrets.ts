/** A stretch of text that holds a secret. */
export interface SecretSpan {
  readonly start: number;
  readonly end: number;
  readonly kind: 'private key' | 'token';
}

const REDACTED = '[redacted]';

// Every pattern here must run in linear time: a line can have a megabyte. So an unbounded run either ends
// its pattern, or can only be entered where a word starts. A word also starts after an escaped line break.
const WORD_START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;

const TOKEN_FORMS = [
  /(?:AKIA|ASIA)[A-Z2-7]{16}\b/, // AWS
  /gh[opsur]_[A-Za-z0-9]{36,}|github_pat_\w{40,}/,
  /gl(?:pat|rt|dt)-[\w-]{20,}/, // GitLab
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{30,}|sk-[A-Za-z0-9]{32,}/, // Anthropic, OpenAI and their like
  /[rs]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{24,}/, // Stripe
  /xox[abeprs]-\d[\w-]{18,}|xapp-\d[\w-]{18,}/, // Slack
  /AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}/, // Google
  /npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{34,}|dckr_pat_[\w-]{24,}/,
  /SG\.[\w-]{22}\.[\w-]{43}/, // SendGrid
  /AGE-SECRET-KEY-1[A-Z0-9]{50,}/,
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/, // JSON Web Token
];
const TOKEN = new RegExp(`${WORD_START}(?:${TOKEN_FORMS.map(({ source }) => source).join('|')})`, 'g');

const SECRET_NAME = String.raw`(?:secret|token|passw(?:or)?d|(?:api|access|account|private|secret)[_-]?key)`;
const NAMED_VALUE = new RegExp(
  String.raw`(?:${SECRET_NAME}["']?[ \t]{0,8}[:=][ \t]{0,8}["']?|\b(?:Bearer|Basic) )([\w+/~-]{20,}={0,2})`,
  'gi',
);

/** Too often an example to question the user about, but not worth the risk where text is only shown. */
const POSSIBLE_SECRETS = [
  /:\/\/[^\s:/@]{0,100}:([^\s/@]{1,200})(?=@)/g,
  /(?:SECRET|TOKEN|PASSW(?:OR)?D|_KEY)=("[^"\n]{1,200}"|'[^'\n]{1,200}'|\S+)/g,
  /--(?:password|token|api-key|secret)[= ]([^\s-]\S*)/g,
];

const KEY_MARKER = /-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|(PuTTY-User-Key-File-\d):/g;
const MATERIAL_LENGTH = 40;
/** Written as `{40,}`, it would overflow the stack on a run of megabytes. */
const KEY_MATERIAL = new RegExp(`(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{${MATERIAL_LENGTH}}[A-Za-z0-9+/]*`, 'g');
/** How far from its marker a key's material may start, past headers such as `DEK-Info`. */
const KEY_HEADER_LENGTH = 300;

/** Tells whether a stretch holds a key's material. The text is searched once, so `from` must never go back. */
function materialFinder(text: string): (from: number, to: number) => boolean {
  const runs = text.matchAll(KEY_MATERIAL);
  let [start, end] = [0, 0];
  return (from, to) => {
    while (end - from < MATERIAL_LENGTH) {
      const run = runs.next().value;
      [start, end] = run ? [run.index, run.index + run[0].length] : [Infinity, Infinity];
    }
    return to - Math.max(start, from) >= MATERIAL_LENGTH;
  };
}

/** Code that only names a marker holds no key. A key that lacks a marker is taken to run to the text's edge. */
function privateKeysIn(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const hasMaterial = materialFinder(text);
  let start: number | undefined;
  let previousEnd = 0;
  for (const { 0: marker, 1: side, index } of text.matchAll(KEY_MARKER)) {
    const end = index + marker.length;
    if (side !== 'END') {
      if (hasMaterial(end, end + KEY_HEADER_LENGTH)) start ??= index;
    } else {
      if (hasMaterial(Math.max(previousEnd, index - KEY_HEADER_LENGTH), index)) start ??= previousEnd;
      if (start !== undefined) spans.push({ start, end, kind: 'private key' });
      start = undefined;
    }
    previousEnd = end;
  }
  return start === undefined ? spans : [...spans, { start, end: text.length, kind: 'private key' }];
}

/** Each pattern's match ends with its secret: its one group, or else all of it. */
function matchesOf(pattern: RegExp, text: string, accept?: (value: string) => boolean): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { 0: match, 1: value = match, index } of text.matchAll(pattern)) {
    const end = index + match.length;
    if (accept?.(value) ?? true) spans.push({ start: end - value.length, end, kind: 'token' });
  }
  return spans;
}

/** Tells a generated value from an identifier or a placeholder, which seldom go from letters to digits. */
function looksRandom(value: string): boolean {
  return (value.slice(0, 200).match(/[A-Za-z]\d/g) ?? []).length >= 3;
}

/** Where the text plainly holds a private key or a token. Private keys come first, and spans may overlap. */
export function findSecrets(text: string): SecretSpan[] {
  return [...privateKeysIn(text), ...matchesOf(TOKEN, text), ...matchesOf(NAMED_VALUE, text, looksRandom)];
}

/**
 * The secret, of those in a larger text, that an excerpt at `offset` has a part of and does not show by
 * itself: the middle lines of a key, or a value without its name.
 */
export function hiddenSecretIn(
  excerpt: string,
  offset: number,
  around: readonly SecretSpan[],
): SecretSpan | undefined {
  const touched = around.filter(({ start, end }) => start < offset + excerpt.length && end > offset);
  if (touched.length === 0) return undefined;
  const shown = new Set(findSecrets(excerpt).map(({ start, end }) => `${start}-${end}`));
  return touched.find(
    ({ start, end }) =>
      !shown.has(`${Math.max(start - offset, 0)}-${Math.min(end - offset, excerpt.length)}`),
  );
}

/** The text with `[redacted]` in place of each private key, token and likely password. */
export function redactSecrets(text: string): string {
  const spans = [...findSecrets(text), ...POSSIBLE_SECRETS.flatMap((pattern) => matchesOf(pattern, text))];
  let redacted = '';
  let position = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= position) redacted += text.slice(position, start) + REDACTED;
    position = Math.max(position, end);
  }
  return redacted + text.slice(position);
}

/**
 * Redacts text that was cut or wrapped before it came to us. A piece of a key has no telltale prefix, so any
 * long run that mixes letters with digits goes too.
 */
export function redactFragments(text: string): string {
  return redactSecrets(text).replace(/[\w+/=-]{16,}/g, (run) =>
    /[A-Za-z]\d|\d[A-Za-z]/.test(run) ? REDACTED : run,
  );
}
