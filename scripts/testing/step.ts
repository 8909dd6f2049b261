import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../programs';
import { projectRoot } from '../project';

export interface Totals {
  readonly passed: number;
  readonly failed: number;
}

/** A program that a failed test left behind can hold the pipes open for ever. */
const LAST_OUTPUT_MS = 1000;

/** One suite's run. Its output is kept until it is read, so that steps side by side do not mix theirs. */
export class Step {
  readonly output = new PassThrough();
  totals: Totals = { passed: 0, failed: 0 };
  seconds = 0;

  constructor(readonly name: string) {}

  log(line: string): void {
    this.output.write(`${line}\n`);
  }

  /** Runs a command in the project's root, and rejects unless it succeeds. */
  async run([program = '', ...args]: readonly string[], env = process.env): Promise<void> {
    const child = spawn(program, args, { cwd: projectRoot, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const pipes = [child.stdout, child.stderr];
    for (const pipe of pipes) pipe.on('data', (chunk) => this.output.write(chunk));
    const closed = new Promise((resolve) => child.once('close', resolve));
    const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
    await Promise.race([closed, delay(LAST_OUTPUT_MS)]);
    for (const pipe of pipes) pipe.destroy();
    if (code !== 0)
      throw new Error(`${path.basename(program)} ended with ${signal ?? `code ${String(code)}`}`);
  }

  /** Does the step's work, times it and ends its output. Work that throws counts as one failure. */
  async perform(work: () => Promise<Totals>): Promise<void> {
    const start = performance.now();
    try {
      this.totals = await work();
    } catch (error) {
      this.log(`The ${this.name} step failed. ${messageOf(error)}`);
      this.totals = { passed: 0, failed: 1 };
    }
    this.seconds = (performance.now() - start) / 1000;
    this.output.end();
  }
}

/** Prints each step's output whole and in order: live for the first that has not ended. */
export async function showInOrder(steps: readonly Step[]): Promise<void> {
  for (const step of steps) {
    console.log(`\n== ${step.name}`);
    for await (const chunk of step.output) process.stdout.write(chunk as Buffer);
  }
}

/** Prints each step's time and verdict, and last the totals, which it gives. */
export function summarise(steps: readonly Step[]): Totals {
  const row = (name: string, seconds: number, verdict = ''): void =>
    console.log(`${name.padEnd(12)}${seconds.toFixed(0).padStart(4)} s  ${verdict}`.trimEnd());
  console.log();
  let passed = 0;
  let failed = 0;
  for (const { name, seconds, totals } of steps) {
    row(name, seconds, totals.failed === 0 ? 'ok' : 'FAILED');
    passed += totals.passed;
    failed += totals.failed;
  }
  row('whole run', process.uptime());
  console.log(`${passed} passed, ${failed} failed`);
  return { passed, failed };
}
