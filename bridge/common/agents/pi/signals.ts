import { textAt, valueAt } from '../../base/values';
import type { AgentReport, AgentSignals } from '../definition';
import {
  activityLine,
  hookReader,
  toolActivity,
  toolCall,
  writingTools,
  type HookReaders,
  type ToolPhrases,
} from '../readers';
import { called, itemsOf, recordsIn, said, textsOf, type TranscriptMessage } from '../transcript';
import { troubleFrom } from '../trouble';

const TOOLS: ToolPhrases = {
  bash: ['Running', 'command'],
  powershell: ['Running', 'command'],
  edit: ['Editing', 'path'],
  write: ['Editing', 'path'],
  read: ['Reading', 'path'],
  ls: ['Reading', 'path'],
  grep: ['Searching for', 'pattern'],
  find: ['Searching for', 'pattern'],
};
/** An extension's tool can have any name, and change anything. The calls of a `codemode` script have hooks of their own. */
const FOREIGN_TOOL = /^(?!(codemode|tool_search)$)./;

function readEnd(payload: unknown): AgentReport {
  if (valueAt(payload, ['aborted']) === true) return { state: 'idle', ending: 'interrupted' };
  if (valueAt(payload, ['error']) === undefined)
    return { state: 'idle', ending: 'normal', reply: textAt(payload, 'reply') };
  const trouble = troubleFrom(textAt(payload, 'error'), false);
  return { state: 'failed', activity: activityLine(trouble.message), trouble };
}

/** The payloads are those of our extension. */
const HOOKS: HookReaders = {
  session_start: () => ({ state: 'idle' }),
  prompt: (payload) => ({ state: 'working', prompt: textAt(payload, 'prompt') }),
  tool_call(payload) {
    const [tool, input] = [textAt(payload, 'tool'), valueAt(payload, ['input'])];
    return { state: 'working', activity: toolActivity(TOOLS, tool, input, textAt(payload, 'cwd')) };
  },
  // Calls run side by side, so one can end behind another's dialog.
  tool_end: () => ({}),
  dialog: (payload) => ({ state: 'waiting', activity: activityLine(textAt(payload, 'title')) }),
  work: () => ({ state: 'working' }),
  retry: (payload) => ({ state: 'working', trouble: troubleFrom(textAt(payload, 'error'), true) }),
  turn_end: readEnd,
};

function messagesOf(record: unknown): TranscriptMessage[] {
  const [role, content] = [textAt(record, 'message', 'role'), valueAt(record, ['message', 'content'])];
  // Any later text is what the prompt hook added.
  if (role === 'user') return said(role, textsOf(content).slice(0, 1));
  if (role !== 'assistant') return [];
  const calls = itemsOf(content).filter((part) => textAt(part, 'type') === 'toolCall');
  return [
    ...said(role, textsOf(content)),
    ...calls.flatMap((call) => called(TOOLS, textAt(call, 'name'), valueAt(call, ['arguments']))),
  ];
}

export const signals: AgentSignals = {
  promptEvent: 'prompt',
  replyEvent: 'turn_end',
  tools: {
    before: 'tool_call',
    after: ['tool_end'],
    names: writingTools(TOOLS),
    read(payload) {
      const [tool, input] = [textAt(payload, 'tool'), valueAt(payload, ['input'])];
      return toolCall(TOOLS, { tool, input, serverTools: FOREIGN_TOOL });
    },
  },
  addToTurn: (text) => text,
  readHook: hookReader(HOOKS),
  readTranscript: (tail) => recordsIn(tail).flatMap(messagesOf),
};
