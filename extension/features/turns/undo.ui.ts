import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { lackOfRoom } from '../../../bridge/common/base/files';
import { counted, inert, listOf } from '../../../bridge/common/base/text';
import { oneAtATime } from '../../../bridge/common/base/time';
import { Notes } from '../../../bridge/common/store/notes';
import { changeOf, type Turn, type TurnFile } from '../../../bridge/common/turns/store';
import { statusOf } from '../../../bridge/common/turns/versions';
import { newStamp } from '../../asks/ask';
import type { Sessions } from '../../sessions/sessions';
import { uriOfFile } from '../../ui/document-origin';
import { versionUri } from './diffs.ui';
import { openDocuments } from './documents.ui';
import type { Turns } from './turns';
import { Undoer, type Conflict, type Wish } from './undo';
import { noteOf, titleOf } from './wording';

export type Direction = 'undo' | 'redo';
export type UndoOutcome = 'undone' | 'redone' | 'conflict' | 'cancelled' | 'failed';

const WORDS = {
  undo: { verb: 'Undo', past: 'Undid', done: 'undone' },
  redo: { verb: 'Redo', past: 'Redid', done: 'redone' },
} as const;

export interface UndoRequest {
  readonly direction: Direction;
  readonly turn: string;
  /** Without it, the whole turn. */
  readonly wishes?: readonly Wish[];
  /** False for a program, which gets `cancelled` where a person would be asked. */
  readonly mayAsk: boolean;
}

/** Gives the unsure files that the user picks, or undefined for a cancel. */
async function pickUnsure(turn: Turn, unsure: readonly TurnFile[]): Promise<TurnFile[] | undefined> {
  const rows = unsure.map((file) => ({ label: inert(file.path), description: changeOf(file), file }));
  const picked = await vscode.window.showQuickPick(rows, {
    title: `Undo “${inert(titleOf(turn), 60)}”`,
    placeHolder: `These may not be the agent’s own work. Pick those to undo${unsure.length < turn.files.length ? ' as well' : ''}.`,
    canPickMany: true,
  });
  return picked?.map(({ file }) => file);
}

async function wishesFor(turn: Turn, { direction, mayAsk }: UndoRequest): Promise<Wish[] | undefined> {
  if (direction === 'redo')
    return turn.files.flatMap(({ path, undone }) => (undone ? { path, undone: [] } : []));
  const standing = turn.files.filter(({ undone }) => undone !== 'all');
  const unsure = standing.filter((file) => file.unsure);
  const picked = mayAsk && unsure.length > 0 ? await pickUnsure(turn, unsure) : [];
  return (
    picked &&
    [...standing.filter((file) => !file.unsure), ...picked].map(({ path }) => ({ path, undone: 'all' }))
  );
}

async function showConflicts(conflicts: readonly Conflict[], direction: Direction): Promise<void> {
  const [first] = conflicts;
  if (!first) return;
  const { done } = WORDS[direction];
  const open = async ({ file, proposal }: Conflict): Promise<void> => {
    const now = statusOf(file)?.isFile() ? uriOfFile(file) : versionUri(file, null);
    const title = `${inert(path.basename(file))}: ${done} ↔ now`;
    await vscode.commands.executeCommand('vscode.diff', versionUri(file, proposal), now, title, {
      preview: false,
    });
  };
  await open(first);
  const names = listOf(
    conflicts.map(({ file }) => path.basename(file)),
    3,
  );
  const message =
    `Nothing was ${done}: later changes to ${inert(names)} are in the way. ` +
    `Take what you want from the left side, and ${direction} the other files one by one.`;
  void vscode.window
    .showWarningMessage(message, ...(conflicts.length > 1 ? ['Open All'] : []))
    .then(async (chosen) => {
      if (chosen) for (const conflict of conflicts.slice(1)) await open(conflict);
    });
}

