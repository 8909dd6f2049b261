/** What users do every day around an ask. Each case leaves the agent at rest with an empty box. */
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { STILL_AFTER_MS } from '../../../../extension/status/screen-motion';
import { assertIncludes } from '../../assertions';
import { eventually, waitFor } from '../../wait';
import { KEY_GAP_MS } from '../recipes';
import { control, ESCAPE, type Cover, type Habits } from './habits';
import { tapWrites, type Intrusion } from './keystrokes';
import { inSplitOf, scrollUp } from './layout';
import { PATIENCE_MS, type Asked, type User } from './user';

export interface Case {
  /** It exists only for the agents that have this. */
  needs?: keyof Habits | ((user: User) => unknown);
  /** It starts the agent itself. The others share a run. */
  launches?: boolean;
  run(user: User): Promise<unknown>;
}

const OWN_WORDS = 'zebra crossing';
const NUMBERED_LIST = '\n1. Yes\n2. No, and say why\n3. Maybe';
/** A decomposed accent, which no paste keeps. */
const EXACT_CODE = 'name="cafe\u0301"';
const HOOK_DEADLINE_MS = 1000;
const clearBox = ({ habits }: User) => [habits.clearBox ?? control('c')];
/** The agent is not ready yet, so the ask may be queued for a moment and may not wait for a channel. */
const EARLY = { outcomes: ['submitted', 'held'], mayBeTyped: true } satisfies Parameters<
  User['askAndHear']
>[0];

function assertOwnWordsStayed(user: User) {
  for (const { text } of user.model.requests)
    assert.ok(!text.includes(OWN_WORDS), "The user's keys were sent.");
}

/** The turn of an ask that is queued until `free` has run. */
function releasedBy(user: User, asked: Asked, free: () => unknown, mayBeTyped = false) {
  return user.turn(
    async () => {
      await free();
      return asked;
    },
    { mayBeTyped },
  );
}

/** A channel does not use the box. Without one, the ask waits until the user has put the box right. */
async function askBeside(user: User, inBox: RegExp, putRight: string[], passes = user.hasChannel) {
  if (passes) {
    await user.askAndHear();
    await user.shows(inBox);
    await user.does(putRight);
  } else {
    const asked = await user.queue();
    await user.shows(inBox);
    await releasedBy(user, asked, () => user.does(putRight), true);
  }
  await user.showsNo(inBox);
}

const covered = (needs: 'resumePicker' | 'transcript' | 'historySearch'): Case => ({
  needs,
  launches: true,
  async run(user) {
    const { launch, open, shows, close = [ESCAPE] } = user.habits[needs] as Cover;
    await (launch ? user.launch(launch) : user.keepOrLaunch());
    if (user.asks.length === 0) await user.askAndHear();
    await user.does(open);
    await user.shows(shows);
    await user.agent.settled();
    const asked = await user.queue();
    await user.shows(shows);
    await releasedBy(user, asked, () => user.does(close));
  },
});

/** The keys reach the terminal with the paste, too late for any look at the screen. */
const intruded = (intrusion: Intrusion): Case => ({
  async run(user) {
    const keys = (intrusion.before ?? intrusion.after)!;
    const { shellMode } = user.habits;
    const inBox = keys === '!' ? shellMode.shows : new RegExp(keys);
    if (user.hasChannel && keys === '!' && user.habits.channelNeedsBox) {
      // Whichever comes first, the ask goes by the time that the user has left shell mode.
      await user.turn(async () => {
        const made = await user.ask({ ...EARLY, keys });
        await user.shows(inBox);
        await user.does(shellMode.leave);
        return made;
      }, EARLY);
    } else if (user.hasChannel) {
      await user.askAndHear({ keys });
      await user.shows(inBox);
      await user.does(keys === '!' ? shellMode.leave : clearBox(user));
    } else {
      const endTap = await tapWrites(user.agent.terminal, intrusion);
      const asked = await user.ask({ outcomes: ['typed'] });
      await user.isTold(/Not sent yet/);
      assert.equal((await endTap()).length, 1, 'Enter was pressed.');
      await user.does(clearBox(user));
      await user.agent.settled();
      if (inBox.test(await user.agent.terminal.screen())) await user.does(shellMode.leave);
      await eventually(async () => assert.doesNotMatch(await user.view.text(), /Not sent yet/), PATIENCE_MS);
      assert.ok(!user.requestWith(asked));
      asked.way = 'left to the user';
    }
    await user.showsNo(inBox);
    assertOwnWordsStayed(user);
  },
});

