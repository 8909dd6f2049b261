import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import type { ConnectionContext, Purpose } from '../agents/connection';
import type { AgentDefinition } from '../agents/definition';
import { platform } from '../platform/system';
import { dataFolder, launcherPath } from '../store/folders';
import type { ConfigFile } from './connect/config-file';
import { readText, SetupError } from './connect/files';
import { SYSTEM_FOLDERS, type SearchPlace } from './locate';

export interface SetupContext extends ConnectionContext {
  /** Where Socratic Shell keeps its own files. */
  readonly dataFolder: string;
}

/** The parts of a connection that this system can have, without the channel: an agent works without that. */
export function wantedPurposes(allowTools: boolean): Set<Purpose> {
  const purposes = new Set<Purpose>(['bridge', 'daemon']);
  if (platform.hasPosixShell) purposes.add('hooks');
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

/** How much of the given parts the user's configuration has. Throws a SetupError if it cannot be read. */
export async function presence(
  agent: AgentDefinition,
  context: ConnectionContext,
  purposes: ReadonlySet<Purpose>,
): Promise<Presence> {
  const files = wantedFiles(agent, context, purposes);
  const { survey } = await import('./connect/config-file');
  const parts = await Promise.all(files.map(async (file) => survey(file, await readText(file.path))));
  const held = parts.flat().map((part) => part.held);
  if (!held.includes(true)) return 'none';
  return held.includes(false) ? 'some' : 'all';
}

/** Whether the agent has a channel that runs only in its experimental mode, and that mode is off. */
export async function lacksExperimentalMode(
  agent: AgentDefinition,
  context: ConnectionContext,
): Promise<boolean> {
  const purposes = new Set(['experimental'] as const);
  if (!platform.hasChannels || wantedFiles(agent, context, purposes).length === 0) return false;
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
  context: ConnectionContext,
  experimental = false,
): Promise<Set<Purpose>> {
  const canRun = platform.hasChannels && (experimental || !(await lacksExperimentalMode(agent, context)));
  return new Set(canRun ? (['channel', 'experimental'] as const) : []);
}

/** The channel is missing or out of date, or it could not run. */
export type ChannelGap = 'update' | 'experimental';

/** Throws as `presence` does. */
export async function channelGap(
  agent: AgentDefinition,
  context: ConnectionContext,
): Promise<ChannelGap | undefined> {
  const purposes = new Set(['channel'] as const);
  if (!platform.hasChannels || wantedFiles(agent, context, purposes).length === 0) return undefined;
  if (await lacksExperimentalMode(agent, context)) return 'experimental';
  return (await presence(agent, context, purposes)) === 'all' ? undefined : 'update';
}

/** The real user's context, for the plans and the prober. Tests make their own. */
export function userContext(): SetupContext & SearchPlace {
  const own = { dataFolder: dataFolder(), launcher: launcherPath() };
  return { ...own, home: homedir(), environment: process.env, systemFolders: SYSTEM_FOLDERS };
}
