import type { Locator } from 'playwright-core';
import type { EditorWindow } from './editor-window';
import { eventually } from './wait';

/** The timers that a change passes on its way to a tree: the Sessions view's, then the extension host's. */
const REDRAW_TIMERS_MS = [50, 200];
/** The workbench asks for each level of a tree in turn. */
const ROUND_TRIPS = 4;

/**
 * Gives the row once the changes made so far are drawn. The editor drops a click on a tree that it is redrawing,
 * and tells nobody of a pending redraw. But timers and messages keep their order, so this queues behind them.
 */
export async function whenTreeRests(window: EditorWindow, row: Locator) {
  // The tooltip of the row that the pointer was left on would cover the next one.
  await window.page.mouse.move(0, 0);
  await row.waitFor();
  await window.evaluate(
    async (vscode, { timers, trips }) => {
      for (const delay of timers) await new Promise((resolve) => setTimeout(resolve, delay));
      for (let trip = 0; trip < trips; trip++) await vscode.commands.executeCommand('noop');
    },
    { timers: REDRAW_TIMERS_MS, trips: ROUND_TRIPS },
  );
  return row;
}

/** Clicks one of the buttons that a row shows under the pointer. */
export async function clickRowButton(window: EditorWindow, row: Locator, name: string | RegExp) {
  const button = row.getByRole('button', { name });
  // Another session's change can redraw the row, which hides its buttons until the pointer moves again.
  await eventually(async () => {
    await (await whenTreeRests(window, row)).hover();
    await button.hover({ timeout: 2000 });
  });
  await button.click();
}
