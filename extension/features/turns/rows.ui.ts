import path from 'node:path';
import * as vscode from 'vscode';
import { counted, inert, listOf } from '../../../bridge/common/base/text';
import { changeOf, type Turn, type TurnFile } from '../../../bridge/common/turns/store';
import { FILE_ICONS, FILES_LISTED, restRow } from '../../ui/diffs';
import { setContext } from '../../ui/editor';
import type { Row } from '../../ui/row';
import { fileOf, unreviewedIn, type Entry } from './reviewing';
import { gapWords, OMISSIONS, titleOf } from './wording';

const TURNS_LISTED = 20;
const { Collapsed } = vscode.TreeItemCollapsibleState;

/** What a row's commands act on. A program passes the same fields. */
export interface TurnTarget {
  readonly turn?: string;
  /** As the turn names it. Without a turn, it is absolute. */
  readonly file?: string;
  /** Without a turn: all that the session has changed since the last review. */
  readonly session?: string;
}
export type TurnRow = Row & TurnTarget;

/** The names of the other live sessions that have changed a file. */
export type Sharers = (file: string, session: string) => string[];

const opening = (target: TurnTarget): vscode.Command => ({
  command: 'socraticShell.reviewTurn',
  title: 'Review',
  arguments: [target],
});

const warning = (icon: string) => new vscode.ThemeIcon(icon, new vscode.ThemeColor('list.warningForeground'));
const canUndo = ({ undone }: TurnFile): boolean => undone !== 'all';
const canRedo = ({ undone }: TurnFile): boolean => undone !== undefined;
const words = (...parts: (string | false | undefined)[]): string[] =>
  parts.filter((part): part is string => Boolean(part));

function undoneWords(files: readonly TurnFile[]): string | undefined {
  if (!files.some(canRedo)) return undefined;
  return files.some(canUndo) ? 'partly undone' : 'undone';
}

function fileRow(parentId: string, entry: Entry, target: TurnTarget, sharers: Sharers): TurnRow {
  const { turn, file } = entry;
  const { dir, base } = path.posix.parse(file.path);
  const others = canUndo(file) ? sharers(fileOf(entry), turn.session) : [];
  const change = file.renamedFrom === undefined ? changeOf(file) : `renamed from ${file.renamedFrom}`;
  const marks = words(
    undoneWords([file]),
    file.unsure && 'unsure',
    others.length > 0 && `also by ${listOf(others)}`,
  );
  const notes = words(
    file.unsure && 'This may not be the agent’s own work. It is undone only if you pick it.',
    others.length > 0 && `${listOf(others)} has changed this file too.`,
  );
  let iconPath = new vscode.ThemeIcon(file.reviewed ? 'check' : FILE_ICONS[changeOf(file)]);
  if (!canUndo(file)) iconPath = new vscode.ThemeIcon('discard');
  else if (notes.length > 0 && !file.reviewed) iconPath = warning(others.length > 0 ? 'warning' : 'question');
  const actions = target.turn === undefined ? [] : words(canUndo(file) && 'undo', canRedo(file) && 'redo');
  return {
    id: `${parentId}/file/${fileOf(entry)}`,
    ...target,
    label: inert(base),
    description: inert(words(...marks, file.reviewed && 'reviewed', dir, change).join(' · ')),
    tooltip: [inert(`${file.path}, ${change}`), ...notes.map((note) => inert(note))].join('\n'),
    iconPath,
    contextValue: ['turnFile', ...actions, file.reviewed ? 'unmark' : 'mark'].join('.'),
    command: opening(target),
  };
}

function remarkRows(id: string, { leftOut, gaps }: Turn): Row[] {
  const omissions = leftOut.map(({ path: name, why }) => ({
    id: `${id}/leftOut/${name}`,
    label: inert(name),
    description: `left out: ${OMISSIONS[why]}`,
    tooltip: `${inert(name)} may have changed, and cannot be shown or undone: ${OMISSIONS[why]}.`,
    iconPath: new vscode.ThemeIcon('eye-closed'),
  }));
  const notes = gaps.map((gap) => {
    const { label, tooltip } = gapWords(gap);
    return { id: `${id}/gap/${gap.kind}`, label, tooltip: inert(tooltip), iconPath: warning('warning') };
  });
  return [...notes, ...omissions];
}

export function factsOf(turn: Turn): string {
  const { files, endedAt, leftOut, gaps } = turn;
  if (endedAt === undefined) return 'running';
  const unsure = files.filter((file) => file.unsure).length;
  return words(
    files.length > 0 ? counted(files.length, 'file') : 'no files',
    undoneWords(files),
    unsure > 0 && (unsure === files.length ? 'unsure' : `${unsure} unsure`),
    leftOut.length > 0 && `${leftOut.length} left out`,
    gaps.length > 0 && 'incomplete',
  ).join(' · ');
}

