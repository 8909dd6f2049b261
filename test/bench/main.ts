import { statSync } from 'node:fs';
import os from 'node:os';
import { RECIPES } from '../support/agents/recipes';
import { packagedVsix } from '../support/editor';
import { activation } from './activation';
import { realAsks } from './asks';
import { start, walk } from './bridge';
import { checkpoints } from './checkpoints';
import { connect } from './connect';
import { diffs } from './diffs';
import { type Figure, tableOf } from './figures';
import { flood } from './flood';
import { fiftySessions, oneSession } from './sessions';
import { Stage } from './stage';

type Benchmark = () => Promise<Figure[]>;

function staged(measure: (stage: Stage) => Promise<Figure[]>): Benchmark {
  return async () => {
    const stage = new Stage();
    try {
      await stage.open();
      return await measure(stage);
    } finally {
      await stage.editor.stop();
    }
  };
}

/** Each gets an editor of its own, so that none pays for what another has left. */
const BENCHMARKS: Record<string, Benchmark> = {
  ...Object.fromEntries(RECIPES.map((recipe) => [recipe.id, () => realAsks(recipe)])),
  walk: staged(walk),
  start: staged(start),
  one: staged(oneSession),
  fifty: staged(fiftySessions),
  activation: staged(activation),
  flood: staged(flood),
  checkpoints: staged(checkpoints),
  diffs: staged(diffs),
  connect: staged(connect),
};

function vsixSize(): Figure {
  const { size } = statSync(packagedVsix);
  const measured = `${Math.round(size / 1000)} kB`;
  return { work: 'VSIX', measured, baseline: '', result: '', target: 'under 1 MB', holds: size < 1e6 };
}

async function main(names: string[]) {
  if (process.platform !== 'linux') throw new Error('The benchmarks read /proc, so they need Linux.');
  const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
  if (unknown)
    throw new Error(`There is no benchmark "${unknown}". Choose from ${Object.keys(BENCHMARKS).join(', ')}.`);
  const figures: Figure[] = [];
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    console.log(`== ${name}`);
    try {
      figures.push(...(await BENCHMARKS[name]()));
    } catch (error) {
      // The others take many minutes, and their figures still hold.
      console.error(error);
      process.exitCode = 1;
    }
  }
  console.log(
    `\n${tableOf([...figures, vsixSize()])}\n\n${os.availableParallelism()} cores of ${os.cpus()[0].model}`,
  );
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
