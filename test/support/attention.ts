import type { EditorWindow } from './editor-window';
import { hooksOf } from './turns';
import { waitFor } from './wait';

/** A prompt takes the user's eyes to its terminal, and a key in the scene's `code.txt` brings them back. */
export async function lookAway(window: EditorWindow) {
  await window.openFile('code.txt');
  await window.press('End');
  await waitFor('the key to arrive', () =>
    window.evaluate((vscode) => vscode.window.activeTextEditor!.selection.active.character > 0),
  );
}

/** Notices keep their order, so once that of a new agent shows, every earlier one has. */
export async function noticesSoFar(window: EditorWindow) {
  const marker = await window.startAgent({ name: 'marker', cwd: 'marker' });
  await lookAway(window);
  await hooksOf(marker).dialog('marker');
  await window.notifications.waitFor('Run marker?');
  return (await window.notifications.messages()).filter((text) => !text.includes('Run marker?'));
}
