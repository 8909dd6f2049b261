import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/protocol/errors';
import type { Core } from '../../core';
import { NOT_UNDER_OWN_TERMINAL } from '../../sessions/bridge-link';
import type { Survey } from '../../sessions/other-windows';
import type { Session } from '../../sessions/session';
import { foreignRow, groupRow, sessionRow, unlinkedRow, type Row } from './rows';

/** While the view is visible, times in state and other windows' sessions are brought up to date this often. */
const TICK_MS = 3000;
const REDRAW_DELAY_MS = 50;

/** Gives further rows to show under a session. */
export type RowSource = (session: Session) => readonly Row[];

export class SessionsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('socraticShell.sessions', { treeDataProvider: this });
  private readonly rowSources: RowSource[] = [];
  private survey?: Survey;
  private ticker?: NodeJS.Timeout;
  private redrawTimer?: NodeJS.Timeout;

  constructor(private readonly core: Core) {
    this.view.onDidChangeVisibility(() => this.followVisibility());
    this.followVisibility();
  }

  get isVisible(): boolean {
    return this.view.visible;
  }

  addRows(source: RowSource): void {
    this.rowSources.push(source);
  }

  setBadge(count: number): void {
    const tooltip = count === 1 ? '1 session needs you' : `${count} sessions need you`;
    this.view.badge = count > 0 ? { value: count, tooltip } : undefined;
  }

  redraw(): void {
    this.redrawTimer ??= setTimeout(() => {
      this.redrawTimer = undefined;
      this.changed.fire(undefined);
    }, REDRAW_DELAY_MS);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Row[] {
    if (parent) return [...(parent.children ?? [])];
    const { core, survey } = this;
    const own = core.sessions.all().map((session) =>
      sessionRow(
        core,
        session,
        this.rowSources.flatMap((source) => source(session)),
      ),
    );
    const unlinked = core.sessions
      .unlinked()
      .filter(({ pid, reason }) => reason !== NOT_UNDER_OWN_TERMINAL || survey?.isTheirs(pid) === false);
    const foreign = (survey?.sessions ?? [])
      .filter(({ listing }) => !core.sessions.get(listing.id))
      .map(({ listing, endpoint }) => {
        const agentName = core.catalog().find(({ id }) => id === listing.agent)?.name ?? listing.agent;
        return foreignRow(listing, endpoint, agentName);
      });
    return [
      ...own,
      ...groupRow('Other windows', foreign),
      ...groupRow('Unlinked', unlinked.map(unlinkedRow)),
    ];
  }

  dispose(): void {
    clearInterval(this.ticker);
    clearTimeout(this.redrawTimer);
    this.view.dispose();
    this.changed.dispose();
  }

  private followVisibility(): void {
    clearInterval(this.ticker);
    if (!this.view.visible) return;
    this.ticker = setInterval(() => void this.tick(), TICK_MS);
    void this.tick();
  }

  private async tick(): Promise<void> {
    try {
      this.survey = await this.core.otherWindows.survey();
      this.view.message = undefined;
    } catch (error) {
      this.view.message = `Other windows cannot be listed. ${messageOf(error)}`;
    }
    this.redraw();
  }
}
