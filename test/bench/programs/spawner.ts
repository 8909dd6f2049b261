// Starts servers and hooks as an agent does, in turns with their baselines, and prints what each took.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { initializeAs } from './initialize';

const ROUNDS = 25;
const REST_MS = 100;

const [launcher] = process.argv.slice(2);
const callOf = (tool_name: string, tool_input: object) =>
  JSON.stringify({ tool_name, tool_input, cwd: process.cwd() });
const READING_CALL = callOf('Read', { file_path: 'code.txt' });
const COMMAND_CALL = callOf('Bash', { command: 'npm test' });

async function startServer(program: string, argument: string) {
  await delay(REST_MS);
  const [spawnedAt, start] = [Date.now(), performance.now()];
  const child = spawn(program, [argument], { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.write(initializeAs('bench'));
  await once(child.stdout, 'data');
  const answer = performance.now() - start;
  await delay(REST_MS);
  const memory = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1]) / 1024;
  child.stdin.end();
  await once(child, 'exit');
  return { pid: child.pid, spawnedAt, answer, memory };
}

async function timeToExit(input: string, program: string, ...args: string[]) {
  await delay(REST_MS);
  const start = performance.now();
  const { status } = spawnSync(program, args, { input });
  if (status !== 0) throw new Error(`${program} ended with ${status}`);
  return performance.now() - start;
}

async function main() {
  const first = await startServer(launcher, 'mcp');
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({
      bare: await timeToExit('', process.execPath, path.join(process.env.HOME!, 'empty.js')),
      hook: await timeToExit(READING_CALL, launcher, 'hook', 'claude', 'PreToolUse'),
      commandHook: await timeToExit(COMMAND_CALL, launcher, 'hook', 'claude', 'PreToolUse'),
      empty: await startServer(process.execPath, path.join(__dirname, 'empty-server.js')),
      bridge: await startServer(launcher, 'mcp'),
    });
  }
  console.log(JSON.stringify({ first, rounds }));
}

void main();
