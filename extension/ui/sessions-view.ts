import * as vscode from 'vscode';
import { messageOf } from '../../bridge/common/base/errors';
import { NOT_UNDER_OWN_TERMINAL } from '../sessions/bridge-link';
import type { Session } from '../sessions/session';
import type { Survey } from '../window/other-windows';
import type { Core } from '../window/window';
import { patchRows } from './row-patch';
import { foreignRow, groupRow, sessionRow, unlinkedRow, type Row } from './rows';

/** While the view is visible, other windows are asked for their sessions this often. */
const SURVEY_MS = 3000;
/** Times in state, branches and changed files move with no event. */
const REVIEW_MS = 15_000;
const REDRAW_DELAY_MS = 50;

/** Gives further rows to show under a session. */
export type RowSource = (session: Session) => readonly Row[];

export class SessionsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('socraticShell.sessions', { treeDataProvider: this });
  private readonly rowSources: RowSource[] = [];
  private rows?: Row[];
  private builtAt = 0;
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

  /** Only rows that differ are redrawn: a redraw closes a row's tooltip, and can swallow a click on it. */
  redraw(): void {
    if (!this.view.visible) return;
    this.redrawTimer ??= setTimeout(() => {
      this.redrawTimer = undefined;
      const wanted = this.buildRows();
      const stale = this.rows && patchRows(this.rows, wanted);
      if (!stale) this.rows = wanted;
      if (stale?.length !== 0) this.changed.fire(stale);
    }, REDRAW_DELAY_MS);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Row[] {
    return [...(parent ? (parent.children ?? []) : (this.rows ??= this.buildRows()))];
  }

  dispose(): void {
    clearInterval(this.ticker);
    clearTimeout(this.redrawTimer);
    this.view.dispose();
    this.changed.dispose();
  }

  private buildRows(): Row[] {
    this.builtAt = performance.now();
    const own = this.core.sessions.all().map((session) =>
      sessionRow(
        this.core,
        session,
        this.rowSources.flatMap((source) => source(session)),
      ),
    );
    return [...own, ...this.surveyedRows()];
  }

  private surveyedRows(): Row[] {
    const { core, survey } = this;
    const unlinked = core.sessions
      .unlinked()
      .filter(({ pid, reason }) => reason !== NOT_UNDER_OWN_TERMINAL || survey?.isTheirs(pid) === false);
    const foreign = (survey?.sessions ?? [])
      .filter(({ listing }) => !core.sessions.get(listing.id))
      .map(({ listing, endpoint }) => {
        const agentName = core.catalog().find(({ id }) => id === listing.agent)?.name ?? listing.agent;
        return foreignRow(listing, endpoint, agentName);
      });
    return [...groupRow('Other windows', foreign), ...groupRow('Unlinked', unlinked.map(unlinkedRow))];
  }

  private followVisibility(): void {
    clearInterval(this.ticker);
    if (!this.view.visible) return;
    this.ticker = setInterval(() => void this.tick(), SURVEY_MS);
    this.redraw();
    void this.tick();
  }

  private async tick(): Promise<void> {
    const before = JSON.stringify(this.surveyedRows());
    let fault: string | undefined;
    try {
      this.survey = await this.core.otherWindows.survey();
    } catch (error) {
      fault = `Other windows cannot be listed. ${messageOf(error)}`;
    }
    if ((this.view.message ?? '') !== (fault ?? '')) this.view.message = fault;
    const isOld = performance.now() - this.builtAt >= REVIEW_MS;
    if (isOld || JSON.stringify(this.surveyedRows()) !== before) this.redraw();
  }
}
