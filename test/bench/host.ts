import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { createVSIX } from '@vscode/vsce';
import manifest from '../../package.json';
import { waitFor } from '../support/wait';
import { amount, type Figure, median } from './figures';
import { Stage } from './stage';

const ACTIVATIONS = 5;
const FLOOD_SECONDS = 30;

/** Measures in a second editor, where an empty extension has taken the place of ours. */
async function withEmptyExtension<T>({ editor }: Stage, measure: (stage: Stage) => Promise<T>) {
  const { name, publisher, version, engines, activationEvents, extensionKind } = manifest;
  editor.writeFiles({
    'empty/package.json': JSON.stringify({
      name,
      publisher,
      version,
      engines,
      activationEvents,
      extensionKind,
      main: 'main.js',
      files: ['main.js'],
    }),
    'empty/main.js': 'exports.activate = () => {};',
  });
  const packagePath = editor.path('empty.vsix');
  const leniency = { allowMissingRepository: true, skipLicense: true };
  await createVSIX({ cwd: editor.path('empty'), packagePath, dependencies: false, ...leniency });
  await editor.stopPrograms();
  const empty = new Stage();
  try {
    await empty.open(packagePath);
    return await measure(empty);
  } finally {
    await empty.editor.stop();
  }
}

/** The editor's own marks around loading the bundle and around `activate`. */
async function activationTime({ window }: Stage) {
  const times = [];
  for (let round = 0; round < ACTIVATIONS; round++) {
    await window.reload();
    const marks = await window.evaluate(() => globalThis['MonacoPerformanceMarks'].getMarks());
    const at = (event: string) =>
      marks.find(({ name }) => name === `code/extHost/${event}/${manifest.publisher}.${manifest.name}`)
        .startTime;
    times.push(
      at('didLoadExtensionCode') -
        at('willLoadExtensionCode') +
        at('didActivateExtension') -
        at('willActivateExtension'),
    );
  }
  console.log(`  activations: ${times.map(Math.round).join(', ')} ms`);
  return median(times);
}

export async function activation(stage: Stage): Promise<Figure[]> {
  const ours = await activationTime(stage);
  const empty = await withEmptyExtension(stage, activationTime);
  return [
    {
      work: 'Activation, loading the bundle included',
      measured: amount(ours, 'ms'),
      baseline: amount(empty, 'ms'),
      result: `${amount(ours - empty, 'ms')} more`,
      target: 'at most 25 ms more',
      holds: ours - empty <= 25,
    },
  ];
}

async function underFlood(stage: Stage) {
  const { window, editor } = stage;
  const heap = () =>
    window.evaluate((_vscode, _argument, { require }) => {
      require('node:v8').setFlagsFromString('--expose-gc');
      require('node:vm').runInNewContext('gc')();
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / 2 ** 20;
    });
  const terminal = await window.createTerminal({ name: 'flood' });
  await terminal.run(stage.commandLine('flood', String(FLOOD_SECONDS), editor.path('rate')));
  await delay(5000);
  const before = await heap();
  const lag = await window.evaluate(
    async (_vscode, milliseconds, { require }) => {
      const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
      delays.enable();
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
      delays.disable();
      return delays.percentile(99) / 1e6;
    },
    (FLOOD_SECONDS - 10) * 1000,
  );
  const growth = (await heap()) - before;
  await waitFor('the flood to end', () => existsSync(editor.path('rate')));
  return { lag, growth, rate: Number(readFileSync(editor.path('rate'), 'utf8')) };
}

export async function flood(stage: Stage): Promise<Figure[]> {
  const on = await underFlood(stage);
  const off = await withEmptyExtension(stage, underFlood);
  const row = (work: string, field: keyof typeof on, unit: string) => ({
    work: `Flood: ${work}`,
    measured: amount(on[field], unit),
    baseline: amount(off[field], unit),
    result: `${(on[field] / off[field]).toFixed(2)}x`,
  });
  return [
    { ...row('what the terminal took of 10 MB/s', 'rate', 'MB/s'), target: '' },
    {
      ...row("the extension host's delay, 99th percentile", 'lag', 'ms'),
      target: 'under 50 ms',
      holds: on.lag < 50,
    },
    {
      ...row('growth of its memory in 20 s', 'growth', 'MB'),
      result: '',
      target: 'under 5 MB more',
      holds: on.growth - off.growth < 5,
    },
  ];
}
