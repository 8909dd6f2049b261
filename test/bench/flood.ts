import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../support/wait';
import { amount, type Figure } from './figures';
import type { Stage } from './stage';
import { withVariant } from './variants';

const FLOOD_SECONDS = 30;

async function underFlood(stage: Stage) {
  const { window, editor } = stage;
  // An empty extension writes no launcher.
  const agent = await stage.startAgent('flood', { box: false, bridge: existsSync(editor.launcher) });
  const program = [process.execPath, editor.path('programs/flood.js')];
  await agent.spawn([...program, String(FLOOD_SECONDS), editor.path('rate')], { stdio: 'inherit' });
  await delay(5000);
  const before = await window.megabytesInUse();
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
  const growth = (await window.megabytesInUse()) - before;
  await waitFor('the flood to end', () => existsSync(editor.path('rate')));
  return { lag, growth, rate: Number(readFileSync(editor.path('rate'), 'utf8')) };
}

export async function flood(stage: Stage): Promise<Figure[]> {
  const on = await underFlood(stage);
  const off = await withVariant(stage, { empty: true }, underFlood);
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
