import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import type { Turn } from '../../../bridge/common/turns/store';
import { openAnswer } from '../../ui/answer-document';
import { registerCommands, reporting } from '../../ui/editor';
import { showEntries } from './diffs.ui';
import { Merger } from './merging';
import { joinEntries, fileOf, unreviewedIn, withMarks } from './reviewing';
import { factsOf, type TurnTarget } from './rows.ui';
import type { Turns } from './turns';
import type { Direction, UndoCommands, UndoOutcome } from './undo.ui';
import { titleOf } from './wording';

const text = z.optional(z.string());
const targetSchema = z.object({ turn: text, file: text, session: text });

function targetIn(argument: unknown): TurnTarget {
  const { data } = targetSchema.safeParse(argument ?? {});
  if (data) return data;
  throw new Error('The argument must be { turn }, with an id from "socratic-shell turns", or be left out.');
}

export interface TurnCommandParts {
  readonly turns: Turns;
  readonly undo: UndoCommands;
  readonly nameOf: (session: string) => string;
}

export function registerTurnCommands({ turns, undo, nameOf }: TurnCommandParts): Disposable {
  const { kept } = turns;

  async function pickTurn(verb: string, fits: (turn: Turn) => boolean): Promise<string | undefined> {
    const rows = kept
      .all()
      .filter(fits)
      .map((turn) => ({
        id: turn.id,
        label: inert(titleOf(turn)),
        description: factsOf(turn),
        detail: inert(`${turn.agentName} · ${new Date(turn.startedAt).toLocaleString()}`),
      }));
    const placeHolder = rows.length > 0 ? 'Choose a turn' : `No turn has anything to ${verb.toLowerCase()}`;
    const options = { title: `${verb} a Turn`, placeHolder, matchOnDetail: true };
    return (await vscode.window.showQuickPick(rows, options))?.id;
  }

  async function reviewSession(session: string, file: string | undefined): Promise<void> {
    const merger = new Merger(kept.store.blobs);
    const joined = [];
    for (const [name, entries] of unreviewedIn(await kept.load(session)))
      if ((file ?? name) === name) joined.push(await joinEntries(merger, entries));
    const entries = joined.filter((entry) => entry !== undefined);
    if (entries.length > 0) await showEntries(entries, `To review: ${nameOf(session)}`);
    else void vscode.window.showInformationMessage('The session has changed nothing since your last review.');
  }

  function showAnswer(turn: Turn): Promise<void> {
    return openAnswer(titleOf(turn), turn.reply ?? '');
  }

  async function review(target: TurnTarget): Promise<void> {
    if (target.turn === undefined && target.session !== undefined)
      return reviewSession(target.session, target.file);
    const id = target.turn ?? (await pickTurn('Review', ({ files }) => files.length > 0));
    if (id === undefined) return;
    await turns.settled(kept.read(id).session);
    const turn = kept.read(id);
    const entries = turn.files.flatMap((file) =>
      (target.file ?? file.path) === file.path ? { turn, file } : [],
    );
    if (entries.length > 0) return showEntries(entries, titleOf(turn));
    if (turn.reply !== undefined) return showAnswer(turn);
    void vscode.window.showInformationMessage(
      turn.endedAt === undefined
        ? 'The turn is still running. Its changes show when it ends.'
        : 'The turn changed no file.',
    );
  }

  async function move(direction: Direction, argument: unknown, isClick = false): Promise<UndoOutcome> {
    const { turn: given, file } = targetIn(argument);
    const fits = ({ files }: Turn) =>
      files.some(({ undone }) => (direction === 'undo' ? undone !== 'all' : undone));
    const turn = given ?? (await pickTurn(direction === 'undo' ? 'Undo' : 'Redo', fits));
    if (turn === undefined) return 'cancelled';
    if (file !== undefined && !kept.read(turn).files.some(({ path }) => path === file))
      throw new Error(`That turn did not change ${file}.`);
    const wishes =
      file === undefined ? undefined : [{ path: file, undone: direction === 'undo' ? ('all' as const) : [] }];
    return undo.run({ direction, turn, wishes, mayAsk: given === undefined || isClick });
  }

  async function mark({ turn: id, file, session = '' }: TurnTarget, reviewed: boolean): Promise<void> {
    const own = await kept.load(id === undefined ? session : kept.read(id).session);
    const turn = id === undefined ? undefined : kept.read(id);
    const meant = turn?.files.flatMap((each) =>
      (file ?? each.path) === each.path ? fileOf({ turn, file: each }) : [],
    );
    const isMeant = (name: string): boolean => (meant ? meant.includes(name) : (file ?? name) === name);
    const earlier = own.filter(({ startedAt }) => startedAt <= (turn?.startedAt ?? Infinity));
    const concerned = turn && !reviewed ? [turn] : earlier.flatMap((each) => kept.store.read(each.id) ?? []);
    for (const marked of withMarks(concerned, isMeant, reviewed)) kept.save(marked);
  }

  /** A program passes `{ confirmed: true }`. */
  async function clear(argument: unknown): Promise<void> {
    const detail =
      'The turns of all windows are deleted, and can no longer be undone or redone. Your files stay as they are.';
    const isConfirmed =
      z.object({ confirmed: z.literal(true) }).safeParse(argument).success ||
      (await vscode.window.showWarningMessage('Clear all kept turns?', { modal: true, detail }, 'Clear')) !==
        undefined;
    if (isConfirmed) await kept.clear();
  }

  return registerCommands({
    reviewTurn: reporting((argument) => review(targetIn(argument))),
    undoTurn: reporting((argument) => move('undo', argument)),
    redoTurn: reporting((argument) => move('redo', argument)),
    undoRow: reporting((row) => move('undo', row, true)),
    redoRow: reporting((row) => move('redo', row, true)),
    markReviewed: reporting((argument) => mark(targetIn(argument), true)),
    markNotReviewed: reporting((argument) => mark(targetIn(argument), false)),
    showTurnAnswer: reporting((argument) => showAnswer(kept.read(targetIn(argument).turn ?? ''))),
    clearTurns: reporting(clear),
  });
}
