import type { Locator } from 'playwright-core';
import type { EditorWindow } from './editor-window';
import { waitFor } from './wait';

const MESSAGE = '.notification-list-item-message';
/** A centre that is opened with nothing in it shows the next notification twice from then on. */
const FILLER = 'The test is reading the notifications.';

/**
 * The window's notifications, newest first. They are read in the notification centre, since a toast fades,
 * and is dropped if it comes soon after three others. Looking there takes the keyboard's focus.
 */
export class Notifications {
  constructor(private readonly window: EditorWindow) {}

  messages() {
    return this.inCentre((items) => items.locator(MESSAGE).allInnerTexts());
  }

  waitFor(text: string | RegExp) {
    return this.withItem(text, async (item) => ({
      message: await item.locator(MESSAGE).innerText(),
      buttons: await item.locator('.monaco-button').allInnerTexts(),
      links: await item.locator(`${MESSAGE} a`).allInnerTexts(),
    }));
  }

  click(text: string | RegExp, label: string | RegExp) {
    return this.withItem(text, (item) =>
      item.locator('.monaco-button').filter({ hasText: label }).first().dispatchEvent('click'),
    );
  }

  clear() {
    return this.window.executeCommand('notifications.clearAll');
  }

  private withItem<Result>(text: string | RegExp, action: (item: Locator) => Promise<Result>) {
    return this.inCentre(async (items) => {
      const item = items.filter({ hasText: text }).first();
      await waitFor(`a notification with ${text}`, () => item.isVisible());
      return action(item);
    });
  }

  private async inCentre<Result>(action: (items: Locator) => Promise<Result>) {
    await this.window.evaluate((vscode, filler) => {
      void vscode.window.showInformationMessage(filler);
      return vscode.commands.executeCommand('notifications.showList');
    }, FILLER);
    try {
      const items = this.window.page.locator('.notifications-center .notification-list-item');
      return await action(items.filter({ hasNotText: FILLER }));
    } finally {
      await this.window.executeCommand('notifications.hideList');
    }
  }
}
