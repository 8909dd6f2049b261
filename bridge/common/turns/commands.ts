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

/** Whether the file's name is one of the command's words, or ends one after a slash. */
export function namesFile(command: string, file: string): boolean {
  const name = path
    .basename(file)
    .replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16) ?? ''}}`);
  return new RegExp(`(?<![\\w.-])${name}(?![\\w.-])`, 'u').test(command);
}
