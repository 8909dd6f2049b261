import * as vscode from 'vscode';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { Timer } from '../../../bridge/common/base/time';
import { TURN_SCHEME } from '../../ui/document-origin';
import { onSettingChange, setting } from '../../ui/editor';
import { anchorAt, marksOf, relocate, shifted, type Anchor } from './anchor';
import type { Spot } from './threads';

/** Lines are looked for again, and their place is stored, once typing has paused for this long. */
const SETTLE_MS = 400;

/** What is to be shown at one spot. */
export interface Look {
  readonly key: string;
  readonly spot: Spot;
  readonly label: string;
  readonly contextValue: string;
  readonly canReply: boolean;
  readonly isCollapsed: boolean;
  /** Differs whenever the comments do. They are made only then, since an update can disturb the reply box. */
  readonly version: string;
  readonly comments: () => vscode.Comment[];
  /** The lines have moved in the spot's own document. */
  readonly onMove: (anchor: Anchor) => void;
}

interface Widget {
  readonly thread: vscode.CommentThread;
  readonly document: vscode.TextDocument;
  look: Look;
  anchor: Anchor;
  /** An edit has touched its lines, so they must be searched for. */
  isLost: boolean;
}

export const rangeOf = (
  { first, last }: Pick<Anchor, 'first' | 'last'>,
  document: vscode.TextDocument,
): vscode.Range => document.validateRange(new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER));

export function spotAt(document: vscode.TextDocument, first: number, last: number): Spot {
  return { uri: document.uri.toString(), anchor: anchorAt(marksOf(document.getText()), first, last) };
}

/** What is written on the new side of a turn's diff shows in the file too. */
function placesOf({ uri }: Spot): string[] {
  const parsed = vscode.Uri.parse(uri);
  const isNewSide =
    parsed.scheme === TURN_SCHEME && new URLSearchParams(parsed.query).get('side') === 'after';
  return isNewSide ? [uri, vscode.Uri.file(parsed.fsPath).toString()] : [uri];
}

/** The editor's comment threads, for the documents that are open. It keeps each on its lines through edits. */
export class Widgets implements Disposable {
  private readonly controller = vscode.comments.createCommentController('socraticShell', 'Socratic Shell');
  private readonly sources: (() => readonly Look[])[] = [];
  private readonly widgets = new Map<string, Widget>();
  private readonly edited = new Set<vscode.TextDocument>();
  private readonly settleTimer = new Timer();
  /** A set of diffs opens hundreds of documents at once, and a redraw goes through all that are open. */
  private readonly redrawTimer = new Timer();
  private readonly subscriptions = new Disposables(
    this.controller,
    this.settleTimer,
    this.redrawTimer,
    vscode.workspace.onDidOpenTextDocument(() => this.redrawTimer.startUnlessRunning(0, () => this.redraw())),
    vscode.workspace.onDidCloseTextDocument(() =>
      this.redrawTimer.startUnlessRunning(0, () => this.redraw()),
    ),
    vscode.workspace.onDidChangeTextDocument((change) => this.follow(change)),
    onSettingChange('comments', () => this.offerComments()),
  );

  constructor() {
    this.controller.options = { prompt: 'Follow up…', placeHolder: 'Write to the agent' };
    this.offerComments();
  }

  addLooks(source: () => readonly Look[]): void {
    this.sources.push(source);
    this.redraw();
  }

  /** Undefined for a thread that the user has just opened in the gutter. */
  keyOf(thread: unknown): string | undefined {
    return [...this.widgets.values()].find((widget) => widget.thread === thread)?.look.key;
  }

  /** The lines that a thread is on now. */
  rangeOf(thread: vscode.CommentThread): vscode.Range | undefined {
    this.settle();
    return thread.range;
  }

