/** Text from an agent or a file name, made safe to print as one line of at most `length` characters. */
export function oneLine(text: string, length = Infinity): string {
  const line = text
    .slice(0, length * 8)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\s]+/gu, ' ')
    .trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
}
