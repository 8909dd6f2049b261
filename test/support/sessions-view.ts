import type { Locator } from 'playwright-core';
import type { EditorWindow } from './editor-window';
import { clickRow, clickRowButton, type Effect } from './tree-rows';
import { eventually } from './wait';

/** The Sessions view, with the status bar item and the badge that go with it. */
export class SessionsView {
  readonly pane: Locator;
  readonly statusItem: Locator;
  readonly badge: Locator;

  constructor(private readonly window: EditorWindow) {
    const { page } = window;
    this.pane = page.locator('.part.sidebar .pane').first();
    this.statusItem = page.locator('.statusbar-item[id$="socraticShell.status"]');
    this.badge = page.locator('.activitybar .badge[aria-label*="Socratic Shell"] .badge-content:visible');
  }

  /** Opens the view, which also gives it the focus. */
  async show() {
    await this.window.executeCommand('socraticShell.sessions.focus');
    return this;
  }

  /** The rows in view, each as its label and description, indented by two spaces for each level. */
  async text() {
    const rows = await this.pane.locator('.monaco-list-row').evaluateAll((elements) =>
      elements.map((row) => ({
        index: Number(row.getAttribute('data-index')),
        indent: '  '.repeat(Number(row.getAttribute('aria-level')) - 1),
        parts: ['.label-name', '.label-description'].map((part) => row.querySelector(part)?.textContent),
      })),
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

  click(label: string | RegExp, effect: Effect) {
    return clickRow(this.row(label), effect);
  }

  /** By default, the action has taken effect once no row has that label. */
  runAction(label: string | RegExp, action: string | RegExp, effect?: Effect) {
    const row = this.row(label);
    return clickRowButton(row, action, effect ?? (() => row.isHidden()));
  }
}
