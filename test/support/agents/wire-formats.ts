/** The four model APIs that the agents speak, as far as a reply or one tool call needs. */

export interface RequestBody {
  tools?: OfferedTool[];
  text?: { format?: unknown };
  /** Each API has its own name for the conversation. */
  messages?: { role?: string }[];
  input?: { role?: string }[];
  contents?: { role?: string }[];
}

interface OfferedTool {
  name?: string;
  function?: { name: string };
  functionDeclarations?: { name: string }[];
  tools?: { name: string }[];
}

export interface ToolCall {
  name: string;
  namespace?: string;
  input: object;
}

export interface WireFormat {
  route: RegExp;
  shellCall(command: string, body: RequestBody): ToolCall;
  bridgeCall(tool: string, body: RequestBody): Omit<ToolCall, 'input'>;
  /** The server-sent events of one answer. `id` is unique to it. */
  stream(answer: string | ToolCall, id: string): string;
  /** The events of a text that arrives in pieces. */
  inPieces(id: string): { start: string; piece(text: string): string; end(whole: string): string };
}

const data = (...chunks: object[]) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('');
const events = (...chunks: ({ type: string } & Record<string, unknown>)[]) =>
  chunks.map((chunk) => `event: ${chunk.type}\n${data(chunk)}`).join('');

function offered(names: (string | undefined)[], tool: string) {
  const name = names.find((name) => name?.includes('socratic') && name.endsWith(tool));
  if (!name) throw new Error(`The agent did not offer the model the bridge's tool ${tool}.`);
  return { name };
}

const anthropic: WireFormat = {
  route: /\/v1\/messages(\?|$)/,
  shellCall: (command) => ({ name: 'Bash', input: { command } }),
  // Claude Code defers MCP tools, so they are not in the request.
  bridgeCall: (tool) => ({ name: `mcp__socratic-shell__${tool}` }),
  stream(answer, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta, stop] =
      typeof answer === 'string'
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: answer }, 'end_turn']
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: answer.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(answer.input) },
            'tool_use',
          ];
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: 'mock',
      content: [],
      usage,
    };
    return events(
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: stop }, usage },
      { type: 'message_stop' },
    );
  },
  inPieces(id) {
    const [message, block, , ...ending] = this.stream('', id).split(/(?<=\n\n)/);
    return {
      start: message + block,
      piece: (text) => events({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } }),
      end: () => ending.join(''),
    };
  },
};

const responses: WireFormat = {
  route: /\/v1\/responses$/,
  shellCall: (cmd) => ({
    name: 'exec_command',
    input: { cmd, sandbox_permissions: 'require_escalated', justification: 'The test needs it.' },
  }),
  bridgeCall(tool, { tools = [] }) {
    const namespace = tools.find((group) => group.tools?.some(({ name }) => name === tool))?.name;
    if (!namespace) throw new Error(`The agent did not offer the model the bridge's tool ${tool}.`);
    return { name: tool, namespace };
  },
  stream(answer, id) {
    const item =
      typeof answer === 'string'
        ? { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: answer }] }
        : {
            type: 'function_call',
            call_id: id,
            name: answer.name,
            namespace: answer.namespace,
            arguments: JSON.stringify(answer.input),
          };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return events(
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    );
  },
  inPieces(id) {
    const item = { type: 'message', role: 'assistant', id, content: [] };
    return {
      start: events(
        { type: 'response.created', response: { id } },
        { type: 'response.output_item.added', item },
      ),
      piece: (delta) => events({ type: 'response.output_text.delta', item_id: id, delta }),
      end: (whole) => this.stream(whole, id).replace(/^.*?\n\n/s, ''),
    };
  },
};

export function geminiResponse(answer: string | ToolCall) {
  const part =
    typeof answer === 'string'
      ? { text: answer }
      : { functionCall: { name: answer.name, args: answer.input } };
  return { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] };
}

const gemini: WireFormat = {
  route: /:streamGenerateContent/,
  shellCall: (command) => ({ name: 'run_shell_command', input: { command } }),
  bridgeCall: (tool, { tools = [] }) =>
    offered(
      tools.flatMap((group) => group.functionDeclarations ?? []).map(({ name }) => name),
      tool,
    ),
  stream: (answer) => data(geminiResponse(answer)),
  inPieces: () => ({
    start: '',
    piece: (text) => data({ candidates: [{ content: { role: 'model', parts: [{ text }] } }] }),
    end: () => data(geminiResponse('')),
  }),
};

const functionsOf = ({ tools = [] }: RequestBody) => tools.map((entry) => entry.function?.name);

const chat: WireFormat = {
  route: /\/v1\/chat\/completions$/,
  shellCall: (command, body) => ({
    name: ['shell', 'run_shell_command'].find((name) => functionsOf(body).includes(name)) ?? 'bash',
    input: { command, description: 'Run the command' },
  }),
  // Qwen Code defers MCP tools, and names them only in a message.
  bridgeCall: (tool, body) =>
    offered([...functionsOf(body), ...(JSON.stringify(body.messages).match(/mcp__[\w-]+/g) ?? [])], tool),
  stream(answer, id) {
    const chunk = (delta: object, reason: string | null) => ({
      id,
      object: 'chat.completion.chunk',
      model: 'mock',
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    if (typeof answer === 'string')
      return `${data(chunk({ role: 'assistant', content: answer }, null), chunk({}, 'stop'))}data: [DONE]\n\n`;
    const call = { name: answer.name, arguments: JSON.stringify(answer.input) };
    const delta = { role: 'assistant', tool_calls: [{ index: 0, id, type: 'function', function: call }] };
    return `${data(chunk(delta, null), chunk({}, 'tool_calls'))}data: [DONE]\n\n`;
  },
  inPieces(id) {
    const eventsOf = (text: string) => this.stream(text, id).split(/(?<=\n\n)/);
    return { start: '', piece: (text) => eventsOf(text)[0], end: () => eventsOf('').slice(1).join('') };
  },
};

export const WIRE_FORMATS = [anthropic, responses, gemini, chat];
