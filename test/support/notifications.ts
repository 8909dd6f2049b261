import type { Locator } from 'playwright-core';
import type { EditorWindow } from './editor-window';
import { waitFor } from './wait';

const MESSAGE = '.notification-list-item-message';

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

  /** Clicks a button, or a link in the message. */
  click(text: string | RegExp, label: string | RegExp) {
    return this.withItem(text, (item) =>
      item.locator(`.monaco-button, ${MESSAGE} a`).filter({ hasText: label }).first().dispatchEvent('click'),
    );
  }

  clear() {
    return this.window.executeCommand('notifications.clearAll');
  }

  private get centre() {
    return this.window.page.locator('.notifications-center');
  }

  private show() {
    return this.window.executeCommand('notifications.showList');
  }

  private withItem<Result>(text: string | RegExp, action: (item: Locator) => Promise<Result>) {
    return this.inCentre(async (items) => {
      const item = items.filter({ hasText: text }).first();
      await waitFor(`a notification with ${text}`, async () => {
        // The centre closes itself when its last notification goes.
        if (await this.centre.isHidden()) await this.show();
        return item.isVisible();
      });
      return action(item);
    });
  }

  private async inCentre<Result>(action: (items: Locator) => Promise<Result>) {
    await this.show();
    try {
      return await action(this.centre.locator('.notification-list-item'));
    } finally {
      await this.window.executeCommand('notifications.hideList');
    }
  }
}
