import type { EditorWindow } from './editor-window';
import { clickRowButton, whenTreeRests } from './tree-rows';
import { eventually } from './wait';

/** The Sessions view, with the status bar item and the badge that go with it. */
export class SessionsView {
  constructor(private readonly window: EditorWindow) {}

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

  async click(label: string | RegExp) {
    await (await this.rowAtRest(label)).locator('.label-name').click();
  }

  async hover(label: string | RegExp) {
    await (await this.rowAtRest(label)).hover();
  }

  async expand(label: string | RegExp) {
    await (await this.rowAtRest(label)).locator('.monaco-tl-twistie').click();
  }

  runAction(label: string | RegExp, action: string | RegExp) {
    return clickRowButton(this.window, this.row(label), action);
  }

  private rowAtRest(label: string | RegExp) {
    return whenTreeRests(this.window, this.row(label));
  }
}
