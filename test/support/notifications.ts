import type { Locator, Page } from 'playwright-core';

/** The notification toasts that are on screen. */
export class Notifications {
  private readonly toasts: Locator;

  constructor(page: Page) {
    this.toasts = page.locator('.notifications-toasts .notification-list-item');
  }

  messages() {
    return this.toasts.locator('.notification-list-item-message').allInnerTexts();
  }

  async waitFor(text: string | RegExp) {
    const toast = this.toasts.filter({ hasText: text }).first();
    return {
      message: await toast.locator('.notification-list-item-message').innerText(),
      buttons: await toast.locator('.monaco-button').allInnerTexts(),
    };
  }

  click(text: string | RegExp, button: string | RegExp) {
    return this.toasts
      .filter({ hasText: text })
      .locator('.monaco-button', { hasText: button })
      .first()
      .click();
  }
}
