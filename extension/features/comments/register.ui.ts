import * as vscode from 'vscode';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { realPathOf } from '../../../bridge/common/base/files';
import { inert, listOf } from '../../../bridge/common/base/text';
import { isDelivered, type Outcome, type Subject } from '../../asks/ask';
import { shortLocation } from '../../asks/compose';
import type { AskHistory, AskRecord } from '../../asks/history';
import type { Sessions } from '../../sessions/sessions';
import { askOptionsIn } from '../../ui/ask-commands';
import { excerptsOf, linesOf, rangesOf } from '../../ui/document-excerpts';
import { folderOf, originOf, sessionOfDocument } from '../../ui/document-origin';
import { registerCommands, reporting } from '../../ui/editor';
import type { AskFlow } from '../../window/ask-flow';
import { marksOf, relocate } from '../answers/anchor';
import { factsOf } from '../answers/register.ui';
import type { Threads } from '../answers/threads';
import { commentOfUser, rangeOf, spotAt, type Look, type Widgets } from '../answers/widgets.ui';
import type { CollectedView } from '../sources/collected-view.ui';
import { lacksText, subjectOfCollected, type Collected, type Comment } from '../sources/collection';
import { joinSubjects } from '../sources/files.ui';
import type { KeptTurns } from '../turns/kept-turns';
import { sessionsByFile } from '../turns/reviewing';
import { bySession, excerptOf, numbersIn, reviewPrompt } from './review-prompt';

type Draft = Collected & { readonly comment: Comment };
const isDraft = (item: Collected): item is Draft => item.comment !== undefined;

interface DraftComment extends vscode.Comment {
  readonly itemId: string;
}

function tellOfLeftOut(items: readonly Collected[]): void {
  const places = inert(
    listOf(
      items.map(({ excerpt }) => shortLocation(excerpt)),
      5,
    ),
  );
  void vscode.window.showWarningMessage(
    `Collect ${places} again. It is left out, since text with a secret is not saved.`,
  );
}

/** The draft with its lines as they are now. A file that has gone leaves them as they were. */
async function refreshed(draft: Draft): Promise<Draft> {
  const { spot } = draft.comment;
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(spot.uri));
    const anchor = relocate(spot.anchor, marksOf(document.getText()));
    const [excerpt = draft.excerpt] = excerptsOf(document, [rangeOf(anchor, document)]);
    return { ...draft, excerpt, comment: { ...draft.comment, spot: { ...spot, anchor } } };
  } catch {
    return { ...draft, excerpt: { ...draft.excerpt, onDisk: false } };
  }
}

export interface CommentsParts {
  readonly collected: CollectedView;
  readonly threads: Threads;
  readonly widgets: Widgets;
  readonly kept: KeptTurns;
  readonly sessions: Sessions;
  readonly history: AskHistory;
  readonly flow: AskFlow;
}

