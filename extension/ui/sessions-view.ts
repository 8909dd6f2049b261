import * as vscode from 'vscode';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf } from '../../bridge/common/base/errors';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { every, Timer } from '../../bridge/common/base/time';
import type { SessionSnapshot } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { OtherWindows, Survey } from '../window/other-windows';
import { Expansions } from './expansions';
import type { Row } from './row';
import { patchRows } from './row-patch';
import { foreignRow, groupRow, sessionRow, unlinkedRow } from './rows';
import { secondLine } from './second-line';

/** While the view is visible, other windows are asked for their sessions this often. */
const SURVEY_MS = 3000;
/** Times in state move with no event. */
const REVIEW_MS = 15_000;
const REDRAW_DELAY_MS = 50;

/** Gives further rows to show under a session, from memory. */
export type RowSource = (session: SessionSnapshot) => readonly Row[];

export interface ViewParts {
  readonly sessions: Pick<Sessions, 'snapshots' | 'get' | 'unlinked'>;
  readonly otherWindows: OtherWindows;
  readonly catalog: () => Catalog;
}

export class SessionsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly ticked = new Emitter<void>();
  /** Fires when the view is shown, and every few seconds while it is visible. */
  readonly onTick = this.ticked.event;
  private readonly view = vscode.window.createTreeView('socraticShell.sessions', { treeDataProvider: this });
  private readonly rowSources: RowSource[] = [];
  private readonly groupSources: (() => readonly Row[])[] = [];
  private readonly expanded = new Expansions(() => this.redraw());
  private rows?: Row[];
  private builtAt = 0;
  private survey?: Survey;
  private ticker?: Disposable;
  private readonly redrawTimer = new Timer();

  constructor(private readonly parts: ViewParts) {
    this.view.onDidChangeVisibility(() => this.followVisibility());
    this.view.onDidExpandElement(({ element }) => this.expanded.set(element.id, true));
    this.view.onDidCollapseElement(({ element }) => this.expanded.set(element.id, false));
    this.followVisibility();
  }

  get isVisible(): boolean {
    return this.view.visible;
  }

  addRows(source: RowSource): void {
    this.rowSources.push(source);
  }

  /** Adds rows below those of the window's sessions, from memory. */
  addGroup(source: () => readonly Row[]): void {
    this.groupSources.push(source);
  }

  setBadge(count: number): void {
    const tooltip = count === 1 ? '1 session needs you' : `${count} sessions need you`;
    this.view.badge = count > 0 ? { value: count, tooltip } : undefined;
  }

  /** Only rows that differ are redrawn: a redraw closes a row's tooltip, and can swallow a click on it. */
  redraw(): void {
    if (!this.view.visible) return;
    this.redrawTimer.startUnlessRunning(REDRAW_DELAY_MS, () => {
      const wanted = this.buildRows();
      const stale = this.rows && patchRows(this.rows, wanted);
      if (!stale) this.rows = wanted;
      if (stale?.length !== 0) this.changed.fire(stale);
    });
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Row[] {
    if (parent) this.expanded.noteChildrenAsked(parent.id);
    else this.expanded.noteTopRowsAsked();
    return [...(parent ? (parent.children ?? []) : (this.rows ??= this.buildRows()))];
  }

  dispose(): void {
    this.ticker?.dispose();
    this.redrawTimer.dispose();
    this.expanded.dispose();
    this.view.dispose();
    this.changed.dispose();
  }

  private buildRows(): Row[] {
    this.builtAt = performance.now();
    const all = this.parts.sessions.snapshots().sort((one, other) => one.firstSeenAt - other.firstSeenAt);
    return [
      ...all.flatMap((session) => this.rowsOf(session)),
      ...this.groupSources.flatMap((source) => source()),
      ...this.surveyedRows(),
    ];
  }

  private rowsOf(session: SessionSnapshot): Row[] {
    const isExpanded = this.expanded.has(session.id);
    const extraRows = this.rowSources.flatMap((source) => source(session));
    const row = sessionRow(session, extraRows, isExpanded);
    return isExpanded ? [row] : [row, ...secondLine(row)];
  }

  private surveyedRows(): Row[] {
    const { survey } = this;
    const { sessions, catalog } = this.parts;
    const unlinked = sessions
      .unlinked()
      .filter(({ pid, kind }) => kind !== 'inNoOwnTerminal' || survey?.isTheirs(pid) === false);
    const foreign = (survey?.sessions ?? [])
      .filter(({ listing }) => !sessions.get(listing.id))
      // The windows answer in any order.
      .sort((one, other) => one.endpoint.pid - other.endpoint.pid)
      .map(({ listing, endpoint }) => {
        const agentName = catalog().find(({ id }) => id === listing.agent)?.name ?? listing.agent;
        return foreignRow(listing, endpoint, agentName);
      });
    return [...groupRow('Other windows', foreign), ...groupRow('Unlinked', unlinked.map(unlinkedRow))];
  }

  private followVisibility(): void {
    this.ticker?.dispose();
    if (!this.view.visible) return;
    this.ticker = every(SURVEY_MS, () => void this.tick());
    this.redraw();
    void this.tick();
  }

  private async tick(): Promise<void> {
    this.ticked.fire();
    const before = JSON.stringify(this.surveyedRows());
    let fault: string | undefined;
    try {
      this.survey = await this.parts.otherWindows.survey();
    } catch (error) {
      fault = `Other windows cannot be listed. ${messageOf(error)}`;
    }
    if ((this.view.message ?? '') !== (fault ?? '')) this.view.message = fault;
    const isOld = performance.now() - this.builtAt >= REVIEW_MS;
    if (isOld || JSON.stringify(this.surveyedRows()) !== before) this.redraw();
  }
}
