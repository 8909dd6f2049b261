import type { PasteBehaviour } from '../../bridge/common/agents/definition';
import { plainText } from './plain-text';

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/gu;
const CONTROL_PICTURES = 0x2400;
const LANGUAGES_WHERE_TABS_MATTER = ['makefile', 'tsv', 'diff', 'go.mod'];

/** Leaves no control character but line feeds and tabs. The others become symbols that show them. */
export function printable(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(UNPRINTABLE, (character) => {
    if (character === '\n' || character === '\t') return character;
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : '\ufffd';
  });
}

export function printableLine(text: string): string {
  return printable(text).replace(/[\n\t]+/g, ' ');
}

/** A name as it is, or as a JSON string where it holds something that a paste or an agent would act on. */
export function safeName(name: string, paste: PasteBehaviour | undefined): string {
  const mentions = paste?.expandsMentions !== false && name.includes('@');
  if (!mentions && name.search(UNPRINTABLE) < 0) return name;
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(name).replace(UNPRINTABLE, escape).replace(/@/g, escape);
}

/** How much of the text an agent's input box would keep: all of it, all that matters, or less. */
export function fidelityOf(
  text: string,
  language: string | undefined,
  paste: PasteBehaviour,
): 'exact' | 'equivalent' | 'lossy' {
  const lines = text.replaceAll('\r\n', '\n');
  // Agents drop zero-width characters and compose accents.
  if (printable(lines) !== lines || /\p{Cf}/u.test(lines) || lines.normalize('NFC') !== lines) return 'lossy';
  if (paste.expandsMentions && /@\S/.test(lines)) return 'lossy';
  if (!paste.keepsTabs && lines.includes('\t')) {
    const onlyIndents = !/[^\t\n]\t/.test(lines);
    return onlyIndents && !LANGUAGES_WHERE_TABS_MATTER.includes(language ?? '') ? 'equivalent' : 'lossy';
  }
  return lines === text ? 'exact' : 'equivalent';
}

/** The end of a program's output is what says why it failed. */
const MAX_CHARACTERS = 64 * 1024;
const CUT_MARK = '[earlier output is left out]\n';

/** Before a prompt, zsh writes a mark and enough spaces to wrap, and then blanks the start of the line. */
// eslint-disable-next-line no-control-regex -- terminal sequences are made of control characters
const ZSH_END_MARK = /\x1b\[7m[%#]\x1b\[27m[^\r]{0,1100}\r \r/;

/** Output as plain text, and no more than its end. */
export function plainOutput(raw: string): string {
  const text = plainText(raw.replace(ZSH_END_MARK, '\n')).trimEnd();
  if (text.length <= MAX_CHARACTERS) return text;
  // Half a token is still a secret, and no longer looks like one. So the cut falls between lines or words.
  const tail = text.slice(-MAX_CHARACTERS);
  const edge = tail.includes('\n') ? tail.indexOf('\n') : tail.search(/[^\w+/.\p{Cs}-]/u);
  return CUT_MARK + tail.slice(edge + 1);
}
