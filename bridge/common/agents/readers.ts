import { isAbsolute } from 'node:path';
import { pathInside } from '../base/files';
import { oneLine } from '../base/text';
import { textAt, valueAt, type Json } from '../base/values';
import { platform } from '../platform/system';
import type { AgentReport, ToolCall } from './definition';

/** For each of an agent's tools, a verb and the field of its input that the verb acts on. */
export type ToolPhrases = Readonly<Record<string, readonly [verb: string, field: string]>>;

const ACTIVITY_LENGTH = 200;
const FILE_VERBS = ['Editing', 'Reading'];

/** A file's path from `folder`, if it is inside it. */
function shortPath(file: string, folder: string | undefined): string {
  if (folder === undefined || !isAbsolute(file) || !isAbsolute(folder)) return file;
  const inside = pathInside(folder, file) ?? '';
  return inside === '' ? file : inside;
}

export function activityLine(text: string | undefined): string | undefined {
  return text === undefined ? undefined : oneLine(text, ACTIVITY_LENGTH);
}

/** The agents' tools that put questions to the user all list them so. */
function firstQuestionIn(input: unknown): string | undefined {
  const questions = valueAt(input, ['questions']);
  return Array.isArray(questions) ? textAt(questions[0], 'question') : undefined;
}

const IMPERATIVES = new Map([
  ['Running', 'Run'],
  ['Editing', 'Edit'],
  ['Reading', 'Read'],
  ['Fetching', 'Fetch'],
  ['Searching', 'Search'],
  ['Delegating', 'Delegate'],
  ['Delegating:', 'Delegate:'],
  ['Using', 'Use'],
]);

/** "Running npm test" as a dialog asks it: "Run npm test?". Other lines are the agent's own, and stay. */
export function questionAbout(activity: string): string {
  const [verb = '', ...rest] = activity.split(' ');
  const imperative = IMPERATIVES.get(verb);
  return imperative === undefined ? activity : `${imperative} ${rest.join(' ')}?`;
}

/** Whether a line names only a tool, or nothing at all. */
export const isVague = (activity: string): boolean => /^(Using|Asking|Awaiting) /.test(activity);

/** A line such as "Running npm test". `folder` is the agent's own. */
export function toolActivity(
  phrases: ToolPhrases,
  tool: string | undefined,
  input: unknown,
  folder: string | undefined,
): string | undefined {
  if (tool === undefined) return undefined;
  const question = firstQuestionIn(input);
  if (question !== undefined) return activityLine(question);
  const phrase = Object.hasOwn(phrases, tool) ? phrases[tool] : undefined;
  const subject = phrase && textAt(input, phrase[1]);
  if (!phrase || subject === undefined) return activityLine(`Using ${tool}`);
  const [verb] = phrase;
  return activityLine(`${verb} ${FILE_VERBS.includes(verb) ? shortPath(subject, folder) : subject}`);
}

/** The same for a payload in the shape that Claude Code and Gemini CLI share. */
export function callActivity(phrases: ToolPhrases, payload: unknown): string | undefined {
  const [tool, input] = [textAt(payload, 'tool_name'), valueAt(payload, ['tool_input'])];
  return toolActivity(phrases, tool, input, textAt(payload, 'cwd'));
}

/** The files that a patch in the `apply_patch` format changes. */
export function patchedFiles(patch = ''): string[] {
  const headings = patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...headings].map(([, file = '']) => file.trim());
}

export const patchedFile = (patch: string | undefined): string | undefined => patchedFiles(patch)[0];

const writes = ([verb]: ToolPhrases[string]): boolean => verb === 'Editing' || verb === 'Running';

export const writingTools = (phrases: ToolPhrases): string[] =>
  Object.entries(phrases).flatMap(([name, phrase]) => (writes(phrase) ? name : []));

export interface CallParts {
  readonly tool: string | undefined;
  readonly input: unknown;
  /** The text in which its `apply_patch` tool has the patch. */
  readonly patch?: string;
  readonly inBackground?: boolean;
  /** Matches the names that the agent gives to the tools of MCP servers. */
  readonly serverTools: RegExp;
}

export function toolCall(phrases: ToolPhrases, parts: CallParts): ToolCall | undefined {
  const { tool = '', input, patch, inBackground = false, serverTools } = parts;
  const phrase = Object.hasOwn(phrases, tool) ? phrases[tool] : undefined;
  if (!phrase) return serverTools.test(tool) && !/socratic.shell/.test(tool) ? { kind: 'opaque' } : undefined;
  if (!writes(phrase)) return undefined;
  const subject = textAt(input, phrase[1]);
  const files = tool === 'apply_patch' ? patchedFiles(patch) : [subject ?? []].flat();
  if (phrase[0] === 'Editing' && files.length > 0) return { kind: 'edit', files };
  const folder = textAt(input, 'workdir') ?? textAt(input, 'dir_path');
  return subject === undefined
    ? { kind: 'opaque' }
    : { kind: 'shell', command: subject, inBackground, folder };
}

/** The parts of a payload in the shape that Claude Code, Codex and Gemini CLI share. */
export function callParts(payload: unknown): CallParts {
  return {
    tool: textAt(payload, 'tool_name'),
    input: valueAt(payload, ['tool_input']),
    serverTools: /^mcp_/,
  };
}

export type HookReaders = Readonly<Record<string, (payload: unknown) => AgentReport | undefined>>;

/**
 * Makes `readHook` from one reader for each event.
 *
 * A sub-agent runs beside its parent, and may outlast the parent's turn or go on behind a dialog. So its
 * events say nothing of the state, unless it opens a dialog itself.
 */
export function hookReader(readers: HookReaders, isSubagent: (payload: unknown) => boolean = () => false) {
  return (event: string, payload: unknown): AgentReport | undefined => {
    const report = Object.hasOwn(readers, event) ? readers[event]?.(payload) : undefined;
    if (!report) return undefined;
    if (isSubagent(payload)) {
      if (report.state === 'waiting') return report;
      return report.state === 'working' && report.activity !== undefined
        ? { activity: report.activity }
        : undefined;
    }
    const transcript = textAt(payload, 'transcript_path') ?? textAt(payload, 'transcriptPath');
    const turnKey = textAt(payload, 'prompt_id') ?? textAt(payload, 'turn_id');
    const conversation = ['session_id', 'sessionId', 'sessionID']
      .map((key) => textAt(payload, key))
      .find((id) => id !== undefined);
    return {
      ...report,
      folder: textAt(payload, 'cwd'),
      transcript,
      ...(turnKey !== undefined && { turnKey }),
      ...(conversation !== undefined && { conversation }),
    };
  };
}

/** The readers of the events that Claude Code and Codex have in common. */
export function sharedReaders(describeTool: (payload: unknown) => string | undefined): HookReaders {
  return {
    // Compaction starts a new session in the middle of a turn.
    SessionStart: (payload) => (textAt(payload, 'source') === 'compact' ? {} : { state: 'idle' }),
    PreToolUse: (payload) => ({ state: 'working', activity: describeTool(payload) }),
    PermissionRequest: (payload) => ({ state: 'waiting', activity: describeTool(payload) }),
    PostToolUse: () => ({ state: 'working' }),
  };
}

export function hookOutput(value: Json): string {
  const json = JSON.stringify(value);
  return platform.hooks?.printable(json) ?? json;
}

/** The prompt hook's output for Claude Code, Codex and Gemini CLI. */
export function additionalContext(hookEventName: string, text: string): string {
  return hookOutput({ hookSpecificOutput: { hookEventName, additionalContext: text } });
}
