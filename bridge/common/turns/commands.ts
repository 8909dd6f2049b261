import os from 'node:os';
import path from 'node:path';

const READING_PROGRAMS = 'cat|cd|echo|file|grep|head|ls|nl|pwd|rg|stat|tail|true|wc|which';
const READING_COMMAND = new RegExp(
  String.raw`^((${READING_PROGRAMS}|git (blame|diff|grep|log|ls-files|show|status))( .*)?|sed -n '?[\d,]+p'?( [^-\s]\S*)*|)$`,
);

/** Whether a shell command surely writes no file. It spares the agent two checkpoints, so doubt means no. */
export function onlyReads(command: string): boolean {
  const plain = command.replace(/2>&1|2?> ?\/dev\/null(?![^\s;|&])/g, '');
  if (/[>`(]|--output|--pre\b/.test(plain)) return false;
  return plain.split(/[;|&\n]/).every((part) => READING_COMMAND.test(part.trim()));
}

/** Whether a shell command leaves something running. */
export const runsOn = (command: string): boolean =>
  /(?<![&>|<])&(?![&>])|\b(nohup|setsid|disown)\b/.test(command);

/** Commands that change the files that they are given. */
const WRITING_COMMAND =
  /^(chmod|cp|ln|mv|patch|rm|tee|touch|truncate|git (checkout|mv|restore|rm)|(sed|perl)\b.* -\w*i\S*)\s|\s--(fix|write|in-place)\b/;
const WORD = String.raw`"[^"]*"|'[^']*'|[^\s<>;&|]+`;

const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/s, '$2');
export const wordsOf = (command: string): string[] =>
  (command.match(new RegExp(WORD, 'g')) ?? []).map(unquoted);

/** The words of a shell command that may name what it writes to. */
export function targetsOf(command: string): string[] {
  const redirected = [...command.matchAll(new RegExp(`>[ \\t]*(${WORD})`, 'g'))].map(([, word = '']) =>
    unquoted(word),
  );
  const writing = command.split(/&&|\|\||; |\| |\n/).filter((part) => WRITING_COMMAND.test(part.trim()));
  return [...redirected, ...writing.flatMap(wordsOf)];
}

const endOf = (word: string): string => path.posix.join('/', word);

/** Whether one of the words is the file's path, or its end. */
export function namesFile(words: readonly string[], file: string): boolean {
  const slashed = file.split(path.sep).join('/');
  return words.some((word) => word !== '' && slashed.endsWith(endOf(word)));
}

/** Whether one of the words is a path into a folder, which is named from the worktree's root and ends with a slash. */
export function namesFolder(words: readonly string[], folder: string): boolean {
  return words.some((word) => `${endOf(word)}/`.includes(`/${folder}`));
}

/** The folder that a shell command goes to first. */
export function folderOfCommand(command: string, start: string): string {
  const [, word = ''] = new RegExp(`^\\s*cd\\s+(${WORD})`).exec(command) ?? [];
  return path.resolve(
    start,
    unquoted(word).replace(/^~(?=\/|$)/, () => os.homedir()),
  );
}
