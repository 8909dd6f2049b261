/** The tours of the modes, menus and dialogs that each agent has of its own. */
import type { Studio } from '../studio';
import { PASTES } from '../texts';
import { ENTER, ESCAPE, SHIFT_TAB } from '../tours';

export const QUESTION = {
  question: 'Which one?',
  header: 'Choice',
  options: [
    { label: 'Red', description: 'The first' },
    { label: 'Blue', description: 'The second' },
  ],
};
export const [UP, DOWN, LEFT] = ['\x1b[A', '\x1b[B', '\x1b[D'];

/** Opens something with a command or a key, records it and leaves it. */
export async function visit(studio: Studio, scene: string, opener: string, leave = [ESCAPE]) {
  await (opener.startsWith('/') ? studio.command(opener) : studio.press([opener]));
  await studio.pty.settled();
  await studio.record(scene);
  await studio.press(leave);
  await studio.pty.settled();
}

export async function recordDialog(
  studio: Studio,
  scene: string,
  call: Parameters<Studio['prompt']>[1],
  until: RegExp,
) {
  await studio.prompt('Go', call, until);
  await studio.pty.settled();
  await studio.record(scene);
}

export async function dismiss(studio: Studio) {
  await studio.press([ESCAPE]);
  await studio.pty.settled();
}

export async function recordModes(studio: Studio, count: number, key = SHIFT_TAB) {
  for (let mode = 1; mode <= count; mode++) {
    await studio.press([key]);
    await studio.record(`mode: ${mode}`);
  }
}

/** The prompt at its end shows that a paste and Enter submit in normal mode. */
export async function recordVim(studio: Studio) {
  await studio.record('vim: insert');
  await studio.press([ESCAPE]);
  await studio.record('vim: normal');
  await studio.paste(PASTES['two lines']);
  await studio.record('paste in vim: two lines');
  await studio.press([ENTER]);
  await studio.pty.until(() => studio.model.mainRequests.at(-1)?.text.includes(PASTES['two lines'].trim()));
}
