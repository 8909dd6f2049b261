import { homedir } from 'node:os';
import type { AgentDefinition } from '../../agents/definition';
import { PRODUCT_VERSION } from '../../base/version';
import { exists } from '../connect/files';
import type { AgentStatus } from '../probe/prober';
import { runProbe } from '../probe/run';
import { fault, note, ok, RELOAD, type Finding } from './report';

const LAUNCHER_TIMEOUT_MS = 10_000;

export async function checkLauncher(launcher: string): Promise<Finding[]> {
  const remedy = `${RELOAD} That writes the launcher anew.`;
  if (!(await exists(launcher))) return [fault(`${launcher} is missing.`, remedy)];
  // Agents strip their servers' environment, so the launcher has to work with none.
  const options = { folder: homedir(), environment: {}, timeout: LAUNCHER_TIMEOUT_MS };
  const output = await runProbe(launcher, ['--version'], options);
  if (output?.exitCode !== 0) return [fault(`${launcher} does not run. ${output?.stderr ?? ''}`, remedy)];
  const version = output.stdout.trim();
  if (version === PRODUCT_VERSION) return [ok(`${launcher} runs version ${version}.`)];
  const mismatch = `${launcher} runs version ${version}, and this is ${PRODUCT_VERSION}.`;
  return [note(mismatch, 'Update Socratic Shell in every editor, and reload their windows.')];
}

export function howToInstall({ npmPackage, command }: AgentDefinition): string {
  return npmPackage === undefined
    ? `Install ${command}, or give its absolute path in the setting socraticShell.agents.`
    : `Install it with: npm install -g ${npmPackage}`;
}

export function checkAgent({
  agent,
  installation,
  version,
  signedIn,
  connected,
  problem,
}: AgentStatus): Finding[] {
  const { id, name } = agent;
  const connect = `Run "Socratic Shell: Connect an Agent", or: socratic-shell connect ${id}`;
  const findings: Finding[] = [];
  if (!installation) findings.push(note(`${name} is not installed.`, howToInstall(agent)));
  else if (version === undefined && agent.probe) {
    const remedy = `Run "${agent.command} --version" in a terminal to see why.`;
    findings.push(note(`${name} is at ${installation.path}, and did not give its version.`, remedy));
  } else findings.push(ok(`${[name, version ?? []].flat().join(' ')} is at ${installation.path}.`));

  if (signedIn === 'no') findings.push(note(`${name} is not signed in.`, `Start ${name} and sign in there.`));
  if (problem !== undefined) findings.push(fault(problem, `Repair that file. ${connect}`));
  else if (connected === 'partly') findings.push(fault(`${name} is only partly connected.`, connect));
  else if (connected === 'yes') findings.push(ok(`${name} is connected.`));
  else if (connected === 'no' && installation) findings.push(note(`${name} is not connected.`, connect));
  return findings;
}
