import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface EndpointRequest {
  url: string;
  authorization: string | undefined;
  model: string;
  /** The last message, which holds the transcript. */
  text: string;
  /** The client gave up before an answer. */
  abandoned: boolean;
}

/** A reply's text, or a function that writes the response, or never does. */
export type Answer = string | ((response: ServerResponse) => void);

export const httpStatus =
  (status: number, headers: Record<string, string> = {}, body = '{"error":{}}'): Answer =>
  (response) =>
    void response.writeHead(status, headers).end(body);
export const silence: Answer = () => undefined;

/** An OpenAI-compatible server on loopback, which gives every request the current `answer`. */
export class MockEndpoint {
  answer: Answer = 'Trying things out';
  readonly requests: EndpointRequest[] = [];
  private readonly server = createServer(async (request, response) => {
    const { model, messages } = JSON.parse((await readText(request).catch(() => '')) || '{}');
    const { url = '', headers } = request;
    const seen = {
      url,
      authorization: headers.authorization,
      model,
      text: messages?.at(-1).content,
      abandoned: false,
    };
    this.requests.push(seen);
    response.on('close', () => (seen.abandoned = !response.writableEnded));
    if (typeof this.answer !== 'string') this.answer(response);
    else
      response.end(JSON.stringify({ choices: [{ message: { role: 'assistant', content: this.answer } }] }));
  });

  static async start() {
    const endpoint = new MockEndpoint();
    await once(endpoint.server.listen(0, '127.0.0.1'), 'listening');
    return endpoint;
  }

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  get last() {
    return this.requests.at(-1)!;
  }

  async close() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }
}
