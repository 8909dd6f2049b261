// The process of a StandInAgent. It loads no MCP client, so that fifty of them start quickly.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connectToTest } from '../control-channel';

const [socket, launcher] = process.argv.slice(2);

function takeTerminal() {
  // Node skips a change to the mode that it believes to be on, and the shell has reset it after a suspension.
  process.stdin.setRawMode(false);
  process.stdin.setRawMode(true);
}

function hook({ event, payload }) {
  return new Promise((resolve, reject) => {
    execFile(launcher, ['hook', 'claude', event], { maxBuffer: 1 << 24 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    ).stdin!.end(JSON.stringify({ hook_event_name: event, cwd: process.cwd(), ...payload }));
  });
}

async function main() {
  takeTerminal();
  const bridge = spawn(launcher, ['mcp'], { stdio: ['pipe', 'pipe', 'ignore'] });
  const send = (message: object) => bridge.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'claude-code', version: '1.0.0' };
  send({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
  });
  await once(bridge.stdout, 'data');
  send({ method: 'notifications/initialized' });

  const test = connectToTest(socket);
  test.onRequest('identify', () => ({ pid: process.pid, bridgePid: bridge.pid }));
  test.onRequest('print', ({ output }) => void process.stdout.write(output));
  test.onRequest('takeTerminal', takeTerminal);
  test.onRequest('hook', hook);
  test.onClose(() => process.exit(0));
  test.listen();
  process.stdin.setEncoding('utf8').on('data', (text) => void test.sendNotification('input', { text }));
}

void main();
