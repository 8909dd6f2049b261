import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { Timer } from '../../../bridge/common/base/time';
import type { Hunk, TurnFile, Undone } from '../../../bridge/common/turns/store';
import { TURN_SCHEME } from '../../ui/document-origin';
import { registerCommands, reporting } from '../../ui/editor';
import { sideIn } from './diffs.ui';
import type { KeptTurns } from './kept-turns';
import { Merger } from './merging';
import { undoneOf } from './undo';
import type { Direction, UndoCommands, UndoOutcome } from './undo.ui';

const hoverArgument = z.object({ uri: z.string(), line: z.number() });

/** A hunk as one side of a diff shows it. A file that has no hunks is one change. */
interface Shown {
  readonly hunk?: Hunk;
  readonly range: vscode.Range;
  readonly isUndone: boolean;
}

interface Found {
  readonly turn: string;
  readonly file: TurnFile;
  readonly changes: readonly Shown[];
}

function wishOf({ file, changes }: Found, picked: readonly Shown[], direction: Direction): Undone {
  const undone = changes.filter((change) =>
    picked.includes(change) ? direction === 'undo' : change.isUndone,
  );
  const onlyLinesDiffer = file.renamedFrom === undefined && file.before?.mode === file.after?.mode;
  const isWhole = undone.length === changes.length && (onlyLinesDiffer || !changes[0]?.hunk);
  return isWhole ? 'all' : undone.flatMap(({ hunk }) => hunk ?? []);
}

/** Undo and redo of single changes, from a turn's diff. Those that are undone are marked there. */
export function registerHunks(kept: KeptTurns, commands: UndoCommands): Disposable {
  const merger = new Merger(kept.store.blobs);
  const mark = vscode.window.createTextEditorDecorationType({
    opacity: '0.5',
    after: {
      contentText: 'undone',
      margin: '0 0 0 2em',
      fontStyle: 'italic',
      color: new vscode.ThemeColor('editorCodeLens.foreground'),
    },
  });

  /** Finding a file's changes starts git, which `isWanted` can spare. */
  async function changesIn(
    uri: vscode.Uri,
    isWanted?: (file: TurnFile) => boolean,
  ): Promise<Found | undefined> {
    const { turn, name, side } = sideIn(uri);
    const file =
      turn === undefined ? undefined : kept.store.read(turn)?.files.find(({ path }) => path === name);
    if (turn === undefined || !file || isWanted?.(file) === false) return undefined;
    const undone = undoneOf(file);
    const changes = (await merger.hunksBetween(file.before, file.after)).map((hunk): Shown => {
      const [start, count] =
        side === 'before' ? [hunk.oldStart, hunk.oldCount] : [hunk.newStart, hunk.newCount];
      // Where this side has no line of the change, the lines around the gap stand for it.
      const [first, last] = count > 0 ? [start, start + count - 1] : [Math.max(0, start - 1), start];
      const isUndone = undone === 'all' || undone.some((other) => isDeepStrictEqual(other, hunk));
      return { hunk, range: new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER), isUndone };
    });
    const whole = { range: new vscode.Range(0, 0, Number.MAX_SAFE_INTEGER, 0), isUndone: undone === 'all' };
    return { turn, file, changes: changes.length > 0 ? changes : [whole] };
  }

  /** A hover's link names its line. A menu or a key means what is selected. */
  async function move(direction: Direction, argument: unknown): Promise<UndoOutcome> {
    const given = hoverArgument.safeParse(argument).data;
    const editor = vscode.window.activeTextEditor;
    const uri = given ? vscode.Uri.parse(given.uri) : editor?.document.uri;
    const found = uri && (await changesIn(uri));
    if (!found) throw new Error('Open the diff of one turn, and put the cursor on a change.');
    const places = given ? [new vscode.Range(given.line, 0, given.line, 0)] : (editor?.selections ?? []);
    const picked = found.changes.filter(({ range }) => places.some((place) => place.intersection(range)));
    if (!picked.some(({ isUndone }) => isUndone === (direction === 'redo'))) {
      void vscode.window.showInformationMessage(`There is no change to ${direction} at the cursor.`);
      return 'cancelled';
    }
    const wishes = [{ path: found.file.path, undone: wishOf(found, picked, direction) }];
    return commands.run({ direction, turn: found.turn, wishes, mayAsk: true });
  }

  async function provideHover({ uri }: vscode.TextDocument, position: vscode.Position) {
    const change = (await changesIn(uri))?.changes.find(({ range }) => range.contains(position));
    if (!change) return undefined;
    const [verb, icon] = change.isUndone ? ['Redo', 'redo'] : ['Undo', 'discard'];
    const command = `socraticShell.${verb.toLowerCase()}Hunk`;
    const query = encodeURIComponent(JSON.stringify({ uri: uri.toString(), line: position.line }));
    const link = new vscode.MarkdownString(
      `[$(${icon}) ${verb} this change](command:${command}?${query})`,
      true,
    );
    link.isTrusted = { enabledCommands: [command] };
    return new vscode.Hover(link);
  }

  function markUndone(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (sideIn(editor.document.uri).side !== 'after') continue;
      changesIn(editor.document.uri, ({ undone }) => undone !== undefined).then(
        (found) =>
          editor.setDecorations(
            mark,
            found?.changes.flatMap(({ isUndone, range }) => (isUndone ? range : [])) ?? [],
          ),
        // The editor itself says why the content cannot be read.
        () => undefined,
      );
    }
  }

  // A set of diffs shows its editors one by one, and each pass reads the turn for all that are visible.
  const markTimer = new Timer();
  return new Disposables(
    mark,
    markTimer,
    kept.onChange(markUndone),
    vscode.window.onDidChangeVisibleTextEditors(() => markTimer.startUnlessRunning(0, markUndone)),
    vscode.languages.registerHoverProvider({ scheme: TURN_SCHEME }, { provideHover }),
    registerCommands({
      undoHunk: reporting((argument) => move('undo', argument)),
      redoHunk: reporting((argument) => move('redo', argument)),
    }),
  );
}
