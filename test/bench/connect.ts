import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { largeJson, largeToml } from '../support/large-settings';
import { clickInDialog, connectInEditor, dialogText, disconnectInEditor } from '../support/setup-dialogs';
import { amount, ratio, type Figure } from './figures';
import { calm, type Stage } from './stage';

const LENGTH = 20e6;
const ROUNDS = 3;

const CASES = [
  { format: 'JSON', agent: 'claude', name: '.claude.json', make: largeJson },
  { format: 'TOML', agent: 'codex', name: '.codex/config.toml', make: largeToml },
];

function parseAndPrintMs({ window }: Stage, format: string, file: string) {
  return window.evaluate(
    (_vscode, { library, file }, { require }) => {
      const { parse, stringify } = library ? require(library) : JSON;
      const text = require('node:fs').readFileSync(file, 'utf8');
      const start = performance.now();
      if (library) stringify(parse(text));
      else stringify(parse(text), null, 2);
      return performance.now() - start;
    },
    { library: format === 'TOML' ? require.resolve('smol-toml') : '', file },
  );
}

/** From the last question to the end, with the time that the dialog takes to show and be clicked. */
async function connectMs({ window }: Stage, agent: string) {
  const ending = window.executeCommand('socraticShell.connect', agent);
  await window.quickInput.pick('Allow them');
  const start = performance.now();
  await clickInDialog(window, 'Connect');
  assert.equal(await ending, 'changed');
  return performance.now() - start;
}

async function longestStallMs({ window }: Stage, agent: string) {
  await window.evaluate((_vscode, _, state) => {
    state.delays = state.require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    state.delays.enable();
  });
  const ending = window.executeCommand('socraticShell.connect', agent);
  await window.quickInput.pick('Allow them');
  await dialogText(window);
  await clickInDialog(window, 'Show Diff');
  await window.page.locator('.multiDiffEntry .view-line', { hasText: 'socratic-shell' }).first().waitFor();
  await window.quickInput.pick('Cancel');
  await ending;
  assert.equal(await connectInEditor(window, agent, 'Allow them'), 'changed');
  await window.executeCommand('socraticShell.doctor');
  assert.equal(await disconnectInEditor(window, agent), 'changed');
  return window.evaluate((_vscode, _, { delays }) => {
    delays.disable();
    return delays.max / 1e6;
  });
}

export async function connect(stage: Stage): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { format, agent, name, make } of CASES) {
    const [file, text] = [path.join(stage.editor.home, name), make(LENGTH)];
    // A first diff loads the editor's own extensions for its languages into the same host, whatever the file's size.
    const firstStall = await longestStallMs(stage, agent);
    console.log(
      `  longest stall with no ${name}, as the editor loads its languages: ${amount(firstStall, 'ms')}`,
    );
    stage.editor.writeFiles({ [file]: text });
    await calm(5000);
    const stall = await longestStallMs(stage, agent);
    assert.ok(readFileSync(file, 'utf8') === text, `Disconnect has not restored ${name}.`);
    const [times, baseline]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      // Another content each time, so that no earlier reading serves.
      stage.editor.writeFiles({ [file]: text + '\n'.repeat(round + 1) });
      times.push(await connectMs(stage, agent));
      baseline.push(await parseAndPrintMs(stage, format, file));
    }
    stage.editor.writeFiles({ [file]: '' });
    figures.push(ratio(`Connect on 20 MB of ${format}, against one parse and print`, times, baseline, 5), {
      work: `Longest stall in its diff, Connect, Doctor and Disconnect (${format})`,
      measured: amount(stall, 'ms'),
      baseline: '',
      result: '',
      target: 'under 200 ms',
      holds: stall < 200,
    });
  }
  return figures;
}
