import type { ScreenView } from './signals';

const RULE = /^─{10}/;

/** The rows between the screen's last two rules, where several agents have their input box. */
export function rowsBetweenRules({ lines, strongLines }: ScreenView): ScreenView | undefined {
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const top = lines.findLastIndex((line, row) => row < bottom && RULE.test(line));
  if (top < 0) return undefined;
  return { lines: lines.slice(top + 1, bottom), strongLines: strongLines.slice(top + 1, bottom) };
}

/** Whether a box between rules holds anything but its marker. */
export function draftBetweenRules(screen: ScreenView, marker: string): boolean | undefined {
  const box = rowsBetweenRules(screen);
  return (
    box && (!box.lines[0]?.startsWith(marker) || box.strongLines.join('').replace(marker, '').trim() !== '')
  );
}

/** Whether a box between rules has "!" in place of its marker. */
export function shellModeBetweenRules(screen: ScreenView): boolean {
  return rowsBetweenRules(screen)?.lines[0]?.startsWith('!') ?? false;
}
