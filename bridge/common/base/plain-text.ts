/** Text from an agent or a file name, made safe to print as one line of at most `length` characters. */
export function oneLine(text: string, length = Infinity): string {
  const line = text
    .slice(0, length * 8)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\s]+/gu, ' ')
    .trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
}

/**
 * Cuts the middle out of a text longer than `length`: a reply's conclusion is at its end, and so is the question
 * after pasted code. Redact first, since a secret that the cut halves no longer looks like one.
 */
export function withBothEnds(text: string, length: number, gap = '\n[…]\n'): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - gap.length) / 2);
  return (text.slice(0, half) + gap + text.slice(text.length - half)).replace(/\p{Cs}/gu, '');
}
