/** What our plugins tell. Those of both versions send the same events, each with its version's tools and errors. */
import { isRecord, textAt, valueAt } from '../../base/values';
import type { AgentReport, AgentSignals } from '../definition';
import {
  activityLine,
  hookReader,
  patchedFile,
  toolActivity,
  toolCall,
  writingTools,
  type HookReaders,
  type ToolPhrases,
} from '../readers';
import { troubleFrom, type Trouble } from '../trouble';

const TOOLS: ToolPhrases = {
  bash: ['Running', 'command'],
  shell: ['Running', 'command'],
  edit: ['Editing', 'filePath'],
  write: ['Editing', 'filePath'],
  apply_patch: ['Editing', 'filePath'],
  patch: ['Editing', 'filePath'],
  read: ['Reading', 'filePath'],
  grep: ['Searching for', 'pattern'],
  glob: ['Searching for', 'pattern'],
  webfetch: ['Fetching', 'url'],
  task: ['Delegating:', 'description'],
  subagent: ['Delegating:', 'description'],
};
const DIALOGS: ToolPhrases = { bash: ['Running', 'command'], edit: ['Editing', 'filepath'] };
/** Other events can come from a session that goes on working after the user has left it. */
const CONVERSATION_EVENTS = ['chat.message', 'session.shown'];

/** A tool's input, with its file under opencode 1's name. */
function inputOf(payload: unknown): unknown {
  const args = valueAt(payload, ['args']);
  const filePath = patchedFile(textAt(args, 'patchText')) ?? textAt(args, 'filePath') ?? textAt(args, 'path');
  return isRecord(args) ? { ...args, filePath } : undefined;
}

/** opencode 1 has an error's fields under `data`. */
function troubleOf(payload: unknown, isRetrying: boolean): Trouble {
  const error = valueAt(payload, ['error', 'data']) ?? valueAt(payload, ['error']);
  const status = valueAt(error, ['statusCode']) ?? valueAt(error, ['status']);
  // opencode 2's types for a limit are such as "provider.rate-limit", "provider.free-limit" and "provider.quota".
  const isLimit = status === 429 || /^provider\..*(-limit|quota)$/.test(textAt(error, 'type') ?? '');
  return troubleFrom(
    textAt(error, 'message') ?? textAt(payload, 'error', 'name'),
    isRetrying,
    isLimit ? 429 : undefined,
  );
}

function readError(payload: unknown): AgentReport {
  if (textAt(payload, 'error', 'name') === 'MessageAbortedError')
    return { state: 'idle', ending: 'interrupted' };
  const trouble = troubleOf(payload, false);
  return { state: 'failed', activity: activityLine(trouble.message), trouble };
}

function dialogActivity(payload: unknown): string | undefined {
  const [tool, folder] = [textAt(payload, 'tool'), textAt(payload, 'cwd')];
  return tool === undefined
    ? toolActivity(DIALOGS, textAt(payload, 'permission'), valueAt(payload, ['metadata']), folder)
    : toolActivity(TOOLS, tool, inputOf(payload), folder);
}

const HOOKS: HookReaders = {
  'session.shown': () => ({}),
  'chat.message': (payload) => ({ state: 'working', prompt: textAt(payload, 'prompt') }),
  'tool.execute.before': (payload) => ({
    state: 'working',
    activity: toolActivity(TOOLS, textAt(payload, 'tool'), inputOf(payload), textAt(payload, 'cwd')),
  }),
  'permission.asked': (payload) => ({ state: 'waiting', activity: dialogActivity(payload) }),
  'permission.replied': () => ({ state: 'working' }),
  'question.asked': () => ({ state: 'waiting', activity: 'Asking a question' }),
  'question.replied': () => ({ state: 'working' }),
  'question.rejected': () => ({ state: 'working' }),
  'session.retry': (payload) => ({ state: 'working', trouble: troubleOf(payload, true) }),
  'session.working': () => ({ state: 'working' }),
  'session.error': readError,
  'session.idle'(payload) {
    if (valueAt(payload, ['error']) !== undefined) return readError(payload);
    if (valueAt(payload, ['denied']) === true) return { state: 'idle', ending: 'interrupted' };
    return { state: 'idle', ending: 'normal', reply: textAt(payload, 'reply') };
  },
};

const readHook = hookReader(HOOKS, (payload) => valueAt(payload, ['subagent']) === true);

export const signals: AgentSignals = {
  promptEvent: 'chat.message',
  tellsOfQueuedPrompts: true,
  replyEvent: 'session.idle',
  tools: {
    before: 'tool.execute.before',
    after: ['tool.execute.after'],
    names: writingTools(TOOLS),
    read(payload) {
      const [tool, input] = [textAt(payload, 'tool'), inputOf(payload)];
      const call = toolCall(TOOLS, {
        tool: tool === 'patch' ? 'apply_patch' : tool,
        input,
        patch: textAt(input, 'patchText'),
        inBackground: valueAt(input, ['background']) === true,
        serverTools: /_/,
      });
      // The plugin of an earlier release lets the tool run while its hook does.
      return call && valueAt(payload, ['waits']) !== true ? { kind: 'opaque' } : call;
    },
  },
  addToTurn: (text) => text,
  readHook(event, payload) {
    // The answer to a dialog counts even when a sub-agent opened it, since no other signal would clear it.
    if (/^(permission|question)\.re(plied|jected)$/.test(event)) return HOOKS[event]?.(payload);
    const report = readHook(event, payload);
    return !report || CONVERSATION_EVENTS.includes(event) ? report : { ...report, conversation: undefined };
  },
};
