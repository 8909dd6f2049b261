import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/inert-text';
import { createAsk, type Subject } from '../../asks/ask';
import { secretsIn } from '../../asks/secret-asks';
import type { AskFlow, AskOptions, FlowResult } from '../../ui/ask-flow';
import { secretFiles } from '../../ui/secret-guard';
import type { Core } from '../../window/core';

/**
 * Runs an ask whose pipe has ended long after the user's Enter. They may be typing elsewhere by now, and their
 * keys must not go to an agent, a picker or a dialog. So nothing takes the keyboard until they click.
 */
export async function runLate(
  core: Core,
  flow: AskFlow,
  subject: Subject,
  options: AskOptions,
): Promise<FlowResult> {
  const ask = createAsk(subject, options.question ?? '', options.origin);
  await core.sessions.refresh();
  const target = options.session ?? core.router.preview(subject.folder).session;
  const needsUser = !target || secretsIn(ask, secretFiles()).length > 0;
  if (needsUser && core.sessions.all().length > 0) {
    const go = await vscode.window.showWarningMessage(
      'An ask from a shell is ready, and needs you.',
      'Continue…',
    );
    return go ? flow.run(subject, options) : flow.decline(ask);
  }
  const result = await flow.run(subject, { ...options, session: target, keepFocus: true });
  const { outcome, session } = result;
  if (outcome === 'typed' && session) {
    void vscode.window
      .showInformationMessage(
        `An ask from a shell is in the box of ${inert(session.agentName)}.`,
        'Show Terminal',
      )
      .then((chosen) => chosen && session.seat.focus());
  }
  return result;
}
