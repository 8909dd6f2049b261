export type RunTool = (file: string, args: readonly string[]) => Promise<string>;

const SYSTEM_FOLDERS = '/usr/bin:/bin:/usr/sbin:/sbin';

/** Agents may start the bridge with no PATH, and ps-list and find-process look `ps` up in it. */
export function ensureSystemPath(): void {
  if (process.platform === 'win32' || process.env.PATH?.split(':').includes('/bin')) return;
  process.env.PATH = [process.env.PATH, SYSTEM_FOLDERS].filter(Boolean).join(':');
}

/** Runs one of the system's own tools, and gives its output. */
export const runTool: RunTool = async (file, args) => {
  // A bridge on Linux runs no tool, and need not load this.
  const { execFile } = await import('node:child_process');
  return new Promise((resolve, reject) => {
    const env = { PATH: `${SYSTEM_FOLDERS}:${process.env.PATH ?? ''}`, LC_CTYPE: 'C.UTF-8' };
    execFile(file, args, { env, timeout: 5000, maxBuffer: 64 << 20 }, (error, stdout) => {
      if (error) reject(new Error(`${file} failed: ${error.message}`, { cause: error }));
      else resolve(stdout);
    });
  });
};
