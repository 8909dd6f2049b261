import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fetchFromFirst, isProgram } from './programs';
import { cacheFolder } from './project';
import { installFromConda } from './system-programs';

/** The versions that the tests run, and that docs/agents.md names. */
export const PINNED_AGENTS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
  'opencode-ai': '1.19.5',
  '@github/copilot': '1.0.102',
  '@earendil-works/pi-coding-agent': '1.11.0',
  '@qwen-code/qwen-code': '0.24.4',
};
/** It has the same command as opencode 1, and so a folder of its own. */
export const PINNED_OPENCODE_2 = { '@opencode/cli': '2.2.5' };

const AGENTS = join(cacheFolder, 'agents');
const OPENCODE_2 = join(cacheFolder, 'opencode-2');
const NODE_22 = join(cacheFolder, 'node-22');
export const AGENT_PROGRAMS = join(AGENTS, 'node_modules/.bin');
export const OPENCODE_2_PROGRAMS = join(OPENCODE_2, 'node_modules/.bin');
/** pi and Qwen Code run on no older Node. */
export const NODE_22_PROGRAMS = join(NODE_22, 'bin');

/** `scripts` put a native binary in place. No other package's install script is run. */
function install(folder: string, dependencies: object, scripts: readonly string[]): void {
  const manifest = JSON.stringify({ private: true, dependencies }, null, 2);
  const stamp = join(folder, 'installed.json');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return;

  mkdirSync(folder, { recursive: true });
  rmSync(stamp, { force: true });
  writeFileSync(join(folder, 'package.json'), manifest);
  const options = { cwd: folder, stdio: 'inherit' } as const;
  execFileSync('npm', ['install', '--prefix', '.', '--ignore-scripts', '--no-audit', '--no-fund'], options);
  const home = join(folder, 'install-home');
  mkdirSync(home, { recursive: true });
  for (const script of scripts) {
    // An install script may try its binary, which must not see the developer's settings.
    const env = { PATH: '/usr/bin:/bin', HOME: home };
    execFileSync(process.execPath, [join('node_modules', script)], { ...options, env });
  }
  rmSync(home, { recursive: true });
  writeFileSync(stamp, manifest);
}

/** Installs the pinned agents (about 3 GB) and their Node, unless they are there. */
export async function installAgents(): Promise<void> {
  install(AGENTS, PINNED_AGENTS, ['@anthropic-ai/claude-code/install.cjs', 'opencode-ai/postinstall.mjs']);
  install(OPENCODE_2, PINNED_OPENCODE_2, ['@opencode/cli/postinstall.mjs']);
  if (isProgram(join(NODE_22_PROGRAMS, 'node'))) return;
  const source = { name: 'conda-forge', fetch: () => installFromConda('nodejs=22', NODE_22) };
  await fetchFromFirst('Node 22', [source], `Install micromamba, or unpack Node 22 into ${NODE_22}.`);
}
