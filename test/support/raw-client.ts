import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { StreamMessageReader } from 'vscode-jsonrpc/node';
import { PROTOCOL_VERSION } from '../../bridge/common/protocol/messages';
import { waitFor } from './wait';

export function frame(body: object | string | Buffer) {
  const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
  const bytes = Buffer.from(isRaw ? body : JSON.stringify({ jsonrpc: '2.0', ...body }));
  return Buffer.concat([Buffer.from(`Content-Length: ${bytes.length}\r\n\r\n`), bytes]);
}

/** A client of a window's socket that shares no code with the bridge, and can send any bytes. */
export class RawClient {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  readonly received: any[] = [];
  private lastId = 0;

  private constructor(readonly socket: net.Socket) {}

  static async connect(path: string, { reads = true } = {}) {
    const client = new RawClient(net.connect(path));
    await once(client.socket, 'connect');
    // A refusal can close the socket under a write.
    client.socket.on('error', () => undefined);
    if (reads) new StreamMessageReader(client.socket).listen((message) => client.received.push(message));
    return client;
  }

  /** The answer, with its `result` or `error`. */
  request(method: string, params: unknown = {}) {
    const id = ++this.lastId;
    this.socket.write(frame({ id, method, params }));
    return waitFor(`the answer to ${method}`, () => this.received.find((message) => message.id === id));
  }

  async open() {
    assert.equal(
      (await this.request('open', { protocol: PROTOCOL_VERSION })).result.protocol,
      PROTOCOL_VERSION,
    );
    return this;
  }

  async notification(method: string) {
    return (await waitFor(method, () => this.received.find((message) => message.method === method))).params;
  }

  /** Waits for the window's last words, and for it to hang up. */
  async refusal(): Promise<string> {
    const { reason } = await this.notification('refused');
    await waitFor('the window to hang up', () => this.socket.readableEnded || this.socket.destroyed);
    return reason;
  }
}