  /** Whether the thread is open, just below lines that are on screen. */
  isInSight(key: string): boolean {
    return [...this.widgets.values()].some(
      ({ look, thread, document, anchor: { last } }) =>
        look.key === key &&
        thread.collapsibleState === Expanded &&
        vscode.window.visibleTextEditors.some(
          (editor) =>
            editor.document === document &&
            editor.visibleRanges.some(({ start, end }) => start.line <= last && last <= end.line),
        ),
    );
  }

  redraw(): void {
    const documents = new Map(
      vscode.workspace.textDocuments.map((document) => [document.uri.toString(), document]),
    );
    const stale = new Map(this.widgets);
    for (const look of this.sources.flatMap((source) => source()))
      for (const place of placesOf(look.spot)) {
        const [id, document] = [`${look.key} ${place}`, documents.get(place)];
        if (!document || document.isClosed) continue;
        const known = this.widgets.get(id);
        if (known?.document === document) this.update(known, look);
        else {
          known?.thread.dispose();
          this.widgets.set(id, this.create(look, document));
        }
        stale.delete(id);
      }
    for (const [id, { thread }] of stale) {
      thread.dispose();
      this.widgets.delete(id);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private offerComments(): void {
    const inFiles = setting('comments.inFiles', true);
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        uri.scheme === TURN_SCHEME || (inFiles && uri.scheme === 'file')
          ? [new vscode.Range(0, 0, lineCount - 1, 0)]
          : [],
    };
  }

  private create(look: Look, document: vscode.TextDocument): Widget {
    const anchor = relocate(look.spot.anchor, marksOf(document.getText()));
    const thread = this.controller.createCommentThread(
      document.uri,
      rangeOf(anchor, document),
      look.comments(),
    );
    const { label, contextValue, canReply } = look;
    Object.assign(thread, { label, contextValue, canReply, collapsibleState: stateOf(look) });
    return { thread, document, look, anchor, isLost: false };
  }

  private update(widget: Widget, look: Look): void {
    const { thread, look: before } = widget;
    widget.look = look;
    if (look.label !== before.label) thread.label = look.label;
    if (look.version !== before.version) thread.comments = look.comments();
    if (look.version !== before.version ? !look.isCollapsed : look.isCollapsed !== before.isCollapsed)
      thread.collapsibleState = stateOf(look);
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const widget of this.widgets.values()) {
      if (widget.document !== document) continue;
      for (const { range, text } of contentChanges) {
        const gained = text.split('\n').length - 1 - (range.end.line - range.start.line);
        const moved = shifted(widget.anchor, range.start.line, range.end.line, gained);
        widget.anchor = moved ?? widget.anchor;
        widget.isLost ||= !moved;
      }
      this.edited.add(document);
      this.settleTimer.start(SETTLE_MS, () => this.settle());
    }
  }

  private settle(): void {
    for (const document of [...this.edited]) {
      this.edited.delete(document);
      const lines = marksOf(document.getText());
      for (const widget of [...this.widgets.values()].filter((each) => each.document === document)) {
        const { anchor, isLost, thread, look } = widget;
        widget.anchor = isLost ? relocate(anchor, lines) : anchorAt(lines, anchor.first, anchor.last);
        widget.isLost = false;
        const range = rangeOf(widget.anchor, document);
        if (thread.range?.start.line !== range.start.line || thread.range.end.line !== range.end.line)
          thread.range = range;
        const hasMoved = JSON.stringify(widget.anchor) !== JSON.stringify(look.spot.anchor);
        if (hasMoved && look.spot.uri === document.uri.toString()) look.onMove(widget.anchor);
      }
    }
  }
}

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
const stateOf = ({ isCollapsed }: Look): vscode.CommentThreadCollapsibleState =>
  isCollapsed ? Collapsed : Expanded;

/** The user's own words, shown as they were typed. */
export function commentOfUser(text: string, label?: string): vscode.Comment {
  return { author: { name: 'You' }, body: text, mode: vscode.CommentMode.Preview, label };
}
