import { OWN_FILE_MARK, SERVER_NAME } from '../base/constants';
import { shellQuote } from '../base/text';
import type { Json } from '../base/values';
import type { HookForms } from '../platform/platform';
import { platform } from '../platform/system';

/** The terms in which an agent's file says how to connect it. The engines that act on them are in setup/. */

export { OWN_FILE_MARK, SERVER_NAME };

/** `send_message` reaches another agent, so the user always gets the agent's dialog for it. */
export const PRE_ALLOWED_TOOLS = [
  'get_attachment',
  'get_selection',
  'get_diagnostics',
  'show_code',
  'report_status',
  'read_inbox',
  'reply_to_comment',
] as const;

export interface UserPlace {
  readonly home: string;
  readonly environment: NodeJS.ProcessEnv;
}

export interface ConnectionContext extends UserPlace {
  /** The absolute path of the `socratic-shell` launcher. */
  readonly launcher: string;
}

/** `experimental` is the agent's switch for unfinished features, where its `channel` runs only with that on. */
export const PURPOSES = ['bridge', 'hooks', 'tools', 'daemon', 'channel', 'experimental'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Sets the value at `path`, or with `append` adds it to the list there. */
export interface ConfigEntry {
  readonly purpose: Purpose;
  readonly path: readonly string[];
  readonly value: Json;
  readonly append?: boolean;
}

/** A file that the user and other tools also write. */
export interface SharedFile {
  readonly path: string;
  /** Other names that the agent reads. The first that exists is edited instead of `path`. */
  readonly alternatives?: readonly string[];
  readonly format: 'json' | 'toml';
  readonly entries: readonly ConfigEntry[];
}

/** A file that is wholly ours. */
export interface OwnFile {
  readonly path: string;
  readonly purpose: Purpose;
  readonly text: string;
}

export interface LaunchContext extends ConnectionContext {
  /** What this launch has to bring, because the user's own configuration lacks it. */
  readonly needs: ReadonlySet<Purpose>;
  /** Adds a private folder of files to the launch, and gives its path. What is not text is written as JSON. */
  readonly addFiles: (contents: Readonly<Record<string, Json>>) => string;
  /** Runs the agent to learn it. */
  readonly majorVersion: () => Promise<number | undefined>;
}

export interface LaunchAdditions {
  readonly args: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
}

export interface AgentConnection {
  files(context: ConnectionContext): readonly (SharedFile | OwnFile)[];
  /** What the user should know before agreeing to each part. */
  readonly notices?: Readonly<Partial<Record<Purpose, string>>>;
  /** The agent's first major version that cannot use what an earlier release has put in its settings. */
  failsFrom?(context: ConnectionContext): number | undefined;
  /** Connects one launch. Absent, or undefined, when there is no way to. */
  launch?(context: LaunchContext): LaunchAdditions | undefined | Promise<LaunchAdditions | undefined>;
}

/** An empty variable counts as unset. */
export function folderFrom(variable: string | undefined, fallback: string): string {
  return variable === undefined || variable === '' ? fallback : variable;
}

export function bridgeCommand(launcher: string): { command: string; args: string[] } {
  const [command, ...args] = platform.launcher.commandLine(launcher, 'mcp');
  return { command, args };
}

/** Always succeeds, even once the launcher is deleted: a failing hook can block the agent's turn. */
export function hookCommand(launcher: string, agent: string, event: string): string {
  const program = shellQuote(launcher);
  return `test -x ${program} && ${program} hook ${agent} ${event} || true`;
}

/** How an agent's hooks are written. */
export interface HookStyle {
  readonly agent: string;
  /** The fields that take the place of `command`, where the agent runs hooks with no POSIX shell. */
  readonly fieldsFrom: (forms: HookForms) => Readonly<Record<string, Json>>;
}

/** Undefined where `hookCommand` serves. */
export function hookFields(launcher: string, { agent, fieldsFrom }: HookStyle, event: string) {
  return platform.hooks && fieldsFrom(platform.hooks.formsOf(launcher, ['hook', agent, event]));
}

/** A hook in the shape that Claude Code, Codex and Gemini CLI share. */
export function hookGroup(launcher: string, style: HookStyle, event: string): Json {
  const fields = hookFields(launcher, style, event) ?? { command: hookCommand(launcher, style.agent, event) };
  return { hooks: [{ type: 'command', ...fields }] };
}

export function hookEntries(launcher: string, style: HookStyle, events: readonly string[]): ConfigEntry[] {
  return events.map((event) => ({
    purpose: 'hooks',
    path: ['hooks', event],
    value: hookGroup(launcher, style, event),
    append: true,
  }));
}

/** The same hooks as the whole of a `hooks` setting, for one launch. */
export function hooksSetting(launcher: string, style: HookStyle, events: readonly string[]): Json {
  return Object.fromEntries(events.map((event) => [event, [hookGroup(launcher, style, event)]]));
}

/** One entry for each field, so that fields which the user adds beside them are left alone. */
export function bridgeEntries(parent: string, server: Readonly<Record<string, Json>>): ConfigEntry[] {
  return Object.entries(server).map(([key, value]) => ({
    purpose: 'bridge',
    path: [parent, SERVER_NAME, key],
    value,
  }));
}

/** Our tools as Claude Code and Qwen Code name them in `permissions.allow`. */
export const ALLOW_RULES = PRE_ALLOWED_TOOLS.map((tool) => `mcp__${SERVER_NAME}__${tool}`);
export const ALLOW_ENTRIES: readonly ConfigEntry[] = ALLOW_RULES.map((value) => ({
  purpose: 'tools',
  path: ['permissions', 'allow'],
  value,
  append: true,
}));
