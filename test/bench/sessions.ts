import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { TYPING_PAUSE_MS } from '../../extension/asks/typist';
import type { FakeAgent } from '../support/fake-agent/fake-agent';
import { SessionsView } from '../support/sessions-view';
import { amount, type Figure, median, ratio } from './figures';
import { calm, type Stage } from './stage';

const ASKS = 15;
const IDLE_MS = 30_000;
/** An ask waits for a user who is typing, as the baseline's keys look. */
const REST_MS = TYPING_PAUSE_MS + 300;
/** V8 tidies up for a while after a start. */
const CALM_MS = 25_000;

const bridgesOf = (agents: FakeAgent[]) => agents.map(({ bridgePid }) => bridgePid!);

/** Starts agents that end each turn at once, each in a folder of its own. */
async function startAgents(stage: Stage, count: number) {
  const agents: FakeAgent[] = [];
  while (agents.length < count)
    agents.push(await stage.startAgent(String(agents.length), { hooks: true, answers: true }));
  await stage.claimTimes(bridgesOf(agents));
  await stage.window.openFile('0/code.txt');
  await calm();
  return agents;
}

async function timeToFirstByte(stage: Stage, agent: FakeAgent, way: 'ask' | 'sendText') {
  await stage.window.openFile('0/code.txt');
  await delay(REST_MS);
  const firstInput = once(agent, 'input');
  const { start, outcome } = await stage.window.evaluate(async (vscode, asking) => {
    const terminal = vscode.window.terminals.find(({ name }) => name === '0')!;
    const start = Number(process.hrtime.bigint()) / 1e6;
    const outcome = asking
      ? await vscode.commands.executeCommand('socraticShell.ask', { question: 'Why?' })
      : terminal.sendText('Why?', false);
    // An answer to the driver would compete with the write.
    await new Promise((resolve) => setTimeout(resolve, 100));
    return { start, outcome };
  }, way === 'ask');
  if (way === 'ask') assert.equal(outcome, 'submitted');
  const [{ at }] = await firstInput;
  if (way === 'sendText') await agent.press('\r');
  return at - start;
}

async function asking(stage: Stage, agent: FakeAgent, work: string, limit?: number) {
  const [asks, bare] = [[], []] as number[][];
  for (let round = 0; round < ASKS; round++) {
    bare.push(await timeToFirstByte(stage, agent, 'sendText'));
    asks.push(await timeToFirstByte(stage, agent, 'ask'));
  }
  return ratio(`Ask to first byte, ${work}`, asks, bare, limit);
}

function wakeUpsOf(pid: number) {
  const status = readFileSync(`/proc/${pid}/task/${pid}/status`, 'utf8');
  return Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(status)![1]);
}

function cpuMillisecondsOf(pid: number) {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) =>
    readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'),
  );
  return threads.reduce((sum, text) => sum + Number.parseInt(text) / 1e6, 0);
}

async function idle({ window }: Stage, bridges: number[], work: string): Promise<Figure[]> {
  const read = () => [
    cpuMillisecondsOf(window.extensionHostPid),
    bridges.map(wakeUpsOf).reduce((a, b) => a + b),
  ];
  await delay(CALM_MS);
  const before = read();
  await delay(IDLE_MS);
  const [cpu, wakeUps] = read().map((value, index) => value - before[index]);
  const share = (100 * cpu) / IDLE_MS;
  const row = { baseline: '', result: '' };
  return [
    {
      ...row,
      work: `Idle, ${work}: the whole extension host`,
      measured: `${share.toFixed(2)}% of a core`,
      target: 'under 0.5%',
      holds: share < 0.5,
    },
    {
      ...row,
      work: `Idle, ${work}: bridges woken in 30 s`,
      measured: `${wakeUps} times`,
      target: 'no polling',
      holds: wakeUps < bridges.length,
    },
  ];
}

/** From when the editor gives an extension a terminal's PID, to when its bridge is claimed again. */
async function reload(stage: Stage, bridges: number[]): Promise<Figure> {
  await calm();
  await stage.window.reload();
  const claims = await stage.claimTimes(bridges);
  const known = await stage.window.evaluate((_vscode, _argument, state) => state.terminalsKnownAt);
  const shells = [...stage.editor.shellPids];
  const gaps = claims.map((at, index) => at - known[shells[index]]);
  return {
    work: `Terminal known after a reload to session back, ${bridges.length} at once`,
    measured: `${amount(median(gaps), 'ms')}, slowest ${amount(Math.max(...gaps), 'ms')}`,
    baseline: '5 s retry',
    result: `${(median(gaps) / 5000).toFixed(3)}x`,
    target: 'under 100 ms',
    holds: median(gaps) < 100,
  };
}

export async function oneSession(stage: Stage): Promise<Figure[]> {
  const agents = await startAgents(stage, 1);
  const bridges = bridgesOf(agents);
  return [
    await asking(stage, agents[0], '1 session', 2),
    await reload(stage, bridges),
    await asking(stage, agents[0], '1 session after a reload', 2),
  ];
}

export async function fiftySessions(stage: Stage): Promise<Figure[]> {
  const agents = await startAgents(stage, 50);
  const bridges = bridgesOf(agents);
  const figures = [
    await asking(stage, agents[0], '50 sessions', 2),
    ...(await idle(stage, bridges, '50 sessions')),
  ];
  await new SessionsView(stage.window).show();
  const [withView] = await idle(stage, bridges, '50 sessions, view open');
  return [...figures, withView, await reload(stage, bridges)];
}