/** A long prompt pushes the row's description out of sight. */
function iconOf({ files, gaps, endedAt }: Turn): vscode.ThemeIcon {
  if (endedAt === undefined) return new vscode.ThemeIcon('ellipsis');
  if (files.length > 0 && !files.some(canUndo)) return new vscode.ThemeIcon('discard');
  if (gaps.length > 0) return warning('warning');
  if (files.some(({ unsure }) => unsure)) return warning('question');
  return new vscode.ThemeIcon(files.length > 0 ? 'diff' : 'comment-discussion');
}

export function turnRow(turn: Turn, sharers: Sharers): TurnRow {
  const { files, agentName, startedAt, reply } = turn;
  const [id, target] = [`turn/${turn.id}`, { turn: turn.id }];
  const children = [
    ...files
      .slice(0, FILES_LISTED)
      .map((file) => fileRow(id, { turn, file }, { ...target, file: file.path }, sharers)),
    ...restRow(id, files.length - FILES_LISTED),
    ...remarkRows(id, turn),
  ];
  const actions = words(
    files.some(canUndo) && 'undo',
    files.some(canRedo) && 'redo',
    reply !== undefined && 'answer',
  );
  return {
    id,
    ...target,
    label: inert(titleOf(turn), 60),
    description: factsOf(turn),
    tooltip: `${inert(titleOf(turn))}\n${inert(agentName)}, ${new Date(startedAt).toLocaleString()}\n${factsOf(turn)}`,
    iconPath: iconOf(turn),
    contextValue: ['turn', ...actions].join('.'),
    command: opening(target),
    ...(children.length > 0 && { collapsibleState: Collapsed, children }),
  };
}

/** The rows under one session. `turns` are its own, newest first. */
export function sessionRows(session: string, turns: readonly Turn[], sharers: Sharers): TurnRow[] {
  if (turns.length === 0) return [];
  const id = `${session}/turns`;
  const all: TurnRow = {
    id,
    label: counted(turns.length, 'turn'),
    iconPath: new vscode.ThemeIcon('history'),
    collapsibleState: Collapsed,
    children: [
      ...turns.slice(0, TURNS_LISTED).map((turn) => turnRow(turn, sharers)),
      ...restRow(id, turns.length - TURNS_LISTED).map((row) => ({ ...row, command: opening({}) })),
    ],
  };
  const latest = [...unreviewedIn(turns).values()].flatMap(([entry]) => entry ?? []);
  if (latest.length === 0) return [all];
  const shared = latest.filter((entry) => sharers(fileOf(entry), session).length > 0).length;
  const reviewId = `${session}/review`;
  const label = `${counted(latest.length, 'file')} to review`;
  const description = shared > 0 ? `${shared} also changed by another session` : undefined;
  const review: TurnRow = {
    id: reviewId,
    session,
    label,
    brief: { urgency: 'review', label, description },
    description,
    tooltip: 'What this session has changed since you last marked it reviewed. Click to open the diffs.',
    iconPath: shared > 0 ? warning('warning') : new vscode.ThemeIcon('eye'),
    contextValue: 'turnReview.mark',
    collapsibleState: Collapsed,
    command: opening({ session }),
    children: [
      ...latest
        .slice(0, FILES_LISTED)
        .map((entry) => fileRow(reviewId, entry, { session, file: fileOf(entry) }, sharers)),
      ...restRow(reviewId, latest.length - FILES_LISTED),
    ],
  };
  return [review, all];
}

/** The turns with changes of this workspace's sessions that have ended. The view is there only while it has any. */
export class EndedTurnsView implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.Disposable;
  private rows: readonly TurnRow[] = [];
  private turns: readonly Turn[] = [];

  constructor() {
    this.view = vscode.window.registerTreeDataProvider<Row>('socraticShell.endedTurns', {
      onDidChangeTreeData: this.changed.event,
      getChildren: (parent) => [...(parent ? (parent.children ?? []) : this.rows)],
      getTreeItem: (row): Row => row,
    });
  }

  show(turns: readonly Turn[]): void {
    if (turns.length === this.turns.length && turns.every((turn, index) => turn === this.turns[index]))
      return;
    this.turns = turns;
    const rows = turns.slice(0, TURNS_LISTED).map((turn) => turnRow(turn, () => []));
    const rest = restRow('ended', turns.length - TURNS_LISTED).map((row) => ({
      ...row,
      command: opening({}),
    }));
    this.rows = [...rows, ...rest];
    this.changed.fire();
    void setContext('hasEndedTurns', turns.length > 0);
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }
}
