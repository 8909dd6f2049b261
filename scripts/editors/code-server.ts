import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import psList from 'ps-list';
import type { CodeServerProgram } from './code-server-cache';
import { extensionsFolder, profileArguments, type Profile } from './profile';

export interface CodeServer {
  readonly url: string;
  readonly password: string;
  readonly process: ChildProcess;
  /** Ends the server and all that runs under it, its terminals' programs included. */
  stop(): Promise<void>;
}

function environmentOf(profile: Profile): NodeJS.ProcessEnv {
  return { ...profile.environment, EXTENSIONS_GALLERY: '{}' };
}

function argumentsOf(profile: Profile): string[] {
  return [...profileArguments(profile), '--config', path.join(profile.folder, 'code-server.yaml')];
}

export async function installExtension(
  program: CodeServerProgram,
  profile: Profile,
  vsix: string,
): Promise<void> {
  const args = [...argumentsOf(profile), '--install-extension', vsix, '--force'];
  const { stdout, stderr } = await promisify(execFile)(program.node, [program.entry, ...args], {
    env: environmentOf(profile),
  });
  if (!stdout.includes('successfully installed')) {
    throw new Error(`${vsix} was not installed in ${extensionsFolder(profile)}:\n${stdout}${stderr}`);
  }
}

async function killTree(root: number): Promise<void> {
  const processes = await psList();
  const tree = new Set([root]);
  for (const parent of tree) {
    for (const { pid, ppid } of processes) if (ppid === parent) tree.add(pid);
  }
  for (const pid of tree) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

/** Where the extensions that ship with the editor are. */
export function builtInsFolder({ entry }: CodeServerProgram): string {
  return path.resolve(path.dirname(entry), '../../lib/vscode/extensions');
}

async function linkBuiltIns(program: CodeServerProgram, profile: Profile, names: string[]): Promise<string> {
  const shipped = builtInsFolder(program);
  const folder = path.join(profile.folder, 'built-in');
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  for (const name of names) await symlink(path.join(shipped, name), path.join(folder, name));
  return folder;
}

/** Serves the profile on a free loopback port, behind a new password, with all built-in extensions or those named. */
export async function startCodeServer(
  program: CodeServerProgram,
  profile: Profile,
  builtIns?: string[],
): Promise<CodeServer> {
  const password = randomBytes(12).toString('hex');
  const args = [
    ...argumentsOf(profile),
    ...['--bind-addr', '127.0.0.1:0', '--auth', 'password', '--ignore-last-opened'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust', '--disable-proxy'],
    ...(builtIns ? ['--builtin-extensions-dir', await linkBuiltIns(program, profile, builtIns)] : []),
  ];
  const server = spawn(program.node, [program.entry, ...args], {
    // Given a plain password, code-server runs Argon2 for every request. A random one needs no stretching.
    env: { ...environmentOf(profile), HASHED_PASSWORD: createHash('sha256').update(password).digest('hex') },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer): void => {
      appendFileSync(path.join(profile.folder, 'code-server.log'), chunk);
      output = (output + chunk.toString()).slice(-4000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (address !== undefined) resolve(address);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.on('error', reject);
    server.on('close', () => reject(new Error(`code-server ended before it was listening:\n${output}`)));
  });

  return {
    url,
    password,
    process: server,
    async stop() {
      if (server.pid === undefined || server.exitCode !== null || server.signalCode !== null) return;
      await Promise.all([once(server, 'exit'), killTree(server.pid)]);
      server.stdout.destroy();
      server.stderr.destroy();
    },
  };
}
