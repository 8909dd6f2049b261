import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { SessionsView } from '../support/sessions-view';
import { waitFor } from '../support/wait';
import { amount, type Figure, median, ratio } from './figures';
import type { Stage } from './stage';

const ASKS = 21;
const IDLE_MS = 30_000;
/** Longer than a screen takes to settle after a turn. */
const REST_MS = 700;
/** V8 tidies up for a while after a start. */
const CALM_MS = 25_000;

const entriesOf = ({ editor }: Stage, index: number) =>
  readFileSync(editor.path(`agent-${index}`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Starts agents, each in a folder of its own, until `bridges` has `count`. */
async function grow(stage: Stage, bridges: number[], count: number) {
  for (let index = bridges.length; index < count; index++) {
    const terminal = await stage.window.createTerminal({ name: String(index), cwd: String(index) });
    await terminal.run(stage.commandLine('agent', stage.editor.path(`agent-${index}`)));
    bridges.push(await waitFor('the agent', () => entriesOf(stage, index)[0].bridgePid));
  }
  await stage.claimTimes(bridges);
  await stage.window.openFile('0/code.txt');
  await stage.calm();
}

async function timeToFirstByte(stage: Stage, way: 'ask' | 'sendText') {
  await stage.window.openFile('0/code.txt');
  await delay(REST_MS);
  const known = entriesOf(stage, 0).length;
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
  if (way === 'ask') assert.match(String(outcome), /^(submitted|typed)$/);
  return (await waitFor('the input', () => entriesOf(stage, 0)[known])).at - start;
}

async function asking(stage: Stage, work: string, limit?: number) {
  const [asks, bare] = [[], []] as number[][];
  for (let round = 0; round < ASKS; round++) {
    bare.push(await timeToFirstByte(stage, 'sendText'));
    asks.push(await timeToFirstByte(stage, 'ask'));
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
  await stage.calm();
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
  const bridges: number[] = [];
  await grow(stage, bridges, 1);
  return [
    await asking(stage, '1 session', 2),
    await reload(stage, bridges),
    await asking(stage, '1 session whose screen is not watched', 2),
  ];
}

export async function fiftySessions(stage: Stage): Promise<Figure[]> {
  const bridges: number[] = [];
  await grow(stage, bridges, 50);
  const figures = [await asking(stage, '50 sessions', 2), ...(await idle(stage, bridges, '50 sessions'))];
  await new SessionsView(stage.window).show();
  const [withView] = await idle(stage, bridges, '50 sessions, view open');
  return [...figures, withView, await reload(stage, bridges)];
}
