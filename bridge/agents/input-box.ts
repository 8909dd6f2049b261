import type { ScreenView } from './signals';

const RULE = /^─{10}/;

/** For an input box between the screen's last two rules: whether it holds anything but its marker. */
export function draftBetweenRules({ lines, strongLines }: ScreenView, marker: string): boolean | undefined {
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const top = lines.findLastIndex((line, row) => row < bottom && RULE.test(line));
  if (top < 0) return undefined;
  const typed = strongLines.slice(top + 1, bottom).join('');
  return !lines[top + 1]?.startsWith(marker) || typed.replace(marker, '').trim() !== '';
}
