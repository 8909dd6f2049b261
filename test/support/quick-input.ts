import type { Locator, Page } from 'playwright-core';
import { waitFor } from './wait';

/** The window's one widget for the palette, QuickPicks and input boxes. */
export class QuickInput {
  readonly widget: Locator;
  private readonly input: Locator;
  private readonly list: Locator;

  constructor(page: Page) {
    this.widget = page.locator('.quick-input-widget');
    this.input = this.widget.locator('.quick-input-box input');
    this.list = this.widget.locator('.quick-input-list .monaco-list-row:visible');
  }

  isOpen() {
    return this.widget.isVisible();
  }

  title() {
    return this.widget.locator('.quick-input-title').innerText();
  }

  /** An input box's prompt, or its validation message. */
  prompt() {
    return this.widget.locator('.quick-input-message').innerText();
  }

  placeholder() {
    return this.input.getAttribute('placeholder');
  }

  value() {
    return this.input.inputValue();
  }

  /** Waits for an input box, as opposed to the palette or a QuickPick. */
  async inputBox() {
    await this.widget.locator('.quick-input-message:visible', { hasText: /\S/ }).waitFor();
    await this.widget.locator('.quick-input-list').waitFor({ state: 'hidden' });
  }

  /** Waits for a list, and reads the rows that are in view. The `active` one is what Enter would pick. */
  rows() {
    return waitFor('a QuickPick with rows', async () => {
      const rows = await this.list.evaluateAll((elements) =>
        elements.map((row) => ({
          index: Number(row.getAttribute('data-index')),
          label: row.querySelector('.label-name')?.textContent?.trim() ?? '',
          description: row.querySelector('.label-description')?.textContent?.trim() ?? '',
          detail: row.querySelector('.quick-input-list-label-meta')?.textContent?.trim() ?? '',
          active: row.classList.contains('focused'),
        })),
      );
      return rows.length > 0 && rows.sort((a, b) => a.index - b.index);
    });
  }

  /** Replaces the text in the box. */
  type(text: string) {
    return this.input.fill(text);
  }

  accept() {
    return this.input.press('Enter');
  }

  /** Waits for an input box, types into it and presses Enter. */
  async answer(text: string) {
    await this.inputBox();
    await this.type(text);
    await this.accept();
  }

  async cancel() {
    await this.input.press('Escape');
  }

  /** Clicks the row with that label; failing that, the first whose label holds the text. */
  async pick(label: string) {
    const labels = this.list
      .locator('.quick-input-list-row:first-child .label-name')
      .filter({ hasText: label });
    await labels.first().waitFor();
    // The agent picker sorts its rows anew when the probes end.
    await this.list.filter({ hasText: 'checking…' }).first().waitFor({ state: 'hidden' });
    const exact = (await labels.allInnerTexts()).findIndex((text) => text.trim() === label);
    await labels.nth(Math.max(exact, 0)).click();
  }

  clickButton(tooltip: string | RegExp) {
    return this.widget.getByRole('button', { name: tooltip }).click();
  }
}
