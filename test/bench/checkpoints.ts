import { readdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Keeper, STAMP_STEP_MS, takeCheckpoint } from '../../bridge/common/turns/checkpoint';
import { TurnStore } from '../../bridge/common/turns/store';
import { Repository } from '../support/git';
import { endedTurn, toolsOf, waitForStatus } from '../support/turns';
import { amount, ratio, type Figure } from './figures';
import { calm, type Stage } from './stage';

const FILES = 100_000;
const ROUNDS = 7;
const SETTINGS = { folder: '', maxBytes: 500e6, secrets: { user: ['.env', '*.pem'], workspace: [] } };

/** Files in 1,000 folders, each of about 2 kB and unlike the others. */
const filesWith = (count: number, word: string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `${index % 1000}/${index}.txt`,
      `${word} ${index}\n`.repeat(150),
    ]),
  );

async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const within = (work: string, measured: number, limit: number): Figure => ({
  ...{ work, measured: amount(measured, 'ms'), baseline: '', result: '' },
  target: `under ${limit} ms`,
  holds: measured < limit,
});

/** The checkpoint by itself, as a hook or the window takes it. */
async function alone(repository: Repository, store: TurnStore, dirty: string, limit?: number) {
  const take = () => takeCheckpoint(store, repository.root, Keeper.for(store, SETTINGS));
  const kept = () => readdirSync(store.blobs.folder, { recursive: true }).filter(({ length }) => length > 2);
  // A file that has only just changed is read again.
  await delay(STAMP_STEP_MS);
  await calm();
  const first = await timed(take);
  const [checkpoints, statuses]: number[][] = [[], []];
  const { length } = kept();
  for (let round = 0; round < ROUNDS; round++) {
    repository.write({ '0/0.txt': `${dirty} ${round}\n` });
    statuses.push(await timed(() => repository.git('--no-optional-locks', 'status', '--porcelain')));
    checkpoints.push(await timed(take));
  }
  const stored = (kept().length - length) / ROUNDS;
  return [
    ratio(`A first checkpoint, ${dirty} of 100,000 files dirty`, [first], statuses, limit),
    ratio('A later one, after one file has changed', checkpoints, statuses, limit),
    {
      work: 'Files that it stores',
      measured: `${stored}`,
      baseline: '',
      result: '',
      target: '1',
      holds: stored === 1,
    },
  ];
}

/** Whole turns through the real hooks, each with a command as its first act, and their undo. */
async function inTurns(stage: Stage, agent: Awaited<ReturnType<Stage['startAgent']>>, dirty: string) {
  const { window, editor } = stage;
  await calm();
  await window.evaluate((_vscode, _none, { require }) => {
    globalThis.delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    globalThis.delays.enable();
  });
  const waits = [];
  for (let round = 0; round < ROUNDS; round++) {
    const call = { tool_name: 'Bash', tool_input: { command: 'make' } };
    await agent.press(`Turn ${round} with ${dirty} dirty\r`);
    waits.push(await timed(() => agent.hook('claude', 'PreToolUse', call)));
    await agent.hook('claude', 'PostToolUse', call);
    await toolsOf(agent).run('echo more >> 999/99999.txt');
    await agent.endTurn();
    await waitForStatus(agent, 'idle');
    const { id, files } = await endedTurn(editor, `Turn ${round} with ${dirty} dirty`);
    const outcome = await window.executeCommand('socraticShell.undoTurn', { turn: id });
    if (files.length !== 1 || outcome !== 'undone')
      throw new Error(`The turn lists ${JSON.stringify(files)}, and its undo gave ${outcome}.`);
  }
  const stall = await window.evaluate(() => (globalThis.delays.disable(), globalThis.delays.max / 1e6));
  return [
    within('The longest wait of a turn’s first command', Math.max(...waits), 2000),
    within('The extension host’s longest stall in those turns', stall, 100),
  ];
}

export async function checkpoints(stage: Stage): Promise<Figure[]> {
  // Outside the workspace, so that the editor's own watcher and git do not take the cores.
  const repository = Repository.create(stage.editor.path('large'));
  repository.git('config', 'gc.auto', '0');
  repository.write(filesWith(FILES, 'clean'));
  await delay(STAMP_STEP_MS);
  repository.git('add', '--all');
  repository.git('commit', '--quiet', '--message', 'Begin');
  const agent = await stage.startAgent(path.relative(stage.window.folder, repository.root), { hooks: true });
  await waitForStatus(agent, 'idle');

  const figures = [];
  for (const [count, limit] of [[50, 1.5], [5000]]) {
    const dirty = count.toLocaleString('en');
    repository.write(filesWith(count, `dirty${count}`));
    figures.push(
      ...(await alone(repository, new TurnStore(stage.editor.path(`store${count}`)), dirty, limit)),
    );
    figures.push(...(await inTurns(stage, agent, dirty)));
  }
  return figures;
}
