import type { EditorWindow } from './editor-window';
import { clickRowButton, whenTreeRests } from './tree-rows';
import { eventually, waitFor } from './wait';

/**
 * The Sessions view, with the status bar item and the badge that go with it. It expands each session before it
 * looks at the rows, unless it is to leave them as the user finds them.
 */
export class SessionsView {
  constructor(
    private readonly window: EditorWindow,
    private readonly sessions: 'expanded' | 'asTheyAre' = 'expanded',
  ) {}

  get pane() {
    return this.window.page.locator('.part.sidebar .pane').first();
  }

  get statusItem() {
    return this.window.page.locator('.statusbar-item[id$="socraticShell.status"]');
  }

  get badge() {
    return this.window.page.locator(
      '.activitybar .badge[aria-label*="Socratic Shell"] .badge-content:visible',
    );
  }

  /** Opens the view, which also gives it the focus. */
  async show() {
    await this.window.executeCommand('socraticShell.sessions.focus');
    return this;
  }

  /** The rows in view, each as its label and description, indented by two spaces for each level. */
  async text() {
    await this.expandSessions();
    const rows = await this.window.page.evaluate(() =>
      [...(document.querySelector('.part.sidebar .pane')?.querySelectorAll('.monaco-list-row') ?? [])].map(
        (row) => ({
          index: Number(row.getAttribute('data-index')),
          indent: '  '.repeat(Number(row.getAttribute('aria-level')) - 1),
          parts: ['.label-name', '.label-description'].map((part) => row.querySelector(part)?.textContent),
        }),
      ),
    );
    return rows
      .sort((first, second) => first.index - second.index)
      .map(({ indent, parts }) => indent + parts.filter(Boolean).join(' | '))
      .join('\n');
  }

  waitFor(pattern: RegExp) {
    return eventually(async () => {
      const text = await this.text();
      if (!pattern.test(text)) throw new Error(`The Sessions view has no ${pattern}:\n${text}`);
      return text;
    });
  }

  row(label: string | RegExp) {
    const has = this.window.page.locator('.label-name', { hasText: label });
    return this.pane.locator('.monaco-list-row', { has }).first();
  }

  /** Whether the side bar is too narrow for the row's label. */
  isCutOff(label: string) {
    return this.row(label)
      .locator('.monaco-icon-label-container')
      .evaluate(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
  }

  /** Whether the first word of the row's description, which is a session's state, is whole on screen. */
  showsState(label: string) {
    return this.row(label).evaluate((row) => {
      const text = row.querySelector('.label-description')!.firstChild!;
      const word = new Range();
      word.setStart(text, 0);
      word.setEnd(text, text.textContent!.indexOf(' '));
      const room = row.querySelector('.monaco-icon-label-container')!.getBoundingClientRect();
      return word.getBoundingClientRect().right <= room.right;
    });
  }

  async click(label: string | RegExp) {
    await (await this.rowAtRest(label)).locator('.label-name').click();
  }

  async hover(label: string | RegExp) {
    await (await this.rowAtRest(label)).hover();
  }

  async expand(label: string | RegExp) {
    await (await this.rowAtRest(label)).locator('.monaco-tl-twistie').click();
  }

  async runAction(label: string | RegExp, action: string | RegExp) {
    await clickRowButton(this.window, await this.shownRow(label), action);
  }

  private async rowAtRest(label: string | RegExp) {
    return whenTreeRests(this.window, await this.shownRow(label));
  }

  private async shownRow(label: string | RegExp) {
    await waitFor(`a row with ${label}`, async () => {
      await this.expandSessions();
      return this.row(label).isVisible();
    });
    return this.row(label);
  }

  /** A click from script leaves the keyboard where it is. A session's second line goes once it is expanded, and
   * the next click waits for that, since the editor can drop one that falls into a redraw. */
  private async expandSessions() {
    if (this.sessions === 'asTheyAre') return;
    await waitFor('the sessions to be expanded', () =>
      this.window.page.evaluate(() => {
        const pane = document.querySelector('.part.sidebar .pane');
        const [twisties, secondLines] = [
          '[aria-expanded="false"] .monaco-tl-twistie',
          ' .codicon-indent',
        ].map((part) => [...(pane?.querySelectorAll(`[aria-level="1"]${part}`) ?? [])]);
        if (secondLines.length > twisties.length) return false;
        twisties[0]?.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 1 }));
        return twisties.length === 0;
      }),
    );
  }
}
