import { oneLine } from './plain-text';

const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Text from outside, as one line that the editor shows and does not act on. Notifications and prompts make
 * a link of `[a](command:b)`, and labels make an icon of `$(a)`. Neither has an escape that works in both.
 */
export function inert(text: string, length = 300): string {
  return oneLine(text, length).replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}