/** Undo and redo, with all that the user is asked and told. */
export class UndoCommands {
  private readonly undoer: Undoer;
  private readonly inTurn = oneAtATime();

  constructor(
    private readonly turns: Turns,
    private readonly sessions: Sessions,
  ) {
    this.undoer = new Undoer(turns.kept, openDocuments);
  }

  /** Finishes the books of an undo or a redo that a crash has cut short, and says so. */
  settle(turn: Turn): void {
    if (!turn.moving) return;
    this.undoer.settle(turn);
    void vscode.window.showWarningMessage(
      `The window closed during an undo or redo of “${inert(titleOf(turn), 60)}”. Nothing is lost, and the turn shows which files are undone.`,
    );
  }

  async run(request: UndoRequest): Promise<UndoOutcome> {
    const { direction } = request;
    try {
      const { kept } = this.turns;
      await this.turns.settled(kept.read(request.turn).session);
      if (!(await this.mayInterfere(kept.read(request.turn), request))) return 'cancelled';
      const turn = kept.read(request.turn);
      const wishes = request.wishes ?? (await wishesFor(turn, request));
      if (!wishes) return 'cancelled';
      if (wishes.length === 0) return this.explainNothing(turn, request);
      return await this.inTurn(() => this.carryOut(kept.read(turn.id), wishes, direction));
    } catch (error) {
      const cause = lackOfRoom(error) ?? messageOf(error);
      void vscode.window.showErrorMessage(
        `The ${direction} failed, and nothing is lost. ${inert(cause, 400)}`,
      );
      return 'failed';
    }
  }

  private async mayInterfere({ session, agentName }: Turn, request: UndoRequest): Promise<boolean> {
    if (!this.turns.isInTurn(session)) return true;
    const { verb } = WORDS[request.direction];
    const message = `${inert(agentName)} is still in a turn.`;
    if (request.mayAsk) {
      const detail = 'It may be working on these files, and hears of this only at its next prompt.';
      return (
        (await vscode.window.showWarningMessage(message, { modal: true, detail }, `${verb} Anyway`)) !==
        undefined
      );
    }
    this.offer(`${message} Nothing was ${WORDS[request.direction].done}.`, `${verb}…`, request);
    return false;
  }

  private explainNothing(turn: Turn, request: UndoRequest): UndoOutcome {
    const { direction, mayAsk } = request;
    const standing = turn.files.filter(({ undone }) => undone !== 'all');
    if (direction === 'undo' && standing.length > 0) {
      if (!mayAsk)
        this.offer('Nothing was undone, since all of the turn’s changes are unsure.', 'Pick Files…', request);
      return 'cancelled';
    }
    void vscode.window.showInformationMessage(`That turn has nothing to ${direction}.`);
    return turn.endedAt === undefined ? 'cancelled' : WORDS[direction].done;
  }

  private offer(message: string, button: string, request: UndoRequest): void {
    void vscode.window.showInformationMessage(message, button).then(async (chosen) => {
      if (chosen) await this.run({ ...request, mayAsk: true });
    });
  }

  private async carryOut(turn: Turn, wishes: readonly Wish[], direction: Direction): Promise<UndoOutcome> {
    const moved = await this.undoer.move(turn, wishes);
    if ('conflicts' in moved) {
      await showConflicts(moved.conflicts, direction);
      return 'conflict';
    }
    const { past, done } = WORDS[direction];
    const made = wishes.filter((wish) => moved.paths.includes(wish.path));
    const session = this.sessions.get(turn.session);
    if (session && made.length > 0)
      new Notes(session.storage).add(newStamp(), noteOf(turn, made, direction === 'undo'));
    const what = made.length === 1 ? inert(path.basename(made[0]?.path ?? '')) : counted(made.length, 'file');
    vscode.window.setStatusBarMessage(
      `$(${direction === 'undo' ? 'discard' : 'redo'}) ${past} changes to ${what}`,
      6000,
    );
    return done;
  }
}
