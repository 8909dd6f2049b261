import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import {
  AbstractMessageWriter,
  createMessageConnection,
  ErrorCodes,
  ResponseError,
  StreamMessageReader,
  type Message,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import * as z from 'zod/mini';
import { MAX_BACKLOG, MAX_MESSAGE_BYTES } from '../base/constants';
import { messageOf } from '../base/errors';
import { oneLine } from '../base/text';
import { withTimeLimit } from '../base/time';
import { parseJson } from '../base/values';
import { refused, type Notification, type Request } from './messages';
import { checkDepth, FrameGuard, InvalidMessage, validate } from './validation';

const LAST_WORDS_TIMEOUT_MS = 1000;
/** A window that is frozen, or has lost its remote connection, would hold up an agent's turn for good. */
const REQUEST_TIMEOUT_MS = 15_000;
const MAX_REASON_LENGTH = 500;

const envelope = z
  .looseObject({
    jsonrpc: z.literal('2.0'),
    id: z.optional(z.union([z.number(), z.string(), z.null()])),
    method: z.optional(z.string()),
  })
  .check(z.refine((message) => ['method', 'result', 'error'].some((key) => key in message)));

function frame(message: object): string {
  const body = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** Writes at once. The library's writer waits for turns of the event loop, and so behind any other work. */
class PromptWriter extends AbstractMessageWriter {
  constructor(private readonly send: (text: string) => void) {
    super();
  }

  write(message: Message): Promise<void> {
    this.send(frame(message));
    return Promise.resolve();
  }

  end(): void {
    // The socket is the Peer's to close.
  }
}

/** One end of a socket: JSON-RPC with every message bounded and checked against its schema. */
export class Peer {
  /** Settles when the socket has closed, with the reason if either end refused the other. */
  readonly closed: Promise<string | undefined>;
  private readonly connection: MessageConnection;
  private refusal?: string;
  private backlog = 0;

  constructor(private readonly socket: Socket) {
    const reader = new StreamMessageReader(this.guardedInput(), {
      contentTypeDecoder: { name: 'application/json', decode: (body) => Promise.resolve(this.decode(body)) },
    });
    reader.partialMessageTimeout = 0;
    reader.onError((error) => this.refuse(error.message));
    const writer = new PromptWriter((text) => this.send(text));
    this.connection = createMessageConnection(reader, writer, undefined, {
      messageStrategy: {
        handleMessage: (message, next) => {
          this.backlog--;
          return this.refusal === undefined ? next(message) : undefined;
        },
      },
    });
    this.closed = new Promise((resolve) => {
      // An error is always followed by the close.
      socket.on('error', () => undefined);
      socket.once('close', () => {
        // What has arrived is still handled, so that an answer just before the close counts.
        setImmediate(() => {
          resolve(this.refusal);
          this.connection.dispose();
        });
      });
    });
    this.connection.listen();
  }

  get isOpen(): boolean {
    return !this.socket.destroyed && this.refusal === undefined;
  }

  async request<Params, Result>(
    type: Request<Params, Result>,
    params: Params,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Result> {
    const late = `The editor window has not answered in ${timeoutMs / 1000} s. It may be busy or disconnected.`;
    try {
      const result = await withTimeLimit(this.connection.sendRequest(type.method, params), timeoutMs, late);
      return validate(type.result, result, `answer to ${type.method}`);
    } catch (error) {
      if (!this.isOpen) throw new Error(this.refusal ?? 'The connection closed.', { cause: error });
      if (error instanceof ResponseError && error.code === ErrorCodes.MethodNotFound) {
        throw new Error('The editor window runs an older Socratic Shell. Reload it.', { cause: error });
      }
      throw error;
    }
  }

  notify<Params>(type: Notification<Params>, params: Params): void {
    if (!this.isOpen) return;
    this.connection.sendNotification(type.method, params).catch(() => this.close());
  }

  /** What `handler` throws reaches the caller as the error's message. */
  onRequest<Params, Result>(
    type: Request<Params, Result>,
    handler: (params: Params) => Result | Promise<Result>,
  ): void {
    this.connection.onRequest(type.method, async (params: unknown) => {
      try {
        return await handler(validate(type.params, params, type.method));
      } catch (error) {
        const code = error instanceof InvalidMessage ? ErrorCodes.InvalidParams : ErrorCodes.InvalidRequest;
        throw new ResponseError(code, messageOf(error));
      }
    });
  }

  onNotification<Params>(type: Notification<Params>, handler: (params: Params) => void): void {
    this.connection.onNotification(type.method, (params: unknown) => {
      try {
        handler(validate(type.params, params, type.method));
      } catch (error) {
        this.refuse(messageOf(error));
      }
    });
  }

  /** Reports each request or notification that has no handler. A request is answered with an error. */
  onUnknownMethod(listener: () => void): void {
    this.connection.onNotification(listener);
    this.connection.onRequest(() => {
      listener();
      return new ResponseError(ErrorCodes.MethodNotFound, 'There is no such method on this connection.');
    });
  }

  /** Tells the other end why, and closes. */
  refuse(reason: string): void {
    if (!this.isOpen) return;
    this.refusal = reason;
    this.socket.end(frame({ jsonrpc: '2.0', method: refused.method, params: { reason } }));
    setTimeout(() => this.close(), LAST_WORDS_TIMEOUT_MS).unref();
  }

  close(): void {
    this.socket.destroy();
  }

  private guardedInput(): PassThrough {
    const input = new PassThrough();
    const guard = new FrameGuard();
    this.socket.on('data', (chunk: Buffer) => {
      if (!this.isOpen) return;
      try {
        guard.inspect(chunk);
        input.write(chunk);
      } catch (error) {
        this.refuse(messageOf(error));
      }
    });
    return input;
  }

  /** What a peer leaves unread gathers in the socket, where it is counted. */
  private send(text: string): void {
    if (!this.isOpen) return;
    this.socket.write(Buffer.from(text));
    if (this.socket.writableLength > 2 * MAX_MESSAGE_BYTES) this.refuse('Answers are not being read.');
  }

  private decode(body: Uint8Array): Message {
    if (!this.isOpen && this.backlog > MAX_BACKLOG) throw new Error('The connection is closing.');
    checkDepth(body);
    const content = parseJson(Buffer.from(body).toString());
    if (content === undefined) throw new Error('A message is not valid JSON.');
    const message = validate(envelope, content, 'JSON-RPC message');
    if (message.method === refused.method) {
      const { reason } = validate(refused.params, message.params, refused.method);
      this.refusal = oneLine(reason, MAX_REASON_LENGTH);
      this.close();
    }
    if (++this.backlog > MAX_BACKLOG) throw new Error(`More than ${MAX_BACKLOG} messages are waiting.`);
    return message;
  }
}
