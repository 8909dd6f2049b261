import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import type { Outcome } from '../asks/ask';
import type { AskRecord } from '../asks/history';
import type { AskFlow } from '../window/ask-flow';
import type { InterviewOptions } from '../window/interview';
import type { Core } from '../window/window';
import { copyAsk } from './editor';
import { subjectLabel } from './labels';

const ICONS: Record<Outcome, string> = {
  submitted: 'check',
  typed: 'edit',
  held: 'watch',
  cancelled: 'circle-slash',
  failed: 'error',
};

function rowOf(record: AskRecord): vscode.QuickPickItem & { record: AskRecord } {
  const { ask, outcome, reason, session, at } = record;
  const facts = [subjectLabel(ask.excerpts), session?.agentName, new Date(at).toLocaleString(), reason];
  return {
    record,
    label: `$(${ICONS[outcome]}) ${inert(ask.question, 100) || '(code only)'}`,
    description: outcome,
    detail: inert(facts.filter(Boolean).join(' · ')),
  };
}

/** Shows how the latest asks ended, and lets the user send one again, send it elsewhere or copy it. */
export async function showRecentAsks(core: Core, flow: AskFlow): Promise<void> {
  const rows = core.asks.history.list().map(rowOf);
  const placeHolder =
    rows.length > 0 ? 'Choose an ask to send again or copy' : 'Nothing has been asked here yet';
  const picked = await vscode.window.showQuickPick(rows, {
    title: 'Recent Asks',
    placeHolder,
    matchOnDetail: true,
  });
  if (!picked) return;
  const { ask, session } = picked.record;
  const again = session ? flow.backTo(session.id) : {};
  /** A copy that is still held would arrive as well. */
  async function send(options: InterviewOptions): Promise<void> {
    const { outcome } = await flow.resend(ask, options);
    if (again.session && outcome !== 'cancelled' && outcome !== 'failed')
      core.asks.cancel(again.session, ask.id);
  }
  const actions = [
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
