import { spawn } from 'node:child_process';
import type { ProbeOutput } from '../../agents/definition';

const OUTPUT_LIMIT = 64 * 1024;
/** A shell's codes for "cannot execute" and "not found": the agent itself never ran. */
const NEVER_RAN = [126, 127];

interface RunOptions {
  readonly folder: string;
  readonly environment: NodeJS.ProcessEnv;
  readonly timeout: number;
}

/** Undefined if the program cannot start, is killed or outlasts the time-out. `args` must be plain words. */
export function runProbe(
  program: string,
  args: readonly string[],
  { folder, environment, timeout }: RunOptions,
): Promise<ProbeOutput | undefined> {
  const shell = /\.cmd$/i.test(program);
  const grouped = process.platform !== 'win32';
  return new Promise((resolve) => {
    const child = spawn(shell ? `"${program}"` : program, args, {
      cwd: folder,
      env: environment,
      stdio: ['ignore', 'pipe', 'pipe'],
      // Its own group and no terminal, so that a launcher's children end with it and none can prompt.
      detached: grouped,
      shell,
      windowsHide: true,
    });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] = (output[stream] + text).slice(0, OUTPUT_LIMIT);
      });
    }
    const finish = (exitCode: number | null): void => {
      clearTimeout(timer);
      resolve(exitCode === null || NEVER_RAN.includes(exitCode) ? undefined : { exitCode, ...output });
    };
    const timer = setTimeout(() => {
      try {
        if (child.pid !== undefined) process.kill(grouped ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It ended by itself, and only its pipes are still open.
      }
      child.stdout.destroy();
      child.stderr.destroy();
      finish(null);
    }, timeout);
    child.on('error', () => finish(null)).on('close', finish);
  });
}
