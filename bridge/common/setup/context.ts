import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { PURPOSES, type ConnectionContext, type Purpose } from '../agents/connection';
import type { AgentDefinition } from '../agents/definition';
import { platform } from '../platform/system';
import { dataFolder, launcherPath } from '../store/folders';
import type { ConfigFile } from './connect/config-file';
import type { Launcher } from './connect/file-work';
import { SetupError } from './connect/files';
import { workOnFiles, type FileWorkplace } from './connect/workplace';
import { SYSTEM_FOLDERS, type SearchPlace } from './locate';

/** What it takes to look at an agent's settings. */
export interface SurveyContext extends ConnectionContext, FileWorkplace {}

export interface SetupContext extends SurveyContext {
  /** Where Socratic Shell keeps its own files. */
  readonly dataFolder: string;
}

/** The parts of a connection, without the channel: an agent works without that. */
export function wantedPurposes(allowTools: boolean): Set<Purpose> {
  const purposes = new Set<Purpose>(['bridge', 'daemon', 'hooks']);
  if (allowTools) purposes.add('tools');
  return purposes;
}

/** The agent's files under the names they have for this user, with only the given parts. */
export function wantedFiles(
  agent: AgentDefinition,
  context: ConnectionContext,
  purposes: ReadonlySet<Purpose>,
): ConfigFile[] {
  const wanted: ConfigFile[] = [];
  for (const file of agent.connection?.files(context) ?? []) {
    if ('text' in file) {
      if (purposes.has(file.purpose)) wanted.push(file);
      continue;
    }
    const entries = file.entries.filter(({ purpose }) => purposes.has(purpose));
    const path = file.alternatives?.find((name) => existsSync(name)) ?? file.path;
    if (entries.length > 0) wanted.push({ ...file, path, entries });
  }
  return wanted;
}

export type Presence = 'all' | 'some' | 'none';

export function launcherOf({ launcher }: ConnectionContext): Launcher {
  return { launcher, former: platform.launcher.formerCommandLine?.(launcher, 'mcp') };
}

async function partsOf(agent: AgentDefinition, context: SurveyContext, purposes: ReadonlySet<Purpose>) {
  const paths = wantedFiles(agent, context, purposes).map(({ path }) => path);
  // Each file is asked the same whatever the purposes, so that one reading serves all questions.
  const parts = wantedFiles(agent, context, new Set(PURPOSES))
    .filter(({ path }) => paths.includes(path))
    .map((file) => workOnFiles(context, 'findParts', file, launcherOf(context)));
  return (await Promise.all(parts)).flat().filter(({ purpose }) => purposes.has(purpose));
}

/**
 * How much of the given parts the user's configuration has. Those of another release count, since they still
 * work, except a channel. Throws a SetupError if it cannot be read.
 */
export async function presence(
  agent: AgentDefinition,
  context: SurveyContext,
  purposes: ReadonlySet<Purpose>,
): Promise<Presence> {
  const parts = await partsOf(agent, context, purposes);
  const held = parts.map((part) => part.held || (part.isOld && part.purpose !== 'channel'));
  if (!held.includes(true)) return 'none';
  return held.includes(false) ? 'some' : 'all';
}

/** What an agent gains by an update of each part that can be out of date. */
export const GAINS = {
  bridge: 'a safer start of its MCP server',
  channel: 'asks with no keystrokes',
  hooks: 'up-to-date hooks for status and turns',
  tools: 'replies to comments with no dialog',
} as const;
export type Updatable = keyof typeof GAINS;

/** Whether a release that had no hooks for this system has connected it. Hooks that the user took out are theirs to miss. */
export async function predatesHooks(agent: AgentDefinition, context: SetupContext): Promise<boolean> {
  const hooks = new Set(['hooks'] as const);
  const files = wantedFiles(agent, context, hooks);
  if (files.length === 0 || (await presence(agent, context, hooks)) !== 'none') return false;
  const { readReceipt } = await import('./connect/receipt');
  const records = (await readReceipt(context.dataFolder, agent.id)).files;
  const isFor = (wanted: readonly ConfigFile[], purpose: Purpose) =>
    records.some(
      ({ path, format, added }) =>
        wanted.some((file) => file.path === path) &&
        (format === 'own' || added.some((entry) => entry.purpose === purpose)),
    );
  return isFor(wantedFiles(agent, context, new Set(['bridge'])), 'bridge') && !isFor(files, 'hooks');
}

/** The parts, other than the channel, that an earlier release has put in. Throws as `presence` does. */
export async function outdatedParts(agent: AgentDefinition, context: SurveyContext): Promise<Updatable[]> {
  const parts = await partsOf(agent, context, wantedPurposes(true));
  const tools = parts.filter(({ purpose }) => purpose === 'tools');
  const lacksATool = tools.some(({ held }) => held) && !tools.every(({ held }) => held);
  return (['bridge', 'hooks', 'tools'] as const).filter(
    (purpose) =>
      (purpose === 'tools' && lacksATool) || parts.some((part) => part.purpose === purpose && part.isOld),
  );
}

/** Whether the agent has a channel that runs only in its experimental mode, and that mode is off. */
export async function lacksExperimentalMode(
  agent: AgentDefinition,
  context: SurveyContext,
): Promise<boolean> {
  const purposes = new Set(['experimental'] as const);
  if (wantedFiles(agent, context, purposes).length === 0) return false;
  try {
    return (await presence(agent, context, purposes)) !== 'all';
  } catch (error) {
    // The rest of a connection does not need that file.
    if (error instanceof SetupError) return true;
    throw error;
  }
}

/** The parts of the agent's channel. There are none if it could not run, unless `experimental` makes it. */
export async function channelPurposes(
  agent: AgentDefinition,
  context: SurveyContext,
  experimental = false,
): Promise<Set<Purpose>> {
  const canRun = experimental || !(await lacksExperimentalMode(agent, context));
  return new Set(canRun ? (['channel', 'experimental'] as const) : []);
}

/** The channel is missing or out of date, or it could not run. */
export type ChannelGap = 'update' | 'experimental';

/** Throws as `presence` does. */
export async function channelGap(
  agent: AgentDefinition,
  context: SurveyContext,
): Promise<ChannelGap | undefined> {
  const purposes = new Set(['channel'] as const);
  if (wantedFiles(agent, context, purposes).length === 0) return undefined;
  if (await lacksExperimentalMode(agent, context)) return 'experimental';
  return (await presence(agent, context, purposes)) === 'all' ? undefined : 'update';
}

/** The real user's context, for the plans and the prober. Tests make their own. */
export function userContext(): SetupContext & SearchPlace {
  const own = { dataFolder: dataFolder(), launcher: launcherPath() };
  return { ...own, home: homedir(), environment: process.env, systemFolders: SYSTEM_FOLDERS };
}
