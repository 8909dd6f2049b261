import path from 'node:path';
import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { hasContent, type Ask, type Excerpt, type Outcome, type Subject } from '../../asks/ask';
import { shortLocation } from '../../asks/compose';
import { whySecret } from '../../asks/secret-asks';
import { setContext } from '../../ui/editor';
import { secretFiles } from '../../ui/secret-guard';
import { lacksText, type Collected, type Collection, type Comment } from './collection';

const VIEW_ID = 'socraticShell.collected';
const PREVIEW_CHARACTERS = 1000;
const WHY_NO_TEXT =
  'It holds a secret, so its text was not saved, and its file no longer has it as it was. Collect it again to send it.';

function commentRow(excerpt: Excerpt, { text, spot }: Comment, among: readonly Excerpt[]): vscode.TreeItem {
  const { first, last } = spot.anchor;
  const selection = new vscode.Range(first, 0, first, 0);
  const row = new vscode.TreeItem(
    inert(shortLocation({ ...excerpt, lines: { from: first + 1, to: last + 1 } }, among)),
  );
  row.description = inert(text, 80);
  row.tooltip = `${excerpt.source}\n${text}`;
  row.iconPath = new vscode.ThemeIcon('comment');
  row.command = {
    title: 'Open',
    command: 'vscode.open',
    arguments: [vscode.Uri.parse(spot.uri), { selection }],
  };
  return row;
}

function codeRow(item: Collected, among: readonly Excerpt[]): vscode.TreeItem {
  const { excerpt, folder } = item;
  const { source, lines, note, text = '', language } = excerpt;
  const secret = lacksText(item) ? WHY_NO_TEXT : whySecret(excerpt, secretFiles());
  const preview = secret === undefined ? text.slice(0, PREVIEW_CHARACTERS) : '';
  const row = new vscode.TreeItem(inert(shortLocation(excerpt, among)));
  row.description = inert(
    [note, secret === undefined ? preview : 'holds a secret'].filter(Boolean).join(' · '),
    80,
  );
  row.tooltip = new vscode.MarkdownString().appendText(`${source}\n${secret ?? ''}`);
  if (preview !== '') row.tooltip.appendCodeblock(preview.replaceAll('```', "'''"), language);
  const isFolder = source === folder;
  row.iconPath = isFolder ? vscode.ThemeIcon.Folder : vscode.ThemeIcon.File;
  if (secret !== undefined) row.iconPath = new vscode.ThemeIcon('lock');
  if (lacksText(item)) {
    row.description = 'collect again: secret not saved';
    row.iconPath = new vscode.ThemeIcon('warning');
  }
  if (!path.isAbsolute(source)) return row;
  row.resourceUri = vscode.Uri.file(source);
  const selection = lines && new vscode.Range(lines.from - 1, 0, lines.from - 1, 0);
  row.command = isFolder
    ? { title: 'Reveal', command: 'revealInExplorer', arguments: [row.resourceUri] }
    : { title: 'Open', command: 'vscode.open', arguments: [row.resourceUri, { selection }] };
  return row;
}

function rowOf(item: Collected, all: readonly Collected[]): vscode.TreeItem {
  const among = all.map(({ excerpt }) => excerpt);
  const row = item.comment ? commentRow(item.excerpt, item.comment, among) : codeRow(item, among);
  row.id = item.id;
  if (item.queuedIn !== undefined) {
    row.description = ['queued', row.description].filter(Boolean).join(' · ');
    row.iconPath = new vscode.ThemeIcon('watch');
  }
  return row;
}

/** The Collected view, which is there only while it has items. */
export class CollectedView {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly tree: vscode.TreeView<Collected>;
  private readonly watching: Disposable;

  constructor(private readonly collection: Collection) {
    this.tree = vscode.window.createTreeView<Collected>(VIEW_ID, {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getChildren: (parent) => (parent ? [] : [...collection.items]),
        getParent: () => undefined,
        getTreeItem: (item) => rowOf(item, collection.items),
      },
    });
    this.watching = collection.watch(() => void this.redraw());
    if (collection.items.length > 0) void this.redraw();
  }

  get items(): readonly Collected[] {
    return this.collection.items;
  }

  get selected(): readonly Collected[] {
    return this.tree.selection;
  }

  /** With `reveal`, the first item opens the view. The keyboard stays where it is. */
  async add(
    subjects: readonly Subject[],
    { reveal, comment }: { reveal: boolean; comment?: Comment },
  ): Promise<void> {
    if (!comment && !subjects.some(({ excerpts }) => excerpts.some(hasContent))) {
      void vscode.window.showInformationMessage('Nothing to collect. Select some code first.');
      return;
    }
    const wasEmpty = this.items.length === 0;
    this.collection.add(subjects, comment);
    await this.redraw();
    vscode.window.setStatusBarMessage(`$(checklist) ${this.items.length} collected`, 4000);
    const [first] = this.items;
    if (reveal && wasEmpty && first) await this.tree.reveal(first, { select: false, focus: false });
  }

  async changeComment(id: string, change: Partial<Comment>): Promise<void> {
    this.collection.changeComment(id, change);
    await this.redraw();
  }

  async remove(items: readonly { id: string }[]): Promise<void> {
    this.collection.remove(items.map(({ id }) => id));
    await this.redraw();
  }

  /** See `Collection.follow`. */
  follow(ask: Ask, outcome: Outcome, comments: readonly number[]): void {
    if (this.collection.follow(ask, outcome, comments)) void this.redraw();
  }

  dispose(): void {
    this.watching.dispose();
    this.tree.dispose();
    this.changed.dispose();
  }

  private async redraw(): Promise<void> {
    this.tree.description = String(this.items.length);
    this.changed.fire();
    await setContext('hasCollected', this.items.length > 0);
  }
}
