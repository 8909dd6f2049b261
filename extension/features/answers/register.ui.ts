import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { unlessFailing } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { every } from '../../../bridge/common/base/time';
import { replyToComment } from '../../../bridge/common/protocol/editor-messages';
import { newStamp, type Ask, type Outcome } from '../../asks/ask';
import type { AskHistory } from '../../asks/history';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import {
  answerMarkdown,
  onAnswerOpened,
  openAnswer,
  registerAnswerDocuments,
} from '../../ui/answer-document';
import { excerptsOf } from '../../ui/document-excerpts';
import { folderOf, originOf, TURN_SCHEME } from '../../ui/document-origin';
import { onSettingChange, registerCommands, reporting, setting } from '../../ui/editor';
import type { AskFlow } from '../../window/ask-flow';
import type { Connections } from '../../window/connections';
import type { Reply, Turns } from '../turns/turns';
import { anchorAt, anchorOfText, marksOf, relocate } from './anchor';
import { askBehind } from './matching';
import { AnswerReading } from './reading';
import type { Exchange, Spot, Thread, Threads } from './threads';
import { commentOfUser, type Look, type Widgets } from './widgets.ui';

const SPOTS_KEPT = 100;
/** No event tells of a thread that the user opens. */
const SIGHT_REVIEW_MS = 1000;

type Body = vscode.Comment['body'];

interface AnswerComment extends vscode.Comment {
  readonly open: () => Promise<void>;
}

export const factsOf = ({ id, name, agentName, folder }: Session): Thread['session'] => ({
  id,
  name,
  agentName,
  folder,
});

/** The lines that an ask is about, as they are now. One about no file's text has none. */
function spotOf({ excerpts }: Ask): Spot | undefined {
  const excerpt = excerpts.find(
    ({ lines, source }) => lines && (path.isAbsolute(source) || source.startsWith('Untitled')),
  );
  if (!excerpt?.lines) return undefined;
  const { source, lines, text = '' } = excerpt;
  const active = vscode.window.activeTextEditor?.document;
  const isInDiff = active?.uri.scheme === TURN_SCHEME && active.uri.fsPath === source;
  const own = path.isAbsolute(source)
    ? vscode.Uri.file(source)
    : vscode.Uri.from({ scheme: 'untitled', path: source });
  const uri = (isInDiff && !excerpt.onDisk ? active.uri : own).toString();
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
  const whole = open?.getText() ?? unlessFailing(() => readFileSync(source, 'utf8'));
  const asked = anchorOfText(text, lines.from - 1);
  if (whole === undefined) return { uri, anchor: asked };
  const marks = marksOf(whole);
  const isInPlace = whole
    .split('\n')
    .slice(lines.from - 1, lines.to)
    .join('\n')
    .includes(text.trim());
  return { uri, anchor: isInPlace ? anchorAt(marks, lines.from - 1, lines.to - 1) : relocate(asked, marks) };
}

function commentsOf(
  { session }: Thread,
  { question, answer, answeredAt }: Exchange,
  body: Body | undefined,
): vscode.Comment[] {
  const author = { name: inert(session.agentName) };
  const mode = vscode.CommentMode.Preview;
  const asked = commentOfUser(question, (answer ?? answeredAt) === undefined ? 'no answer yet' : undefined);
  const parts = question.trim() === '' ? [] : [asked];
  if (answer === undefined)
    return answeredAt === undefined
      ? parts
      : [...parts, { author, mode, body: `Answered at comment ${answeredAt}.` }];
  const open = () => openAnswer(question, answer);
  const answered: AnswerComment = { author, mode, body: body ?? '…', contextValue: 'answer', open };
  return [...parts, answered];
}

export interface AnswersParts {
  readonly threads: Threads;
  readonly widgets: Widgets;
  readonly turns: Pick<Turns, 'onReply'>;
  readonly history: AskHistory;
  readonly flow: AskFlow;
  readonly sessions: Sessions;
  readonly connections: Connections;
}

