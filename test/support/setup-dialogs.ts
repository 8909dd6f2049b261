import type { Report } from '../../bridge/common/setup/doctor';
import type { Editor } from './editor';
import type { EditorWindow } from './editor-window';
import { Terminal } from './terminal';
import { waitFor } from './wait';

/** The modal dialog's text, once it is open. */
export function dialogText({ page }: EditorWindow) {
  return page.locator('.monaco-dialog-box .dialog-message-container').innerText();
}

export function clickInDialog({ page }: EditorWindow, name: string) {
  return page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }).click();
}

/** Connects an agent as a user does. `tools` and `experimental` are the rows to pick, for an agent that has those choices. */
export async function connectInEditor(
  window: EditorWindow,
  id: string,
  tools?: 'Allow them' | 'Ask me each time',
  experimental?: 'Switch it on' | 'Leave it off',
) {
  const ending = window.executeCommand<string>('socraticShell.connect', id);
  if (tools) await window.quickInput.pick(tools);
  if (experimental) await window.quickInput.pick(experimental);
  await clickInDialog(window, 'Connect');
  return ending;
}

export async function disconnectInEditor(window: EditorWindow, id: string) {
  const ending = window.executeCommand<string>('socraticShell.disconnect', id);
  await clickInDialog(window, 'Disconnect');
  return ending;
}

/** Answers Start Session's two pickers, and gives the terminal that opens. */
export async function pickAgentAndFolder(window: EditorWindow, agentName: string, folder: string) {
  await window.quickInput.pick(agentName);
  await waitFor('the folder picker', async () => (await window.quickInput.title()) === `Start ${agentName}`);
  await window.quickInput.pick(folder);
  return terminalNamed(window, agentName);
}

/** The newest terminal of that name. */
export async function terminalNamed(window: EditorWindow, name: string) {
  const shellPid = await waitFor(`the terminal ${name}`, () =>
    window.evaluate(
      (vscode, wanted) => vscode.window.terminals.findLast((each) => each.name === wanted)?.processId,
      name,
    ),
  );
  window.editor.shellPids.add(shellPid);
  return new Terminal(window, name, shellPid);
}

/** Asks with "Start a new session…" as the target. Await `outcome` for how the ask ended. */
export async function askNewSession(
  window: EditorWindow,
  question: string,
  agentName: string,
  folder: string,
) {
  const outcome = window.executeCommand<string>('socraticShell.askChoosingSession', { question });
  await window.quickInput.pick('Start a new session');
  return { outcome, terminal: await pickAgentAndFolder(window, agentName, folder) };
}

/** `doctor --json` from outside the editor, with the editor's PATH. */
export async function runDoctor(editor: Editor): Promise<Report & { code: number }> {
  const { stdout, code = 0 } = await editor
    .runLauncher(['doctor', '--json'], { PATH: editor.profile.environment.PATH! })
    .catch((error) => error);
  return { ...JSON.parse(stdout), code };
}