async function interrupt(user: User) {
  const [first, ...more] = user.recipe.keys.interrupt;
  await user.does([first]);
  // A busy agent would read both keys at once, and take them for one.
  if (user.habits.asksForSecondEscape) await user.shows(user.habits.asksForSecondEscape);
  else if (more.length > 0) await delay(KEY_GAP_MS);
  await user.does(more);
}

/** A turn with a dialog, which shows each state, and an ask that waits behind it. */
async function queueBehindDialog(user: User) {
  const hasRun = await user.reachDialog();
  const asked = await user.queue();
  await user.shows(user.recipe.dialog);
  await user.sees('waiting');
  assert.ok(!hasRun(), 'The dialog was answered.');
  const finish = user.model.hang();
  await user.does(user.recipe.keys.approve);
  await waitFor('the command to run', hasRun, PATIENCE_MS);
  await user.sees('working');
  await releasedBy(user, asked, finish);
}

async function queueBehindTurn(user: User) {
  const finish = await user.beginTurn();
  await releasedBy(user, await user.queue(), finish);
}

const inSeat = (seat: 'tmux' | 'plain shell'): Case => ({
  launches: true,
  async run(user) {
    await user.launch({ seat });
    await queueBehindTurn(user);
  },
});

const BEFORE_THE_RELOAD: Record<string, Case> = {
  'its hook review': {
    needs: ({ isConnected, recipe }) => isConnected && recipe.hookTrust,
    launches: true,
    async run(user) {
      await user.spawn();
      await user.agent.until(user.recipe.hookTrust!.dialog);
      await user.sees('waiting');
      await releasedBy(user, await user.queue(), () => user.trustHooks());
    },
  },
  'the first ask, at once': {
    launches: true,
    async run(user) {
      await user.getHooksTrusted();
      await user.spawn();
      await eventually(() => user.session());
      const { text } = await user.turn(async () => {
        const asked = await user.ask(EARLY);
        await user.agent.requestWith(asked.question);
        return asked;
      }, EARLY);
      assertIncludes(text, 'code.sh:1-2');
      if (user.isConnected) await user.untilConnected();
    },
  },
  'during a turn': { run: queueBehindTurn },
  'during a dialog': {
    async run(user) {
      await queueBehindDialog(user);
      const { id } = await user.session();
      const lags = (await user.window.log()).matchAll(new RegExp(`${id} .* (\\d+) ms after a hook`, 'g'));
      for (const [line, lag] of lags) assert.ok(Number(lag) <= HOOK_DEADLINE_MS, line);
    },
  },
  'during a long silence of the model': {
    async run(user) {
      const finish = await user.beginTurn();
      const [asked, since, seen] = [await user.queue(), Date.now(), new Set()];
      await waitFor('a still screen to count as quiet', async () => {
        seen.add((await user.session()).status);
        return Date.now() - since > STILL_AFTER_MS;
      });
      assert.deepEqual([...seen], ['working']);
      assert.ok(!user.requestWith(asked));
      await releasedBy(user, asked, finish);
    },
  },
  'after a denial': {
    async run(user) {
      const hasRun = await user.reachDialog();
      await user.agent.settled();
      await user.does(user.recipe.keys.deny);
      await user.sees('idle');
      await user.askAndHear();
      assert.ok(!hasRun());
    },
  },
  'after an API error': {
    async run(user) {
      const finish = await user.beginTurn();
      // Claude Code asks again in other ways before it gives up.
      user.model.script(...Array.from({ length: 10 }, () => ({ httpError: 400 })));
      finish({ httpError: 400 });
      await user.shows(/mock model refuses/);
      await user.sees(user.habits.afterError);
      user.model.forgetScript();
      await user.askAndHear();
    },
  },
  'an interrupt pauses the queue, but not a new ask': {
    async run(user) {
      // Gemini CLI takes the same line again and again for a loop, and asks what to do.
      user.model.trickle('One more line, number #.\n\n');
      await user.arrival(await user.ask());
      await user.shows(/One more line/);
      const paused = await user.ask({ outcomes: ['held'] });
      await interrupt(user);
      await user.sees('idle');
      if (user.habits.putsPromptBack) await user.does(clearBox(user));
      await user.isTold(/Paused/);
      await user.agent.settled();
      const finish = user.model.hang();
      // Claude Code takes nothing from a mod until the user has sent something.
      await user.arrival(await user.ask(), { mayBeTyped: user.recipe.id === 'claude' });
      assert.ok(!user.requestWith(paused), 'The queue did not pause.');
      await releasedBy(user, paused, finish);
    },
  },
  'after a numbered list': {
    async run(user) {
      await user.askAndHear({ words: NUMBERED_LIST, reply: `${NUMBERED_LIST}\n4. ` });
      await user.askAndHear();
    },
  },
  'after the answer was scrolled': {
    async run(user) {
      const rows = Array.from({ length: 60 }, (_, row) => `Row ${row}.\n\n`);
      await user.askAndHear({ reply: rows.join('') });
      await user.shows(/Row 59\./);
      await scrollUp(user.agent.terminal, /Row 59\./);
      await user.askAndHear({ isScrolled: true });
      await user.window.executeCommand('workbench.action.terminal.scrollToBottom');
      // An agent's own scroller stays where it is, and would hide the answers of the cases that follow.
      user.isReusable = /Answer \d+\./.test(await user.agent.terminal.screen());
    },
  },
  'after a resize of the panel and the side bar': {
    async run(user) {
      const { window, runs } = user;
      await user.agent.terminal.focus();
      const { columns } = runs;
      await window.executeCommand('workbench.action.terminal.resizePaneDown');
      await window.executeCommand('workbench.action.closeSidebar');
      try {
        await waitFor('a new width', () => runs.columns !== columns);
        await user.askAndHear();
      } finally {
        await window.executeCommand('workbench.action.terminal.resizePaneUp');
        await user.view.show();
      }
      await waitFor('the old width', () => runs.columns === columns);
      await user.askAndHear();
    },
  },
  'in a split of 45 columns, with a long name': {
    async run(user) {
      if (user.habits.renameCommand) await user.does(user.habits.renameCommand);
      await inSplitOf(45, user.runs, () => user.askAndHear());
    },
  },
  'code that no paste keeps': {
    needs: ({ isConnected }) => isConnected,
    run: async (user) => assertIncludes((await user.askAndHear({ code: EXACT_CODE })).text, EXACT_CODE),
  },
  'its resume picker': covered('resumePicker'),
  'its history search': covered('historySearch'),
  'a draft in the box': {
    async run(user) {
      await user.does([OWN_WORDS]);
      await user.shows(new RegExp(OWN_WORDS));
      await askBeside(user, new RegExp(OWN_WORDS), clearBox(user));
      assertOwnWordsStayed(user);
    },
  },
  'the box in ! mode': {
    async run(user) {
      const { shows, leave } = user.habits.shellMode;
      await user.does(['!']);
      await user.shows(shows);
      await askBeside(user, shows, leave, user.hasChannel && !user.habits.channelNeedsBox);
    },
  },
  'a ! typed as the ask goes': intruded({ before: '!' }),
  'a word typed just before the ask': intruded({ before: OWN_WORDS }),
  'a word typed just after the ask': { ...intruded({ after: OWN_WORDS }), needs: (user) => !user.hasChannel },
  'after /clear': {
    async run(user) {
      await user.askAndHear();
      const earlier = user.asks.at(-1)!.question;
      await user.does(user.habits.clearCommand);
      await user.showsNo(new RegExp(earlier.split(':')[0]));
      await user.agent.settled();
      await user.sees('idle');
      const { userMessages } = await user.askAndHear({ mayBeTyped: user.recipe.id === 'copilot' });
      assert.ok(!userMessages.join().includes(earlier));
    },
  },
};

