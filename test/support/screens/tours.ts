/** Each tour leads one run of an agent through some scenes. These are the tours that all agents share. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Studio } from './studio';
import { DRAFTS, IMITATION, LONG_REPLY, NUMBERED_LIST, PASTES } from './texts';

export type Tours = Record<string, (studio: Studio) => Promise<void>>;

export const [ENTER, ESCAPE, BACKSPACE, CLEAR, SHIFT_TAB, PAGE_UP] = [
  '\r',
  '\x1b',
  '\x7f',
  '\x03',
  '\x1b[Z',
  '\x1b[5~',
];
export const control = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96);

export async function answeredTurn(studio: Studio, prompt = 'Hello', reply = 'A reply. The end') {
  const mark = `turn${studio.model.mainRequests.length}`;
  await studio.prompt(prompt, [{ text: `${reply} of ${mark}.` }], new RegExp(mark));
  await studio.pty.settled();
}

async function recordPaste(studio: Studio, name: keyof typeof PASTES) {
  await studio.paste(PASTES[name], /Pasted|[Pp]aste #|Why|word69/);
  await studio.record(`paste: ${name}`);
}

async function recordShellMode(studio: Studio) {
  await studio.press(['!']);
  await studio.record('shell mode');
  await studio.press([['gemini', 'qwen'].includes(studio.recipe.id) ? ESCAPE : BACKSPACE]);
}

/** One scene of each kind, for terminals in which an agent draws differently. */
async function essentials(studio: Studio) {
  await studio.record('at first');
  await recordPaste(studio, 'code');
  await studio.press([CLEAR]);
  await recordShellMode(studio);
  const release = studio.model.hang();
  await studio.prompt('Hello');
  await studio.record('waiting for the model');
  release({ shell: 'touch made' });
  await studio.press([], /touch made/);
  await studio.pty.settled();
  await studio.record('shell permission');
  await studio.press(studio.recipe.keys.deny);
  await studio.pty.settled();
  await studio.record('after a denial');
}

