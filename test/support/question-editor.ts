import assert from 'node:assert/strict';
import type { EditorWindow } from './editor-window';
import { eventually } from './wait';

const EDITOR = '.monaco-editor[data-uri^="socratic-shell-question:"]';

/** The editor in which a question of several lines is written. */
export class QuestionEditor {
  constructor(private readonly window: EditorWindow) {}

  get element() {
    return this.window.page.locator(EDITOR);
  }

  /** Waits until it has the keyboard and this text. */
  async waitForText(text: string) {
    await this.window.page.locator(`${EDITOR}:focus-within`).waitFor();
    await eventually(async () =>
      assert.equal(
        await this.window.evaluate(({ window }) => window.activeTextEditor?.document.getText()),
        text,
      ),
    );
  }

  /** Waits for the line above the text. */
  says(pattern: RegExp) {
    return eventually(async () => {
      const line = await this.element.locator('.codelens-decoration').innerText();
      assert.match(line.replace(/\s+/g, ' ').trim(), pattern);
    });
  }

  click(action: string) {
    return this.element.locator('.codelens-decoration a', { hasText: action }).first().click();
  }

  send() {
    return this.window.press('ControlOrMeta+Enter');
  }
}
