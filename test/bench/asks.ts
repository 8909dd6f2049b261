import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { TYPING_PAUSE_MS } from '../../extension/asks/typist';
import { connect } from '../support/agents/checked-connect';
import { User } from '../support/agents/everyday/user';
import { RealAgents } from '../support/agents/in-editor';
import { monotonicNow } from '../support/agents/mock-model';
import { agentIdOf, type Recipe } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { amount, excess, median, type Figure } from './figures';
import { calm } from './stage';

const ROUNDS = 7;
const LIMITS_MS = { channel: 100, typing: 300, queue: 1000 };
/** Some agents never leave the machine idle. */
const CALM_WITHIN_MS = 2000;
const CODE = 'total = rate * 100';

let questions = 0;
const newQuestion = () => `Is total number ${++questions} right?`;

/** The test only listens to the model meanwhile, since a look at the window would compete with the ask. */
async function timeToRequest({ agent }: User, question: string, begin: () => Promise<number>) {
  const start = await begin();
  return (await agent.requestWith(question)).at - start;
}

/** Does what `measure` times, and then ends its turn. */
async function inTurn(user: User, measure: () => Promise<number>) {
  const finish = user.model.hang();
  const time = await measure();
  await user.sees('working');
  finish();
  await user.sees('idle');
  return time;
}

/** The message that an ask about CODE makes, already in the box, and sent with a bare Enter. */
async function byEnter(user: User) {
  const question = newQuestion();
  const message = `From the editor >>> about prices.py:1:\n\`\`\`python\n${CODE}\n\`\`\`\n${question} `;
  await user.does([`\x1b[200~${message}\x1b[201~`]);
  await user.agent.settled();
  await calm(CALM_WITHIN_MS);
  return timeToRequest(user, question, () =>
    user.window.evaluate((vscode) => {
      const start = Number(process.hrtime.bigint()) / 1e6;
      vscode.window.activeTerminal!.sendText('\r', false);
      return start;
    }),
  );
}

async function byAsk(user: User) {
  const question = newQuestion();
  // The baseline's paste looks like a user who is typing.
  await delay(TYPING_PAUSE_MS);
  await calm(CALM_WITHIN_MS);
  return timeToRequest(user, question, async () => {
    const { start, outcome } = await user.window.evaluate(async (vscode, question) => {
      const start = Number(process.hrtime.bigint()) / 1e6;
      return { start, outcome: await vscode.commands.executeCommand('socraticShell.ask', { question }) };
    }, question);
    assert.equal(outcome, 'submitted');
    return start;
  });
}

/** From the model's last word to its request with the ask that was queued behind that turn. */
async function byQueue(user: User) {
  const finish = user.model.hang();
  // This comes so soon after a turn that it may wait for the screen, but it must go by itself.
  const first = newQuestion();
  assert.match(await user.window.ask(first), /submitted|held/);
  await user.agent.requestWith(first);
  await user.sees('working');
  const question = newQuestion();
  assert.equal(await user.window.ask(question), 'held');
  await user.agent.settled();
  return inTurn(user, () =>
    timeToRequest(user, question, async () => {
      finish();
      return monotonicNow();
    }),
  );
}

async function measure(user: User): Promise<Figure[]> {
  await user.launch();
  user.window.editor.writeFiles({ [user.pathOf('prices.py')]: CODE });
  await user.window.openFile(user.pathOf('prices.py'), [1, 1]);
  // An agent's first turn loads much of its code.
  await inTurn(user, () => byEnter(user));
  const [bare, asked, queued] = [[], [], []] as number[][];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await inTurn(user, () => byEnter(user)));
    asked.push(await inTurn(user, () => byAsk(user)));
    queued.push(await byQueue(user));
  }
  const way = user.hasChannel ? 'channel' : 'typing';
  const taken = (await user.window.log()).match(/given to the channel: taken/g)?.length ?? 0;
  assert.equal(taken, user.hasChannel ? 3 * ROUNDS : 0, 'The number of asks that took the channel');
  await user.runs.stop();

  const who = `${agentWithId(agentIdOf(user.recipe)).name}, ${user.isConnected ? 'connected' : 'not connected'}`;
  for (const [name, times] of Object.entries({ bare, asked, queued }))
    console.log(`  ${who}, ${name}: ${times.map(Math.round).join(', ')} ms`);
  return [
    excess(`${who}: ask to request, by ${way}`, median(asked), median(bare), LIMITS_MS[way]),
    {
      work: `${who}: turn's end to the queued ask's request`,
      measured: amount(median(queued), 'ms'),
      baseline: amount(median(bare), 'ms'),
      result: `${(median(queued) / median(bare)).toFixed(2)}x`,
      target: `at most ${LIMITS_MS.queue} ms`,
      holds: median(queued) <= LIMITS_MS.queue,
    },
  ];
}

/** Asks to one real agent, before and after Connect. */
export async function realAsks(recipe: Recipe): Promise<Figure[]> {
  const agents = new RealAgents();
  try {
    await agents.open();
    await agents.prepare();
    const figures = await measure(new User(agents, recipe, false));
    await connect(agents.window, recipe);
    await agents.window.notifications.clear();
    return [...figures, ...(await measure(new User(agents, recipe, true)))];
  } catch (error) {
    await agents.editor.keepEvidence(`bench ${recipe.id}`);
    throw error;
  } finally {
    await agents.close();
  }
}
