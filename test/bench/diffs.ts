import path from 'node:path';
import { Repository } from '../support/git';
import { endedTurn, toolsOf, waitForStatus } from '../support/turns';
import { waitFor } from '../support/wait';
import { amount, type Figure } from './figures';
import { calm, type Stage } from './stage';
import { texts } from './texts';

const FILES = 300;
const LONGEST_STALL_MS = 200;

/** The extension host's longest stall, from a command that opens all the diffs until they are closed again. */
async function stallOf({ window }: Stage, command: string, argument: object) {
  const documents = () =>
    window.evaluate(({ workspace }) => workspace.textDocuments.map(({ uri }) => uri.toString()));
  // The editor lets go of documents some time after their tab has closed.
  const earlier = new Set(await documents());
  await calm(3000);
  await window.evaluate((_vscode, _none, state) => {
    state.delays = state.require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    state.delays.enable();
  });
  await window.executeCommand(`socraticShell.${command}`, argument);
  await waitFor(
    'the diffs to open',
    async () => (await documents()).filter((uri) => !earlier.has(uri)).length >= FILES,
    60_000,
  );
  await window.page.locator('.multiDiffEntry .view-line').first().waitFor({ timeout: 60_000 });
  await window.executeCommand('workbench.action.closeAllEditors');
  await calm(3000);
  return window.evaluate((_vscode, _none, { delays }) => (delays.disable(), delays.max / 1e6));
}

export async function diffs(stage: Stage): Promise<Figure[]> {
  const files = Array.from({ length: FILES }, (_, index) => [`${index}.txt`, `line ${index}\n`.repeat(40)]);
  // Outside the workspace, so that the editor's own git, which runs in the same host, leaves it alone.
  const { root } = Repository.create(stage.editor.path('many'), Object.fromEntries(files));
  const agent = await stage.startAgent(path.relative(stage.window.folder, root), { hooks: true });
  await waitForStatus(agent, 'idle');
  for (const word of ['first', 'second']) {
    await agent.press(`The ${word} change\r`);
    await toolsOf(agent).run(`for file in *.txt; do echo ${word} >> $file; done`);
    await agent.endTurn();
    await endedTurn(stage.editor, `The ${word} change`);
  }
  const { id, session } = await endedTurn(stage.editor, 'The second change');

  const figures = [];
  for (const [what, command, argument] of [
    ['a worktree', 'openDiffs', { folder: root, title: 'Worktree' }],
    ['a turn', 'reviewTurn', { turn: id }],
    ['all turns', 'reviewTurn', { session }],
  ] as const) {
    const stall = await stallOf(stage, command, argument);
    figures.push({
      work: `The extension host’s longest stall, with ${FILES} diffs of ${what}`,
      ...{ measured: amount(stall, 'ms'), baseline: '', result: '' },
      target: `under ${LONGEST_STALL_MS} ms`,
      holds: stall < LONGEST_STALL_MS,
    });
  }
  return [...figures, ...texts()];
}
