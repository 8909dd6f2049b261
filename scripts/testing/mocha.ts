import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { messageOf, run } from '../programs';
import { projectRoot } from '../project';

const totalsSchema = z.object({ passed: z.number(), failed: z.number() });
export type Totals = z.infer<typeof totalsSchema>;

/** Runs mocha, under the wrapper command if there is one. A run that breaks off counts as a failure. */
export async function runMocha(args: string[], wrapper: string[] = []): Promise<Totals> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'socratic-totals-'));
  const totalsFile = path.join(folder, 'totals.json');
  const [program = '', ...programArgs] = [
    ...wrapper,
    process.execPath,
    path.join(projectRoot, 'node_modules/mocha/bin/mocha.js'),
    ...['--reporter', path.join(projectRoot, 'test/support/counting-reporter.ts')],
    ...args,
  ];
  const env = { ...process.env, SOCRATIC_SHELL_TOTALS: totalsFile };
  const problem = await run(program, programArgs, { cwd: projectRoot, env }).then(() => undefined, messageOf);
  const totals = existsSync(totalsFile)
    ? totalsSchema.parse(JSON.parse(await readFile(totalsFile, 'utf8')))
    : undefined;
  await rm(folder, { recursive: true });
  if (totals && (problem === undefined || totals.failed > 0)) return totals;
  console.error(`Mocha did not finish: ${problem ?? 'a test ended the process'}`);
  return { passed: totals?.passed ?? 0, failed: 1 };
}
