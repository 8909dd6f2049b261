import { redactFragments } from '../../bridge/common/base/secrets';
import { plainText } from '../../extension/asks/plain-text';
import { median, ratio, type Figure } from './figures';

const SIZE = 2 ** 20;
const ROUNDS = 5;
const CODE = '  const total = sumOf(order.lines, 12); // before the discount\n';
const LOG = '\x1b[32m✔\x1b[39m adds up the lines of an order \x1b[2m(12 ms)\x1b[22m\r\n';

/** For each pattern of the scan, what takes it furthest without a match. */
const NEAR_SECRETS = [
  '-----BEGIN PRIVATE KEY-----\n',
  '-----END PRIVATE KEY-----\n',
  `-----BEGIN PRIVATE KEY-----${'a'.repeat(39)}\n`,
  `-----BEGIN ${'A'.repeat(30)}`,
  'PuTTY-User-Key-File-2:',
  ...['AKIA', 'ghp_', 'glpat-', 'sk-', 'sk_live_', 'xoxb-1', 'AIza', 'npm_', 'SG.', 'AGE-SECRET-KEY-1'].map(
    (prefix) => `${prefix}${'A'.repeat(15)} `,
  ),
  'eyJ',
  'eyJaaaaaaaa.',
  `token        =        ${'a'.repeat(19)} `,
  'Bearer ',
  `://${'a'.repeat(100)}${':b'.repeat(100)}`,
  'TOKEN= ',
  '--token=-',
  `${'a'.repeat(15)} `,
];
const REDRAWN = ['\r', 'a\r', 'ab\b', 'a\x1b[2K', 'a\x1b[999C', '\x1b]', '\x1b[1;', '\x1b '];

function timesOf(work: (text: string) => unknown, piece: string) {
  const text = piece.repeat(SIZE / piece.length);
  return Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    work(text);
    return performance.now() - start;
  });
}

function worstOf(
  name: string,
  work: (text: string) => unknown,
  pieces: string[],
  usual: string,
  limit: number,
) {
  const [worst] = pieces
    .map((piece) => timesOf(work, piece))
    .sort((one, other) => median(other) - median(one));
  return ratio(
    `${name}: the worst of ${pieces.length} repeated pieces, to ordinary text`,
    worst,
    timesOf(work, usual),
    limit,
  );
}

export const texts = (): Figure[] => [
  worstOf('The secret scan of 1 MB', redactFragments, NEAR_SECRETS, CODE, 5),
  worstOf('1 MB of output made plain', plainText, REDRAWN, LOG, 20),
];