/** Brings each ask's answer back to the lines that were asked about, and takes follow-ups from there. */
export function registerAnswers(parts: AnswersParts): Disposable {
  const { threads, widgets, turns, history, flow, sessions, connections } = parts;
  const display = (): string => setting('answers', 'expanded');
  /** Taken as an ask goes, since the agent may rewrite the lines before it answers. */
  const spots = new Map<string, Spot | undefined>();
  /** An ask that starts a session is recorded only once that session is there, which may have answered by then. */
  let unmatched: Reply | undefined;

  /** An answer is made safe when it is first shown, and has no body until then. */
  const bodies = new WeakMap<Exchange, Body | undefined>();

  function bodyOf({ session: { folder } }: Thread, exchange: Exchange): Body | undefined {
    const { answer } = exchange;
    if (answer === undefined || bodies.has(exchange)) return bodies.get(exchange);
    bodies.set(exchange, undefined);
    void answerMarkdown({ markdown: answer, folder })
      .then(
        (markdown): Body => new vscode.MarkdownString(markdown),
        () => answer,
      )
      .then((body) => {
        bodies.set(exchange, body);
        widgets.redraw();
      });
    return undefined;
  }

  function takeReply(reply: Reply): void {
    const { session, prompts, text: answer } = reply;
    const asks = prompts.flatMap((prompt) => askBehind(prompt, session.id, () => history.list())?.ask ?? []);
    if (asks.length === 0) unmatched = reply;
    for (const ask of asks) {
      history.answer(ask.id, answer);
      if (threads.answerAsk(ask.id, answer) || display() === 'off') continue;
      const spot = spots.has(ask.id) ? spots.get(ask.id) : spotOf(ask);
      const exchanges = [{ askId: ask.id, question: ask.question, answer }];
      if (spot) threads.save({ id: newStamp(), spot, session: factsOf(session), exchanges });
    }
  }

  function lookOf(thread: Thread): Look {
    const { id, spot, session, number, exchanges } = thread;
    return {
      key: id,
      spot,
      label: inert(
        `${number === undefined ? 'Ask' : `Comment ${number}`} to “${(sessions.get(session.id) ?? session).name}”`,
      ),
      contextValue: 'answer',
      canReply: true,
      isCollapsed: display() === 'collapsed',
      version: exchanges
        .map((each) => [each.askId, each.answer?.length, each.answeredAt, bodies.get(each) !== undefined])
        .join(),
      comments: () => exchanges.flatMap((exchange) => commentsOf(thread, exchange, bodyOf(thread, exchange))),
      onMove: (anchor) => change(id, (now) => ({ ...now, spot: { ...spot, anchor } })),
    };
  }

  function change(id: string, update: (thread: Thread) => Thread): void {
    const thread = threads.get(id);
    if (thread) threads.save(update(thread));
  }

  async function followUp({ thread: widget, text: question }: vscode.CommentReply): Promise<Outcome> {
    const thread = threads.get(widgets.keyOf(widget) ?? '');
    if (!thread || question.trim() === '') return 'cancelled';
    const document = await vscode.workspace.openTextDocument(widget.uri);
    const range = widgets.rangeOf(widget);
    const subject = {
      excerpts: range ? excerptsOf(document, [range]) : [],
      folder: folderOf(originOf(widget.uri)),
    };
    const askId = newStamp();
    change(thread.id, (now) => ({ ...now, exchanges: [...now.exchanges, { askId, question }] }));
    await flow.sessionsReturned();
    const { outcome, session } = await flow.run(subject, {
      question,
      askId,
      ...flow.backTo(thread.session.id),
    });
    // Recent Asks has the question of one that did not go.
    if (outcome === 'cancelled' || outcome === 'failed')
      change(thread.id, (now) => ({
        ...now,
        exchanges: now.exchanges.filter((each) => each.askId !== askId),
      }));
    else if (session) change(thread.id, (now) => ({ ...now, session: factsOf(session) }));
    return outcome;
  }

  async function showSession(widget: unknown): Promise<void> {
    const id = threads.get(widgets.keyOf(widget) ?? '')?.session.id ?? '';
    if (!sessions.get(id)) throw new Error('That session has ended. A follow-up can go to another.');
    await vscode.commands.executeCommand('socraticShell.focusSession', id);
  }

  function isShowing({ id }: Session, answer: string): boolean {
    const holds = ({ session, exchanges }: Thread): boolean =>
      session.id === id && exchanges.some((exchange) => exchange.answer === answer);
    return (
      vscode.window.state.focused &&
      threads.all().some((thread) => holds(thread) && widgets.isInSight(thread.id))
    );
  }

  let names = '';
  function followNames(): void {
    const before = names;
    names = JSON.stringify(sessions.all().map(({ name }) => name));
    if (names !== before) widgets.redraw();
  }

  widgets.addLooks(() => (display() === 'off' ? [] : threads.all().map(lookOf)));
  const reading = new AnswerReading({ sessions, turns, isShowing });
  return new Disposables(
    reading,
    every(SIGHT_REVIEW_MS, () => reading.review()),
    onAnswerOpened((answer) => reading.noteOpened(answer)),
    sessions.onChange(followNames),
    threads.onChange(() => {
      widgets.redraw();
      reading.review();
    }),
    onSettingChange('answers', () => widgets.redraw()),
    turns.onReply(takeReply),
    sessions.onResume(({ formerId, session }) => {
      for (const thread of threads.all())
        if (thread.session.id === formerId) threads.save({ ...thread, session: factsOf(session) });
    }),
    history.onRecord(({ ask, session }) => {
      if (session && !spots.has(ask.id) && display() !== 'off') spots.set(ask.id, spotOf(ask));
      for (const id of [...spots.keys()].slice(0, -SPOTS_KEPT)) spots.delete(id);
      const reply = unmatched;
      unmatched = undefined;
      if (reply?.session.id === session?.id && reply) takeReply(reply);
    }),
    connections.onBridge((bridge) =>
      bridge.peer.onRequest(replyToComment, ({ comment, text }) => {
        threads.answerComment(sessions.ofBridge(bridge).id, comment, text);
        return {};
      }),
    ),
    registerAnswerDocuments(),
    registerCommands({
      followUp: reporting((reply) => followUp(reply as vscode.CommentReply)),
      openAnswer: reporting((comment) => (comment as AnswerComment).open()),
      showThreadSession: reporting(showSession),
      dismissThread: (thread) => threads.remove([widgets.keyOf(thread) ?? '']),
      dismissAllThreads: () => threads.remove(threads.all().map(({ id }) => id)),
    }),
  );
}
