import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of the first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((end) => path.resolve(folder, name + end))))
    .find(isProgram);
}

/** Runs a program with its output shown, and rejects unless it succeeds. */
export async function run(program: string, args: string[], options: SpawnOptions = {}): Promise<void> {
  const child = spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit'], ...options });
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (code !== 0) throw new Error(`${path.basename(program)} ended with ${signal ?? `code ${String(code)}`}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export interface Source<Result> {
  readonly name: string;
  readonly fetch: () => Promise<Result>;
}

/** Tries the sources in order. If all fail, the error gives each one's reason, then the remedy. */
export async function fetchFromFirst<Result>(
  what: string,
  sources: readonly Source<Result>[],
  remedy: string,
): Promise<Result> {
  const reasons: string[] = [];
  for (const source of sources) {
    console.log(`Getting ${what} from ${source.name}`);
    try {
      return await source.fetch();
    } catch (error) {
      reasons.push(`  ${source.name}: ${messageOf(error)}`);
    }
  }
  throw new Error([`Could not get ${what}.`, ...reasons, remedy].join('\n'));
}
