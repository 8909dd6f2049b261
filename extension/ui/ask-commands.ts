import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { Disposables, type Disposable } from '../../bridge/common/base/events';
import { headlineOf, inert } from '../../bridge/common/base/text';
import type { Ask, Outcome } from '../asks/ask';
import type { AskHistory, AskRecord } from '../asks/history';
import { OUTCOME_WORDS } from '../asks/wording';
import type { Router } from '../routing/router';
import type { Session } from '../sessions/session';
import type { AskFlow } from '../window/ask-flow';
import type { InterviewOptions } from '../window/interview';
import { openAnswer } from './answer-document';
import { copyAsk } from './ask-dialogs';
import { subjectInEditor } from './document-excerpts';
import { sessionOfDocument } from './document-origin';
import { followMarkdownFiles } from './document-previews';
import { registerCommands } from './editor';
import { subjectLabel } from './labels';

const askArgument = z.optional(
  z.nullable(z.object({ question: z.optional(z.string()), whenDone: z.optional(z.boolean()) })),
);

/** What a program or a key binding passed to a command. What a menu passes, such as a URI, sets nothing. */
export function askOptionsIn(argument: unknown): { question?: string; whenDone?: boolean } {
  const parsed = askArgument.safeParse(argument);
  if (parsed.success) return parsed.data ?? {};
  throw new Error('The argument must be { question?: string, whenDone?: boolean }, or be left out.');
}

const ICONS: Record<Outcome, string> = {
  submitted: 'check',
  typed: 'edit',
  held: 'watch',
  cancelled: 'circle-slash',
  failed: 'error',
};

function rowOf(
  record: AskRecord,
  all: readonly AskRecord[],
  flow: AskFlow,
): vscode.QuickPickItem & { record: AskRecord } {
  const { ask, outcome, reason, session, at, answer } = record;
  const subject = subjectLabel(
    ask.excerpts,
    all.flatMap((other) => other.ask.excerpts.slice(0, 1)),
  );
  const name = session && (flow.backTo(session.id).session ?? session).name;
  const facts = [subject, name, session?.agentName, new Date(at).toLocaleString(), reason];
  return {
    record,
    label: `$(${ICONS[outcome]}) ${inert(ask.question, 100) || '(code only)'}`,
    description:
      answer === undefined ? OUTCOME_WORDS[outcome] : `answered: ${inert(headlineOf(answer) ?? '', 100)}`,
    detail: inert(facts.filter(Boolean).join(' · ')),
  };
}

/** Shows how the latest asks ended, and lets the user send one again, send it elsewhere or copy it. */
async function showRecentAsks(history: AskHistory, flow: AskFlow): Promise<void> {
  const rows = history.list().map((record, _, all) => rowOf(record, all, flow));
  const placeHolder =
    rows.length > 0
      ? 'Choose an ask to read its answer, send it again or copy it'
      : 'Nothing has been asked here yet';
  const picked = await vscode.window.showQuickPick(rows, {
    title: 'Recent Asks',
    placeHolder,
    matchOnDetail: true,
  });
  if (!picked) return;
  const { ask, session, answer } = picked.record;
  const again = session ? flow.backTo(session.id) : {};
  /** A copy that is still queued would arrive as well. */
  async function send(options: InterviewOptions): Promise<void> {
    const { outcome } = await flow.resend(ask, options);
    if (outcome !== 'cancelled' && outcome !== 'failed') again.session?.outbox.cancel(ask.id);
  }
  const actions = [
    ...(answer === undefined
      ? []
      : [{ label: '$(open-preview) Open the Answer', run: () => openAnswer(ask.question, answer) }]),
    { label: '$(send) Send Again', run: () => send(again) },
    { label: '$(arrow-swap) Send Elsewhere…', run: () => send({ choose: true }) },
    {
      label: '$(edit) Edit and Send…',
      run: () => send({ ...again, question: undefined, draft: ask.question }),
    },
    { label: '$(copy) Copy', run: () => copyAsk(ask) },
  ];
  const action = await vscode.window.showQuickPick(actions, { title: inert(ask.question, 100) });
  await action?.run();
}

async function offerToContinue(ask: Ask, flow: AskFlow): Promise<void> {
  const message = `The window closed while you were writing a question. It is kept: “${inert(ask.question, 100)}”`;
  if (await vscode.window.showInformationMessage(message, 'Continue…'))
    await flow.resend(ask, { question: undefined, draft: ask.question });
}

export interface AskCommandParts {
  readonly flow: AskFlow;
  readonly history: AskHistory;
  readonly router: Router<Session>;
}

export function registerAskCommands({ flow, history, router }: AskCommandParts): Disposable {
  async function ask(argument: unknown, choose: boolean): Promise<Outcome> {
    const options = askOptionsIn(argument);
    const subject = subjectInEditor() ?? { excerpts: [] };
    const document = vscode.window.activeTextEditor?.document;
    const owner = choose ? undefined : document && sessionOfDocument(document.uri);
    return (
      await flow.run(subject, { ...options, ...(owner === undefined ? { choose } : flow.backTo(owner)) })
    ).outcome;
  }

  for (const draft of flow.recoverDrafts()) void offerToContinue(draft, flow);
  const commands = registerCommands({
    ask: (argument: unknown) => ask(argument, false),
    askChoosingSession: (argument: unknown) => ask(argument, true),
    showRecentAsks: () => showRecentAsks(history, flow),
    clearRecentAsks: () => flow.clearRecent(),
    forgetChoices: () => {
      const count = router.forgetAll();
      const choices = count === 1 ? '1 remembered choice' : `${count} remembered choices`;
      void vscode.window.showInformationMessage(`Forgot ${choices} in this workspace.`);
    },
  });
  return new Disposables(commands, followMarkdownFiles());
}
