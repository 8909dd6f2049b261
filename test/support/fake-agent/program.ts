// A stand-in for a coding agent, on the real bridge. `FakeAgent` starts and controls it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connectToTest } from '../control-channel';
import { waitFor } from '../wait';

const config = JSON.parse(readFileSync(process.env.FAKE_AGENT_CONFIG!, 'utf8'));
const client = new Client(
  { name: config.clientName, version: '1.0.0' },
  { versionNegotiation: { mode: config.protocol ? { pin: config.protocol } : 'legacy' } },
);
let transport: StdioClientTransport | undefined;

function setRaw(raw: boolean) {
  process.stdin.setRawMode(raw);
  process.stdout.write(raw ? '\x1b[?2004h' : '\x1b[?2004l');
}

async function startBridge() {
  await waitFor('the launcher', () => existsSync(config.launcher));
  // The transport adds variables of its own, so `env -i` sets the environment exactly.
  const variables = Object.entries(config.bridgeEnvironment ?? process.env).map((pair) => pair.join('='));
  const [command, ...args] =
    process.platform === 'win32'
      ? [`${config.launcher}.cmd`, 'mcp']
      : ['/usr/bin/env', '-i', ...variables, config.launcher, 'mcp'];
  transport = new StdioClientTransport({ command, args, stderr: 'pipe' });
  transport.stderr?.on('data', (chunk) => appendFileSync(config.bridgeLog, chunk));
  await client.connect(transport);
}

async function runChild({ command, args, input, env }) {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  // A child may end without reading its input.
  child.stdin.on('error', () => child.stdin.destroy()).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { code, stdout, stderr };
}

function exit() {
  if (process.stdin.isRaw) setRaw(false);
  process.exit(0);
}

const requests = {
  identify: () => ({
    pid: process.pid,
    bridgePid: transport?.pid,
    protocol: client.getNegotiatedProtocolVersion(),
  }),
  callTool: (call) => client.callTool(call),
  listTools: () => client.listTools(),
  readResource: ({ uri }) => client.readResource({ uri }),
  chdir: ({ folder }) => process.chdir(folder),
  print: ({ output }) => new Promise((resolve) => process.stdout.write(output, resolve)),
  setRaw: ({ raw }) => setRaw(raw),
  startBridge,
  stopBridge: () => client.close(),
  run: runChild,
  spawn: ({ command, args, env, ...options }) =>
    spawn(command, args, { ...options, env: { ...process.env, ...env } }).pid,
};

async function main() {
  if (config.raw && process.stdin.isTTY) setRaw(true);
  if (config.reads) process.stdin.on('data', (chunk) => appendFileSync(config.record, chunk));
  if (config.bridge) await startBridge();
  const test = connectToTest(config.socket);
  for (const [name, handler] of Object.entries(requests)) test.onRequest(name, handler);
  test.onNotification('exit', exit);
  test.onClose(exit);
  test.listen();
}

void main();
