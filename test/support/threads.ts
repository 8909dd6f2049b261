import type { EditorWindow } from './editor-window';
import { eventually, waitFor } from './wait';

/** The comment threads that are open in the window's editors. */
export class ThreadWidgets {
  constructor(private readonly window: EditorWindow) {}

  get all() {
    return this.window.page.locator('.review-widget:visible');
  }

  with(text: string | RegExp) {
    return this.all.filter({ hasText: text }).first();
  }

  /** Each thread's comments as "author: text", from the top of the editor down. */
  async texts() {
    const threads = await this.all.evaluateAll((widgets) =>
      widgets.map((widget) => ({
        top: widget.getBoundingClientRect().top,
        comments: [...widget.querySelectorAll('.review-comment')].map((comment) =>
          ['.author', '.comment-body']
            .map((part) => comment.querySelector(part)?.textContent?.trim())
            .join(': '),
        ),
      })),
    );
    return threads.sort((one, other) => one.top - other.top).map(({ comments }) => comments);
  }

  /** The line of code just above the thread. */
  async lineAbove(text: string | RegExp) {
    const { y } = (await this.with(text).boundingBox())!;
    const lines = await this.window.page
      .locator('.editor-instance .view-line:visible')
      .evaluateAll((rows) =>
        rows.map((row) => ({ top: row.getBoundingClientRect().top, text: row.textContent! })),
      );
    return lines
      .filter(({ top }) => top < y)
      .sort((one, other) => other.top - one.top)[0]
      ?.text.replaceAll('\u00a0', ' ');
  }

  /** Writes a draft on the lines that are selected in the active editor. */
  async comment(text: string) {
    const before = await this.all.count();
    // The editor asks for the commenting ranges a moment after it has opened a document.
    await eventually(async () => {
      if ((await this.all.count()) === before)
        await this.window.executeCommand('workbench.action.addComment');
      await this.window.page
        .locator('.review-widget .comment-form .monaco-editor:focus-within')
        .waitFor({ timeout: 3000 });
    });
    await this.window.page.keyboard.insertText(text);
    await this.all.getByRole('button', { name: 'Add Comment' }).click();
    await this.all
      .filter({ hasText: 'Not sent yet' })
      .filter({ hasText: text.split('\n')[0] })
      .first()
      .waitFor();
    await waitFor('the keyboard to be back', () => this.window.textEditorHasFocus());
  }

  async followUp(thread: string | RegExp, text: string) {
    await this.with(thread).locator('.review-thread-reply-button').click();
    await this.window.page.keyboard.insertText(text);
    await this.with(thread).getByRole('button', { name: /^Send/ }).click();
  }

  async click(thread: string | RegExp, button: string) {
    await this.with(thread).locator('.review-comment').last().hover();
    await this.with(thread).getByRole('button', { name: button }).click();
  }
}
