import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { shellQuote } from './fake-agent/fake-agent';
import type { HeadlessEditor } from './headless/editor';
import type { HeadlessWindow } from './headless/window';
import { waitFor } from './wait';

const RELAY = `
const [path, launcher] = process.argv.slice(2);
const bridge = require('node:child_process').spawn(launcher, ['mcp']);
const test = require('node:net').connect(path).on('close', () => process.exit());
bridge.stdout.pipe(test).pipe(bridge.stdin);
`;

export type Protocol = '2025' | '2026-07-28';

/** A session whose bridge talks to the official MCP client in this process, through a relay on its terminal. */
export async function startRelayAgent(
  editor: HeadlessEditor,
  window: HeadlessWindow,
  name: string,
  protocol: Protocol,
) {
  const terminal = await editor.openTerminal(window);
  const [program, address] = ['relay.cjs', 'mcp.sock'].map((file) => path.join(terminal.folder, file));
  writeFileSync(program, RELAY);
  const server = createServer().listen(address);
  const connected = once(server, 'connection') as Promise<[Socket]>;
  await terminal.run([process.execPath, program, address, editor.launcher].map(shellQuote).join(' '));
  const [socket] = await connected;
  server.close();
  socket.on('error', () => socket.destroy());

  const mode = protocol === '2025' ? 'legacy' : { pin: protocol };
  const client = new Client({ name, version: '1.0.0' }, { versionNegotiation: { mode } });
  const updates: string[] = [];
  client.setNotificationHandler(
    'notifications/resources/updated',
    ({ params }) => void updates.push(params.uri),
  );
  // Both ends of stdio use the same framing, and only the server's transport takes streams.
  await client.connect(new StdioServerTransport(socket, socket));
  const id = await waitFor(`${name} to be a session`, () =>
    window.evaluate(
      ({ core }, agent) => core.sessions.all().find((session) => session.agent === agent)?.id,
      name,
    ),
  );

  return {
    id,
    client,
    terminal,
    updates,
    /** Gives the function that ends the subscription. */
    async subscribe(uri: string): Promise<() => Promise<unknown>> {
      if (protocol === '2025') {
        await client.subscribeResource({ uri });
        return () => client.unsubscribeResource({ uri });
      }
      const subscription = await client.listen({ resourceSubscriptions: [uri] });
      return () => subscription.close();
    },
    async readJson(uri: string) {
      const [content] = (await client.readResource({ uri })).contents;
      return JSON.parse((content as { text: string }).text);
    },
    async call(tool: string, args: Record<string, unknown> = {}) {
      const { isError = false, content } = await client.callTool({ name: tool, arguments: args });
      return { isError, text: (content as { text: string }[])[0].text };
    },
    exit: () => void socket.destroy(),
  };
}
export type RelayAgent = Awaited<ReturnType<typeof startRelayAgent>>;