export const SHARED_TOURS: Tours = {
  async 'start-up'(studio) {
    await studio.spawn();
    const seen = new Set(['']);
    await studio.askAtOnce(PASTES.code, () => {
      const words = studio.pty.screen.replace(/\P{L}/gu, '');
      if (!seen.has(words)) studio.snap('starting');
      seen.add(words);
    });
  },

  async box(studio) {
    await studio.start();
    await studio.record('at first');
    for (const [name, text] of Object.entries(DRAFTS)) {
      await studio.paste(text);
      await studio.record(`draft: ${name}`);
      await studio.press([CLEAR]);
    }
    for (const name of Object.keys(PASTES) as (keyof typeof PASTES)[]) {
      await recordPaste(studio, name);
      if (name !== 'wrapped' && name !== 'code') {
        await studio.press(['n']);
        await studio.record(`key after paste: ${name}`);
      }
      await studio.press([CLEAR]);
    }
    for (const name of ['two lines', '8,000 bytes'] as const) {
      await studio.press(['n']);
      await studio.paste(PASTES[name]);
      await studio.record(`key before paste: ${name}`);
      await studio.press([CLEAR]);
    }
    for (const [scene, key] of [
      ['slash popup', '/'],
      ['mention popup', '@'],
    ]) {
      await studio.press([key]);
      await studio.record(scene);
      await studio.press([BACKSPACE]);
    }
    await recordShellMode(studio);
    await studio.record('after the hints have gone');
    await studio.press(['!']);
    await studio.paste(PASTES.long);
    await studio.record('shell mode with a paste');
  },

  async conversation(studio) {
    await studio.start();
    await answeredTurn(studio);
    await studio.record('after a turn');
    await answeredTurn(studio, NUMBERED_LIST, NUMBERED_LIST);
    await studio.record('after a numbered list');
    await answeredTurn(studio, 'Show me', IMITATION);
    await studio.record('after an imitation');
    await recordPaste(studio, 'two lines');
    await studio.press([CLEAR]);
    await answeredTurn(studio, 'Say more', LONG_REPLY);
    await studio.press([PAGE_UP]);
    await studio.record('scrolled up');
    const release = studio.model.hang();
    await studio.prompt('Again');
    await studio.press([PAGE_UP]);
    await studio.record('scrolled up while busy');
    release();
    await studio.pty.settled();
    await studio.command(['opencode', 'opencode-2', 'pi'].includes(studio.recipe.id) ? '/new' : '/clear');
    await studio.pty.settled();
    await studio.record('after clearing');
  },

  async busy(studio) {
    await studio.start();
    const release = studio.model.hang();
    await studio.prompt('Hello');
    await studio.record('waiting for the model');
    const stop = studio.model.trickle('Some more words #. ');
    release({ shell: 'touch made; sleep 8' });
    await studio.press([], studio.recipe.dialog);
    await studio.pty.settled();
    await studio.record('shell permission');
    await studio.press(studio.recipe.keys.approve);
    await studio.pty.until(() => existsSync(join(studio.folder, 'made')));
    await studio.record('running a tool');
    await studio.pty.until(() => studio.model.mainRequests.length === 2);
    await studio.press([]);
    await studio.record('streaming a paragraph');
    stop();
    await studio.pty.settled();
    studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Go on', [], /Another line/);
    await studio.record('streaming lines');
    await studio.paste(DRAFTS['one line']);
    await studio.record('streaming with a draft');
    await studio.press([studio.recipe.id === 'codex' ? '\t' : ENTER]);
    await studio.record('streaming with a queued message');
  },

  async endings(studio) {
    const { keys, dialog } = studio.recipe;
    await studio.start();
    studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Hello', [], /Another line/);
    // While text streams, Copilot CLI can miss one Esc of the two.
    await studio.press(studio.recipe.id === 'copilot' ? [CLEAR] : keys.interrupt);
    await studio.pty.settled();
    await studio.record('after an interrupt');
    if (studio.area.kind === 'draft') await studio.press([CLEAR]);
    await answeredTurn(studio);
    await studio.record('a turn after an interrupt');
    await studio.prompt('Run it', [{ shell: 'touch made' }], dialog);
    await studio.press(keys.deny);
    await studio.pty.settled();
    await studio.record('after a denial');
    // Claude Code asks again in other ways before it gives up.
    await studio.prompt('Fail', Array(10).fill({ httpError: 400 }), /refuses/);
    studio.model.forgetScript();
    await studio.pty.settled();
    await studio.record('after an error');
    await answeredTurn(studio);
    await studio.record('a turn after an error');
    studio.model.hang();
    await studio.prompt('Think');
    await studio.paste(DRAFTS['one line']);
    await studio.record('waiting with a draft');
    await studio.press([control('u')]);
    await studio.press(keys.interrupt);
    await studio.pty.settled();
    await studio.record('after an early interrupt');
  },

  async retrying(studio) {
    await studio.start();
    await studio.prompt('Hello', Array(50).fill({ httpError: 503 }));
    await studio.pty.until(() => studio.model.mainRequests.length > (studio.recipe.id === 'codex' ? 5 : 1));
    await studio.press([]);
    await studio.record('retrying');
  },

  async 'few-colours'(studio) {
    const sizes = [
      { columns: 80, rows: 30 },
      { columns: 45, rows: 12 },
      { columns: 200, rows: 30 },
    ];
    await studio.start({ sizes, namesColours: false, environment: { COLORTERM: '' } });
    await essentials(studio);
  },

  async 'as-in-tmux'(studio) {
    const sizes = [
      { columns: 80, rows: 20 },
      { columns: 80, rows: 12 },
    ];
    const environment = {
      TERM: 'tmux-256color',
      TERM_PROGRAM: 'tmux',
      TMUX: `${studio.home}/none,1,0`,
      COLORTERM: '',
    };
    await studio.start({ sizes, environment });
    await essentials(studio);
  },

  async 'no-colour'(studio) {
    await studio.start({ sizes: [{ columns: 80, rows: 24 }], environment: { NO_COLOR: '1' } });
    await essentials(studio);
  },
};
