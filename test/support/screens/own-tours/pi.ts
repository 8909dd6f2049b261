import type { Studio } from '../studio';
import { DRAFTS, PASTES } from '../texts';
import { answeredTurn, CLEAR, ESCAPE, SHIFT_TAB, type Tours } from '../tours';
import { dismiss, recordDialog, visit } from './steps';

const SETTINGS = '.pi/agent/settings.json';
/** Ctrl+Shift+F, as a terminal with the kitty keyboard protocol sends it. */
const FIND = '\x1b[102;6u';

/** A footer, widgets and an editor of the user's own, and a tool that asks for a typed answer. */
const OWN_LOOK = `import { CustomEditor } from '@earendil-works/pi-coding-agent';
export default (pi) => {
  pi.on('session_start', (_, { ui }) => {
    ui.setFooter(() => ({ render: () => ['main > tick 01'], invalidate() {} }));
    ui.setWidget('above', ['2 things to do']);
    ui.setWidget('below', ['and one more'], { placement: 'belowEditor' });
    ui.setEditorComponent((...parts) => new CustomEditor(...parts));
  });
  pi.on('tool_call', async ({ toolName }, { ui }) => void (toolName === 'read' && (await ui.input('Which one?'))));
};
`;

async function recordTurn(studio: Studio, look: string) {
  await studio.record(`at first: ${look}`);
  await studio.paste(PASTES.code);
  await studio.record(`paste with ${look}: code`);
  await studio.press([CLEAR]);
  const release = studio.model.hang();
  await studio.prompt('Hello');
  await studio.record(`waiting for the model: ${look}`);
  release({ shell: 'touch made' });
  await studio.press([], studio.recipe.dialog);
  await studio.record(`shell permission: ${look}`);
  await studio.press(studio.recipe.keys.approve, /has answered/);
  await studio.record(`after a turn: ${look}`);
}

export const pi: Tours = {
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    // Its rules lie right above those of whatever follows.
    await studio.command('!sleep 6', /Running/);
    await studio.record('running a tool: of the user');
    await studio.pty.until(() => !studio.pty.screen.includes('Running'));
    await studio.record('after a turn: and a command');
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'settings', '/settings');
    await visit(studio, 'settings: servers', '/mcp');
    await visit(studio, 'transcript', '/tree');
    await visit(studio, 'login', '/login');
    await studio.press([FIND, 'reply']);
    await studio.record('transcript search');
    await studio.press([ESCAPE]);
    await studio.command('/name a very long name for a session that is about the login page');
    await studio.record('long session name');
  },
  async modes(studio) {
    studio.edit('.pi/agent/models.json', (text) => text.replace('"id": "mock"', '$&, "reasoning": true'));
    await studio.start();
    // Each level of thinking has a colour for the rules, as shell mode has.
    await studio.paste(PASTES.long);
    for (let level = 1; level <= 5; level++) {
      await studio.press([SHIFT_TAB]);
      await studio.record(`paste at level ${level}: long`);
    }
    await studio.press([CLEAR, '!']);
    await studio.paste(`${PASTES.code}\n\n\n\nMore`);
    await studio.record('shell mode with a paste');
  },
  async trust(studio) {
    studio.configure('project/.pi/settings.json', {});
    await studio.start({ until: /Do not trust/ });
    await studio.record('trust');
  },
  async scrollback(studio) {
    studio.configure(SETTINGS, { tuiMode: 'regular', quietStartup: true, editorPaddingX: 2, outputPad: 0 });
    await studio.start();
    await recordTurn(studio, 'no full screen');
    await visit(studio, 'settings', '/settings');
    await studio.prompt('Fail', [{ httpError: 400 }], /refuses/);
    await studio.record('after an error');
  },
  async extensions(studio) {
    studio.edit('.pi/agent/extensions/look.js', () => OWN_LOOK);
    await studio.start({ until: /tick 01/ });
    await recordTurn(studio, 'its own look');
    await studio.paste(DRAFTS['two lines']);
    await studio.record('draft: two lines');
    await studio.press([CLEAR]);
    await recordDialog(studio, 'question', [{ tool: 'read', input: { path: 'a.ts' } }], /Which one/);
    await dismiss(studio);
    await studio.command('!true');
    await visit(studio, 'model picker', '/model');
  },
  async 'rate-limit'(studio) {
    studio.configure(SETTINGS, { retry: { maxRetries: 1, baseDelayMs: 8000 } });
    await studio.start();
    await studio.prompt('Hello', Array(2).fill({ httpError: 429 }), /Retrying/);
    await studio.record('retrying: a rate limit');
    await studio.press([], /Retry failed/);
    await studio.record('after an error: a rate limit');
    await studio.prompt('Again', [{ httpError: 429 }], /Retrying/);
    await studio.press([ESCAPE]);
    await studio.record('after an interrupt: of a retry');
  },
};
