// A light agent on the real bridge. It notes when each input begins, and ends each turn at once.
import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { initializeAs } from './initialize';

const [launcher, record] = process.argv.slice(2);
const note = (entry: object) => appendFileSync(record, `${JSON.stringify(entry)}\n`);
const hook = (event: string, payload: object) =>
  spawnSync(launcher, ['hook', 'claude', event], { input: JSON.stringify(payload) });

process.stdin.setRawMode(true);
process.stdout.write('\x1b[?2004hReady');
const bridge = spawn(launcher, ['mcp'], { stdio: ['pipe', 'pipe', 'inherit'] });
bridge.stdin.write(initializeAs('claude-code'));
bridge.stdout.once('data', () => {
  hook('SessionStart', {});
  note({ bridgePid: bridge.pid });
});

let prompt = '';
process.stdin.on('data', (chunk) => {
  const at = Number(process.hrtime.bigint()) / 1e6;
  if (String(chunk) !== '\r') {
    prompt += chunk;
    return note({ at });
  }
  hook('UserPromptSubmit', { prompt });
  hook('Stop', {});
  prompt = '';
});
