import { rmSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { messageOf } from '../../../bridge/common/base/errors';
import { writeAtomically } from '../../../bridge/common/base/files';
import { inert } from '../../../bridge/common/base/text';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { newStamp, whyTooLarge, type Ask } from '../../asks/ask';
import { secretsIn } from '../../asks/secret-asks';
import type { Router } from '../../routing/router';
import type { Session } from '../../sessions/session';
import { secretFiles } from '../../ui/secret-guard';
import { readChanges } from '../review/changes';
import { agentNamed, type AgentTools } from '../start/agent-tools';
import { startsFolder } from '../start/launch';
import { pickAgent } from '../start/pickers.ui';
import { prepareOpening, startAgent } from '../start/start-agent.ui';
import type { Turns } from '../turns/turns';
import { endAgent } from './end-agent';
import { Procedure, type Ending, type Newcomer } from './procedure';
import { narrate } from './progress.ui';
import type { Replacement } from './replacements';
import { tidyTerminal } from './tidy-terminal';
import { findTranscript } from './work';

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
}

/** The hand-over in a text editor. It is a private file, since an untitled one cannot be closed unasked. */
export class HandOverEditor {
  private readonly uri: vscode.Uri;
  private document?: vscode.TextDocument;

  constructor(dataFolder: string) {
    this.uri = vscode.Uri.file(path.join(startsFolder(dataFolder), newStamp(), 'Hand-over.md'));
  }

  /** The text as it stands when the user accepts it, saved or not. Closing the editor cancels. */
  async edit(draft: string, replacement: Replacement): Promise<string | undefined> {
    writeAtomically(this.uri.fsPath, draft);
    const { document } = await vscode.window.showTextDocument(this.uri, { preview: false });
    this.document = document;
    const watch = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.length > 0 && tabsOf(this.uri).length === 0) replacement.cancel();
    });
    const accepted = await replacement.unlessCancelled(replacement.handOverAccepted);
    watch.dispose();
    return accepted && document.getText();
  }

  /** Closes the editor and deletes the file. */
  async discard(): Promise<void> {
    if (this.document?.isDirty) await this.document.save();
    await vscode.window.tabGroups.close(tabsOf(this.uri), true);
    rmSync(path.dirname(this.uri.fsPath), { recursive: true, force: true });
  }

  /** After a failure, what the user wrote stays open for the next try. */
  async discardUnlessEdited(): Promise<void> {
    if ((this.document?.version ?? 1) === 1) await this.discard();
  }
}

async function chooseAgent(tools: AgentTools, old: Session, id?: string) {
  const agents = tools.catalog.current;
  // The user may have signed in since the last probe refused the agent.
  tools.prober.forget();
  if (id !== undefined) return agentNamed(agents, id);
  const where = old.seat.pane ? ', outside tmux' : '';
  const placeholder = `Which agent takes over${where}? The old one runs until the new one is ready.`;
  return pickAgent(tools, { title: `Replace the agent of “${inert(old.name)}”`, placeholder, agents });
}

async function mayInterrupt(old: Session, agent: AgentDefinition, isSure: boolean): Promise<boolean> {
  const detail = `It is ended as soon as ${inert(agent.name)} is ready, whether its turn is over or not.`;
  const message = `${inert(old.agentName)} ${isSure ? 'is' : 'may be'} in the middle of a turn. Replace it?`;
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, 'Replace')) !== undefined;
}

async function start(
  tools: AgentTools,
  agent: AgentDefinition,
  folder: string,
  ask: Ask,
  task: string,
): Promise<Newcomer> {
  const tooLarge = whyTooLarge([ask.excerpts[0]?.text], 'hand-over');
  if (tooLarge !== undefined) throw new Error(tooLarge);
  const request = await prepareOpening(tools, { agent, folder }, ask);
  if ('obstacle' in request) throw new Error(`${agent.name} cannot take the hand-over: ${request.obstacle}.`);
  const { session, notices, promptSeen } = await startAgent(tools, request);
  if (notices.length > 0) void vscode.window.showInformationMessage(inert(notices.join(' '), 600));
  const successor = await session;
  // The hand-over's own words would make a poor name.
  successor.inheritTask(task);
  return { session: successor, promptSeen };
}

/** Ends an agent that has had its chance to end by itself, or has no work of its own to lose. */
export async function endByForce({ sessions }: AgentTools, session: Session): Promise<void> {
  await sessions.refreshFamilies();
  const ended = await endAgent(openProcessTable, session.family, 'SIGKILL');
  await sessions.refresh();
  if (!ended)
    throw new Error(
      `${session.agentName} (PID ${session.process.root.pid}) could not be ended. Close its terminal.`,
    );
}

async function offerToEnd(tools: AgentTools, session: Session, message: string): Promise<void> {
  if (!(await vscode.window.showWarningMessage(message, `End ${inert(session.agentName)}`))) return;
  await endByForce(tools, session).catch((error: unknown) =>
    vscode.window.showErrorMessage(inert(messageOf(error))),
  );
}

/** The dialogs around one replacement. Throws a sentence for the user when it fails. */
export async function replaceAgent(
  { tools, router, turns }: { tools: AgentTools; router: Router<Session>; turns: Pick<Turns, 'soFar'> },
  replacement: Replacement,
  agentId?: string,
): Promise<Exclude<Ending, 'survived'>> {
  const { old } = replacement;
  const { sessions, history, log } = tools;
  const editor = new HandOverEditor(tools.context.dataFolder);
  const progress = narrate(replacement);
  let starting: Promise<Newcomer> | undefined;
  let ending: Ending | 'failed' = 'failed';
  try {
    ending = await new Procedure({ sessions, router, history }, replacement, {
      chooseAgent: () => chooseAgent(tools, old, agentId),
      probe: (agent) => tools.prober.probe(agent),
      readChanges,
      readTurns: (session) => turns.soFar(session),
      findTranscript: (session) => findTranscript(session, tools.context),
      editHandOver: (draft) => editor.edit(draft, replacement),
      mayInterrupt: (agent, isSure) => mayInterrupt(old, agent, isSure),
      holdsSecret: (ask) => secretsIn(ask, secretFiles()).length > 0,
      start: (agent, folder, ask) => (starting = start(tools, agent, folder, ask, old.task ?? old.name)),
      openTable: openProcessTable,
    }).run();
  } catch (error) {
    const untouched = replacement.stage === 'retiring' ? '' : ` ${old.agentName} is untouched.`;
    throw new Error(messageOf(error) + untouched, { cause: error });
  } finally {
    progress.dispose();
    log.info(`The replacement of ${String(old)} has ended: ${ending}.`);
    await (ending === 'replaced' || ending === 'survived' ? editor.discard() : editor.discardUnlessEdited());
  }

  const [oldName, newName] = [inert(old.agentName), inert(replacement.newAgentName)];
  if (ending === 'survived')
    void offerToEnd(tools, old, `${newName} has taken over, but ${oldName} did not exit when told to.`);
  else if (ending === 'replaced') {
    vscode.window.setStatusBarMessage(`${newName} has replaced ${oldName}.`, 8000);
    await tidyTerminal(old).catch((error: unknown) =>
      log.warn(`Its terminal was not tidied: ${messageOf(error)}`),
    );
  } else {
    const message = `${oldName} stays. ${newName} is running too, and will act on the hand-over.`;
    // A start that fails after the user has cancelled leaves nothing to tell of.
    starting?.then(({ session }) => offerToEnd(tools, session, message)).catch(() => undefined);
  }
  return ending === 'survived' ? 'replaced' : ending;
}
