import type { Locator } from 'playwright-core';
import { eventually, waitFor } from './wait';

/** Whether a click has done its work. It answers at once, without waiting for that. */
export type Effect = () => unknown;

const ACTION = { timeout: 2000 };
const EFFECT_MS = 5000;

/**
 * The editor drops a click on an extension's tree row while it redraws the tree, and a redraw can come 200 ms
 * after the rows look final. So a click is made again if nothing came of it.
 */
async function clickUntil(click: () => Promise<void>, effect: Effect) {
  let clicked = false;
  await eventually(async () => {
    if (clicked && (await effect())) return;
    await click();
    clicked = true;
    await waitFor('the click on a row to take effect', effect, EFFECT_MS);
  });
}

export function clickRow(row: Locator, effect: Effect) {
  return clickUntil(() => row.locator('.label-name').click(ACTION), effect);
}

/** Clicks one of the buttons that a row shows under the pointer. */
export function clickRowButton(row: Locator, name: string | RegExp, effect: Effect) {
  return clickUntil(async () => {
    await row.hover(ACTION);
    await row.getByRole('button', { name }).click(ACTION);
  }, effect);
}

export function expandRow(row: Locator) {
  return clickUntil(
    () => row.locator('.monaco-tl-twistie').click(ACTION),
    async () => (await row.getAttribute('aria-expanded')) === 'true',
  );
}
