import { readFile, stat } from 'node:fs/promises';
import { isWorthListing } from '../agents/catalog';
import type { ConnectionContext } from '../agents/connection';
import type { AgentDefinition, Answer, ProbeOutput, ProbeTools } from '../agents/definition';
import type { RunOptions } from '../base/run';
import { platform } from '../platform/system';
import { SetupError } from './connect/files';
import {
  channelGap,
  outdatedParts,
  presence,
  wantedPurposes,
  type ChannelGap,
  type SurveyContext,
  type Updatable,
} from './context';
import { isDaemonRunning } from './daemon';
import { locate, pathOverride, type Installation } from './locate';
import type { UserContext } from './target';

/** A shell's codes for "cannot execute" and "not found": the agent itself never ran. */
const NEVER_RAN = [126, 127];

/** Undefined if the program cannot start, is killed or outlasts the time-out. `args` must be plain words. */
export async function runProbe(
  program: string,
  args: readonly string[],
  options: RunOptions,
): Promise<ProbeOutput | undefined> {
  const ended = await platform.runApart(program, args, options).catch(() => undefined);
  if (!ended || NEVER_RAN.includes(ended.exitCode)) return undefined;
  return { exitCode: ended.exitCode, stdout: ended.stdout.toString(), stderr: ended.stderr.toString() };
}

function versionIn(output: ProbeOutput | undefined): string | undefined {
  return output?.exitCode === 0 ? /\d+\.\d+\.\d+(-[\w.]*\w)?/.exec(output.stdout)?.[0] : undefined;
}

export async function majorVersionOf(
  installation: Installation,
  { home, environment: inherited }: ConnectionContext,
): Promise<number | undefined> {
  const environment = { ...inherited, ...pathOverride(installation, inherited) };
  const options = { folder: home, environment, timeoutMs: TIMEOUT_MS };
  const version = versionIn(await runProbe(installation.path, ['--version'], options));
  return version === undefined ? undefined : Number.parseInt(version);
}

export interface AgentStatus {
  readonly agent: AgentDefinition;
  /** Absent when the program was not found. */
  readonly installation?: Installation;
  readonly version?: string;
  readonly signedIn: Answer;
  /** "partly" is put right by connecting again. "unsupported" is for a user-defined or untested agent. */
  readonly connected: Answer | 'partly' | 'unsupported';
  /** It is "partly" connected only because its daemon lives on. */
  readonly hasDaemon?: boolean;
  /** Why asks to this connected agent are typed, though it could have a channel. */
  readonly channelGap?: ChannelGap;
  /** The other parts that an update would improve. */
  readonly outdated?: readonly Updatable[];
  /** Why `connected`, or the state of the channel, is unknown. */
  readonly problem?: string;
}

type Findings = Pick<AgentStatus, 'version' | 'signedIn'> & { readonly installation?: undefined };

const CONNECTED = { all: 'yes', some: 'partly', none: 'no' } as const;
const TIMEOUT_MS = 15_000;
const CACHE_MS = 60_000;

export type ConnectionStatus = Omit<AgentStatus, 'agent' | 'installation' | keyof Findings>;

/** What the files and the process table say. No program is run. */
export async function connectionOf(
  agent: AgentDefinition,
  context: SurveyContext,
): Promise<ConnectionStatus> {
  if (!agent.connection) return { connected: 'unsupported' };
  let connected: AgentStatus['connected'] = 'unknown';
  try {
    connected = CONNECTED[await presence(agent, context, wantedPurposes(false))];
    if (connected !== 'yes') return { connected };
    if (await isDaemonRunning(agent, context)) return { connected: 'partly', hasDaemon: true };
    const outdated = await outdatedParts(agent, context);
    return { connected, outdated, channelGap: await channelGap(agent, context) };
  } catch (error) {
    if (error instanceof SetupError) return { connected, problem: error.message };
    throw error;
  }
}

/** Says what is installed, signed in and connected. What needs a run of the agent is kept for a minute. */
export class AgentProber {
  private readonly cache = new Map<string, { key: string; time: number; findings: Promise<Findings> }>();

  constructor(
    readonly context: UserContext,
    private readonly timeout = TIMEOUT_MS,
  ) {}

  /** Those of the agents that a list should show. */
  async probeAll(agents: readonly AgentDefinition[]): Promise<AgentStatus[]> {
    return (await Promise.all(agents.map((agent) => this.probe(agent)))).filter(isWorthListing);
  }

  async probe(agent: AgentDefinition): Promise<AgentStatus> {
    const [installation, connection] = await Promise.all([
      locate(agent, this.context),
      connectionOf(agent, this.context),
    ]);
    const findings: Findings = installation
      ? await this.cachedFindings(agent, installation)
      : { signedIn: 'unknown' };
    const failsFrom =
      connection.connected === 'yes' ? agent.connection?.failsFrom?.(this.context) : undefined;
    const isOutgrown = Number.parseInt(findings.version ?? '') >= (failsFrom ?? Infinity);
    return { agent, installation, ...findings, ...(isOutgrown ? { connected: 'partly' } : connection) };
  }

  /** Makes the next probes run afresh, as after the user signs in. */
  forget(): void {
    this.cache.clear();
  }

  private async cachedFindings(agent: AgentDefinition, installation: Installation): Promise<Findings> {
    const changed = (await stat(installation.path).catch(() => undefined))?.ctimeMs;
    const key = JSON.stringify([installation, changed]);
    const cached = this.cache.get(agent.id);
    if (cached?.key === key && Date.now() - cached.time < CACHE_MS) return cached.findings;
    const findings = this.findings(agent, installation);
    this.cache.set(agent.id, { key, time: Date.now(), findings });
    return findings;
  }

  private async findings({ probe }: AgentDefinition, installation: Installation): Promise<Findings> {
    if (!probe) return { signedIn: 'unknown' };
    const { home, environment: inherited } = this.context;
    const environment = { ...inherited, ...pathOverride(installation, inherited) };
    const tools: ProbeTools = {
      home,
      environment,
      run: (args) =>
        runProbe(installation.path, args, { folder: home, environment, timeoutMs: this.timeout }),
      read: (file) => readFile(file, 'utf8').catch(() => undefined),
    };
    const [output, signedIn] = await Promise.all([tools.run(['--version']), probe.signedIn(tools)]);
    // Another program has its name.
    if (output?.exitCode === 0 && probe.ownVersion?.test(output.stdout) === false)
      return { installation: undefined, signedIn: 'unknown' };
    return { version: versionIn(output), signedIn };
  }
}
