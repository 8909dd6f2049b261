/** Source text of `runHook(event, payload)`, for a module that has `LAUNCHER`. */
export const RUN_HOOK = `import { spawn } from 'node:child_process';

/** Gives the hook's output. A launcher that is missing, fails or hangs gives none. */
function runHook(event, payload) {
  return new Promise((resolve) => {
    const child = spawn(LAUNCHER, ['hook', 'opencode', event], { stdio: ['pipe', 'pipe', 'ignore'] });
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      resolve('');
    }, 5000);
    const finish = (text) => {
      clearTimeout(timer);
      resolve(text);
    };
    let output = '';
    child.on('error', () => finish('')).on('close', (code) => finish(code === 0 ? output : ''));
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    child.stdin.on('error', () => child.stdin.destroy()).end(JSON.stringify(payload));
  }).catch(() => '');
}`;