/** Comments on lines, which wait in the Collected list, and the sending of that list. */
export function registerComments(parts: CommentsParts): Disposable {
  const { collected, threads, widgets, kept, sessions, history, flow } = parts;
  const editing = new Set<string>();
  /** A second Send must not take these again. */
  const sending = new Set<string>();

  function lookOf({ id, comment, queuedIn }: Draft): Look {
    const isEdited = editing.has(id);
    const mode = isEdited ? vscode.CommentMode.Editing : vscode.CommentMode.Preview;
    const shown: DraftComment = { ...commentOfUser(comment.text), mode, contextValue: 'draft', itemId: id };
    return {
      ...{
        key: `draft ${id}`,
        spot: comment.spot,
        label: queuedIn === undefined ? 'Not sent yet' : 'Queued',
        contextValue: 'draft',
        canReply: false,
      },
      isCollapsed: false,
      version: `${String(isEdited)} ${comment.text}`,
      comments: () => [shown],
      onMove: (anchor) => void collected.changeComment(id, { spot: { ...comment.spot, anchor } }),
    };
  }

  async function addComment({ thread, text }: vscode.CommentReply): Promise<void> {
    if (text.trim() === '') return;
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const { from, to } = linesOf(
      rangesOf(document, [thread.range ?? new vscode.Range(0, 0, 0, 0)])[0] ?? new vscode.Range(0, 0, 0, 0),
    );
    const subject = {
      excerpts: excerptsOf(document, [rangeOf({ first: from - 1, last: to - 1 }, document)]),
      folder: folderOf(originOf(thread.uri)),
    };
    await collected.add([subject], {
      reveal: false,
      comment: { text, spot: spotAt(document, from - 1, to - 1) },
    });
    thread.dispose();
    // The keyboard was in that thread's box, and would be nowhere.
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  function setEditing(comment: unknown, isEdited: boolean): void {
    editing[isEdited ? 'add' : 'delete']((comment as DraftComment).itemId);
    widgets.redraw();
  }

  async function saveComment(comment: DraftComment): Promise<void> {
    const text = typeof comment.body === 'string' ? comment.body : comment.body.value;
    editing.delete(comment.itemId);
    if (text.trim() === '') await collected.remove([{ id: comment.itemId }]);
    else await collected.changeComment(comment.itemId, { text });
  }

  /** A comment on a turn's diff is for its session, and one on a file for the session that last changed that. */
  function sessionFinder(): (item: Collected) => string | undefined {
    const changers = sessionsByFile(kept.all().filter(({ session }) => sessions.get(session)));
    return ({ comment, excerpt }) =>
      comment &&
      (sessionOfDocument(vscode.Uri.parse(comment.spot.uri)) ??
        [...(changers.get(realPathOf(excerpt.source)) ?? [])][0]);
  }

  /**
   * Turns drafts into threads as their ask goes, since the agent can answer before that has an outcome. It goes by
   * the numbers, so that it also follows an ask that is sent again.
   */
  function followAsk({ ask, outcome, session: target }: AskRecord, isAboutToGo: boolean): void {
    const numbers = ask.origin === 'editor' ? numbersIn(ask.question) : [];
    const drafts = collected.items
      .filter(isDraft)
      .filter(({ comment }) => numbers.includes(comment.number ?? 0));
    const session = target && sessions.get(target.id);
    if (!isAboutToGo) collected.follow(ask, outcome, numbers);
    if (!isAboutToGo && !isDelivered(outcome)) {
      if (drafts.length > 0) threads.remove(drafts.map(({ id }) => id));
      return;
    }
    for (const number of numbers) {
      const draft = drafts.find(({ comment }) => comment.number === number);
      const known = threads.all().find((thread) => thread.number === number);
      const base =
        known ??
        (draft && {
          id: draft.id,
          spot: draft.comment.spot,
          number,
          exchanges: [{ askId: '', question: draft.comment.text }],
        });
      const [first, ...followUps] = base?.exchanges ?? [];
      if (base && first && session)
        threads.save({
          ...base,
          session: factsOf(session),
          exchanges: [{ ...first, askId: ask.id }, ...followUps],
        });
    }
  }

  async function send(
    items: readonly Collected[],
    sessionId: string | undefined,
    argument: unknown,
  ): Promise<Outcome> {
    const drafts = await Promise.all(items.filter(isDraft).map(refreshed));
    const others = items.filter((item) => !isDraft(item));
    const numbered = drafts.map((draft) => ({
      ...draft,
      number: draft.comment.number ?? threads.takeNumber(),
      text: draft.comment.text,
    }));
    for (const { id, number } of numbered) await collected.changeComment(id, { number });
    const subjects: Subject[] = [
      ...others.map(subjectOfCollected),
      ...numbered.map((each) => ({ excerpts: [excerptOf(each)], folder: each.folder })),
    ];
    const { outcome } = await flow.run(joinSubjects(subjects), {
      ...(others.length === 0 && { question: '' }),
      ...askOptionsIn(argument),
      ...(sessionId !== undefined && flow.backTo(sessionId)),
      appendix:
        numbered.length > 0 ? (session) => reviewPrompt(numbered, session?.isConnected ?? true) : undefined,
    });
    return outcome;
  }

  async function askAboutCollected(argument: unknown, evenQueued = false): Promise<Outcome> {
    const all = collected.items.filter(({ id }) => !sending.has(id));
    const items = all.filter((item) => !lacksText(item) && (evenQueued || item.queuedIn === undefined));
    const lacking = all.filter(lacksText);
    if (lacking.length > 0) tellOfLeftOut(lacking);
    if (items.length > 0) return sendAll(items, argument);
    if (all.length > lacking.length)
      void vscode.window
        .showInformationMessage('What you collected is already queued for an agent.', 'Ask Anyway')
        .then((chosen) => chosen && askAboutCollected(argument, true));
    else if (collected.items.length > all.length)
      void vscode.window.showInformationMessage('You are already asking about what you collected.');
    else if (all.length === 0)
      void vscode.window.showInformationMessage(
        'Nothing is collected. Select code and run Collect for Socratic Shell.',
      );
    return 'failed';
  }

  /** With comments for several sessions, each gets its own. It gives the last outcome, and stops at a cancel. */
  async function sendAll(items: readonly Collected[], argument: unknown): Promise<Outcome> {
    for (const { id } of items) sending.add(id);
    try {
      if (items.some(isDraft)) await flow.sessionsReturned();
      let outcome: Outcome = 'cancelled';
      for (const [session, group] of bySession(items, sessionFinder())) {
        outcome = await send(group, session, argument);
        if (outcome === 'cancelled') break;
      }
      return outcome;
    } finally {
      for (const { id } of items) sending.delete(id);
    }
  }

  widgets.addLooks(() => collected.items.filter(isDraft).map(lookOf));
  return new Disposables(
    history.onRecord((record) => followAsk(record, record.isAboutToGo)),
    collected.onChange(() => widgets.redraw()),
    registerCommands({
      askAboutCollected: (argument) => askAboutCollected(argument),
      sendComments: () => askAboutCollected(undefined),
      addComment: reporting((reply) => addComment(reply as vscode.CommentReply)),
      editComment: (comment) => setEditing(comment, true),
      cancelCommentEdit: (comment) => setEditing(comment, false),
      saveComment: reporting((comment) => saveComment(comment as DraftComment)),
      deleteComment: (comment) => collected.remove([{ id: (comment as DraftComment).itemId }]),
    }),
  );
}
