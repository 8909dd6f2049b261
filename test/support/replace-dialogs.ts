import type { EditorWindow } from './editor-window';
import type { Terminal } from './terminal';
import { waitFor } from './wait';

/** Resolves when the replacement ends, so await it only after answering what it asks. */
export async function replaceAgent(terminal: Terminal, agent: string) {
  const { window } = terminal;
  const { id } = await window.editor.waitForSession(terminal);
  return window.executeCommand<string>('socraticShell.replaceAgent', { sessionId: id, agent });
}

/** The hand-over, once it is open for editing. */
export function handOverText(window: EditorWindow) {
  return waitFor('the hand-over', () =>
    window.evaluate((vscode) => {
      const document = vscode.window.activeTextEditor?.document;
      return document?.fileName.endsWith('Hand-over.md') ? document.getText() : undefined;
    }),
  );
}

export async function sendHandOver(window: EditorWindow) {
  await handOverText(window);
  await window.notifications.click('Edit the hand-over', /^\s*Start /);
}