const THE_RELOAD: Record<string, Case> = {
  'after a reload': {
    async run(user) {
      // One reload serves all the agents that are running.
      if (user.lastHost === user.window.extensionHostPid) await user.window.reload();
      await eventually(() => user.session());
      await user.askAndHear(EARLY);
      await queueBehindTurn(user);
    },
  },
};

const AFTER_THE_RELOAD: Record<string, Case> = {
  'beside a dev server': {
    async run(user) {
      const { window, habits } = user;
      const hasRun = await user.reachDialog((touch) => habits.serve(`${touch}; sleep 600`));
      user.isReusable = false;
      await user.agent.settled();
      await user.does(user.recipe.keys.approve);
      await waitFor('the server to start', hasRun, PATIENCE_MS);
      await user.sees('idle');
      await queueBehindTurn(user);

      await window.configure('socraticShell.notifications.longTurnSeconds', 0);
      try {
        const finish = await user.beginTurn();
        await window.notifications.clear();
        // A user who looks at the terminal is not told.
        await window.openFile(user.pathOf('code.sh'));
        await window.press('ArrowRight');
        finish();
        await window.notifications.waitFor(/has finished|All agents are done/);
      } finally {
        await window.configure('socraticShell.notifications.longTurnSeconds', undefined);
      }
    },
  },
  'the first ask, after the hints have gone': {
    launches: true,
    async run(user) {
      await user.launch();
      const { openingHint } = user.habits;
      if (openingHint) await eventually(() => user.showsNo(openingHint));
      await user.askAndHear();
    },
  },
  'after a resume': {
    async run(user) {
      await user.askAndHear();
      const earlier = user.asks.at(-1)!.question;
      await user.agent.settled();
      await user.launch({ args: user.habits.resumeArgs });
      assertIncludes((await user.askAndHear()).text, earlier);
      user.isReusable = true;
    },
  },
  'its transcript view': covered('transcript'),
  'back from its agents view': {
    needs: 'agentsView',
    async run(user) {
      const { open, shows, close } = user.habits.agentsView!;
      await user.askAndHear();
      user.isReusable = false;
      await user.does(open);
      await user.shows(shows);
      await user.agent.settled();
      await user.does(close!);
      await user.showsNo(shows);
      await user.agent.ready();
      await user.sees('idle');
      // The conversation now runs in another process.
      user.isChannelLost = true;
      await queueBehindDialog(user);
    },
  },
  "in vim's normal mode": {
    needs: 'vim',
    launches: true,
    async run(user) {
      const { vim } = user.habits;
      if (typeof vim === 'string') {
        await user.keepOrLaunch();
        user.isReusable = false;
        await user.does(vim);
        await user.shows(/INSERT|NORMAL|Vim/);
        await user.agent.settled();
      } else await user.launch(vim);
      await user.does([ESCAPE]);
      await user.showsNo(/INSERT(?! mode)/);
      await user.agent.settled();
      await queueBehindTurn(user);
    },
  },
  'a grey suggestion in the box': {
    needs: 'suggestions',
    launches: true,
    async run(user) {
      await user.launch(user.habits.suggestions);
      await user.askAndHear();
      // Only the user's own prompt is followed by a suggestion, and one that comes before the turn's end is dropped.
      user.model.script({ text: 'Done.' });
      const suggest = user.model.hang();
      await user.does('What next?');
      await user.shows(/Done\./);
      await user.agent.settled();
      suggest({ text: 'run the tests' });
      await user.shows(/[❯>].run the tests/);
      await user.sees('idle');
      await user.askAndHear();
    },
  },
  'a status line that ticks': {
    needs: 'statusLine',
    launches: true,
    async run(user) {
      await user.launch(user.habits.statusLine, /tick \d\d/);
      await user.showsNo(new RegExp(/tick \d\d/.exec(await user.agent.terminal.screen())![0]));
      await queueBehindTurn(user);
    },
  },
  'a custom terminal title': {
    needs: 'customTitle',
    launches: true,
    async run(user) {
      await user.launch(user.habits.customTitle);
      await queueBehindDialog(user);
    },
  },
  'Enter bound to a new line': {
    needs: 'enterAsNewLine',
    launches: true,
    async run(user) {
      const { submit, ...launch } = user.habits.enterAsNewLine!;
      await user.launch(launch);
      if (user.hasChannel) return user.askAndHear();
      const asked = await user.ask({ outcomes: ['typed'] });
      await user.agent.settled();
      await user.isTold(/Not sent yet/);
      assert.ok(!user.requestWith(asked));
      await releasedBy(user, asked, () => user.does([submit]));
      asked.way = 'left to the user';
      assert.doesNotMatch(await user.view.text(), /Not sent yet/);
    },
  },
  'in tmux': inSeat('tmux'),
  'in a shell with no integration': inSeat('plain shell'),
};

/** Every agent goes through one round before any begins the next. */
export const ROUNDS = [BEFORE_THE_RELOAD, THE_RELOAD, AFTER_THE_RELOAD];
