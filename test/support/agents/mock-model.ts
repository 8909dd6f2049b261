import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { geminiResponse, type RequestBody, WIRE_FORMATS, type WireFormat } from './wire-formats';

export type Reply =
  | { text: string }
  /** A shell command. One that writes, such as `touch x`, raises a permission dialog. */
  | { shell: string }
  | { bridgeTool: string; input?: object }
  /** One of the agent's own tools, by the name it has there. */
  | { tool: string; input: object }
  /** Server-sent events as they are, such as an error after the status 200. */
  | { events: string }
  /** `error` adds to the body's error object, or replaces its fields. */
  | { httpError: number; error?: object; headers?: Record<string, string> };

/** A text that gains a piece every PIECE_GAP_MS, until it is told to stop. */
interface Trickle {
  piece: string;
  stopped: boolean;
}

const PIECE_GAP_MS = 150;

export interface ModelRequest {
  url: string;
  body: RequestBody;
  /** False for side requests, such as for a title. They take nothing from the script. */
  main: boolean;
  /** Every string in the body, so that a test can look for text whatever the API. */
  text: string;
  /** The same for each message in the user's name. */
  userMessages: string[];
  /** When it arrived, by `monotonicNow`. */
  at: number;
}

export const DEFAULT_REPLY = 'The mock model has answered.';

/** In milliseconds. All processes share this clock. */
export const monotonicNow = () => Number(process.hrtime.bigint()) / 1e6;

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

function userMessagesIn({ messages, input, contents }: RequestBody) {
  const ofUser = (messages ?? input ?? contents ?? []).filter(({ role }) => role === 'user');
  return ofUser.map((message) => stringsIn(message).join('\n'));
}

type Answer = Exclude<Reply, { httpError: number } | { events: string }>;

function answerOf(reply: Answer, format: WireFormat, body: RequestBody) {
  if ('text' in reply) return reply.text;
  if ('shell' in reply) return format.shellCall(reply.shell, body);
  if ('tool' in reply) return { name: reply.tool, input: reply.input };
  return { ...format.bridgeCall(reply.bridgeTool, body), input: reply.input ?? {} };
}

/** A model on loopback. Each main request takes the next scripted reply, or DEFAULT_REPLY. */
export class MockModel {
  readonly requests: ModelRequest[] = [];
  private readonly replies: (Reply | Promise<Reply> | Trickle)[] = [];
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error) => refuse(response, 400, String(error)));
  });

  static async start() {
    const model = new MockModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get mainRequests() {
    return this.requests.filter(({ main }) => main);
  }

  script(...replies: Reply[]) {
    this.replies.push(...replies);
  }

  forgetScript() {
    this.replies.length = 0;
  }

  /** Scripts a reply that hangs until the returned function is called. */
  hang() {
    let release: (reply: Reply) => void;
    this.replies.push(new Promise((resolve) => (release = resolve)));
    return (reply: Reply = { text: DEFAULT_REPLY }) => release(reply);
  }

  /**
   * Scripts a reply that streams `piece` over and over, until the returned function is called.
   * A "#" in it counts up, since Gemini CLI stops a reply that repeats itself.
   */
  trickle(piece: string) {
    const trickle = { piece, stopped: false };
    this.replies.push(trickle);
    return () => void (trickle.stopped = true);
  }

  async close() {
    this.server.close();
    this.server.closeAllConnections();
    await once(this.server, 'close');
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const [url, at] = [request.url ?? '', monotonicNow()];
    const body: RequestBody = JSON.parse((await readText(request)) || '{}');
    const format = WIRE_FORMATS.find(({ route }) => route.test(url));
    const main = format !== undefined && Boolean(body.tools?.length) && !body.text?.format;
    const said = { text: stringsIn(body).join('\n'), userMessages: userMessagesIn(body) };
    const id = `mock${this.requests.push({ url, body, main, at, ...said })}`;

    if (url.includes(':generateContent')) return sendJson(response, 200, geminiResponse('{}'));
    if (!format) return refuse(response, 404, `The mock model has no route ${url}`);
    const reply = main ? ((await this.replies.shift()) ?? { text: DEFAULT_REPLY }) : { text: 'Mock topic' };
    if ('httpError' in reply) {
      for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
      return refuse(response, reply.httpError, 'The mock model refuses.', reply.error);
    }
    if ('piece' in reply) return sendSlowly(response, reply, format.inPieces(id));
    const stream = 'events' in reply ? reply.events : format.stream(answerOf(reply, format, body), id);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream);
  }
}

async function sendSlowly(
  response: ServerResponse,
  trickle: Trickle,
  events: ReturnType<WireFormat['inPieces']>,
) {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(events.start);
  let [whole, count] = ['', 0];
  do {
    const piece = trickle.piece.replaceAll('#', String(++count));
    response.write(events.piece(piece));
    whole += piece;
    await delay(PIECE_GAP_MS);
  } while (!trickle.stopped && !response.destroyed);
  response.end(events.end(whole));
}

function sendJson(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, code: number, message: string, more?: object) {
  const error = { type: 'invalid_request_error', code, message, ...more };
  sendJson(response, code, { type: 'error', error });
}
