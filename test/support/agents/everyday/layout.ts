import { Terminal } from '../../terminal';
import { waitFor } from '../../wait';
import type { Runs } from './runs';
import { PATIENCE_MS } from './user';

const SCREEN = '.terminal-wrapper.active .xterm-screen:visible';

/** Turns the mouse wheel until the text is out of sight. Some agents scroll, and others leave it to the editor. */
export async function scrollUp(terminal: Terminal, text: RegExp) {
  const { page } = terminal.window;
  await page.locator(SCREEN).hover();
  await waitFor('the screen to scroll', async () => {
    await page.mouse.wheel(0, -200);
    return !text.test(await terminal.screen());
  });
  await page.mouse.move(0, 0);
}

/** Splits the run's terminal, and drags the divider until it has that width. */
export async function inSplitOf(columns: number, runs: Runs, action: () => Promise<unknown>) {
  const { terminal } = runs.current!;
  const { window } = terminal;
  const { page } = window;
  const before = runs.columns;
  await terminal.focus();
  await window.executeCommand('workbench.action.terminal.split');
  const siblingPid = await waitFor('a second terminal', async () => {
    const pid = await window.evaluate((vscode) => vscode.window.activeTerminal?.processId);
    return pid !== terminal.shellPid && pid;
  });
  try {
    await waitFor('the split', () => runs.columns < before * 0.6, PATIENCE_MS);
    await waitFor(`${columns} columns`, async () => {
      const now = runs.columns;
      if (now === columns) return true;
      const screen = (await page.locator(SCREEN).first().boundingBox())!;
      const divider = (await page.locator('.terminal-group:visible .monaco-sash').boundingBox())!;
      const [x, y] = [divider.x + divider.width / 2, divider.y + divider.height / 2];
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + ((columns - now) * screen.width) / now, y);
      await page.mouse.up();
      await waitFor('a new width', () => runs.columns !== now, 3000);
      return false;
    });
    await action();
  } finally {
    await new Terminal(window, 'sibling', siblingPid).close();
  }
  await waitFor('the old width', () => runs.columns > before * 0.6);
  await runs.current!.settled();
}
