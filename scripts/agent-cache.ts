import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './project';

/** The versions that the tests run, and that docs/agents.md names. */
export const PINNED_AGENTS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
  'opencode-ai': '1.19.5',
  '@github/copilot': '1.0.102',
};

/** These put a native binary in place. No other package's install script is run. */
const INSTALL_SCRIPTS = ['@anthropic-ai/claude-code/install.cjs', 'opencode-ai/postinstall.mjs'];

const CACHE = join(cacheFolder, 'agents');
export const AGENT_PROGRAMS = join(CACHE, 'node_modules/.bin');

/** Installs the pinned agents (about 2 GB) unless they are there, and gives the folder of their programs. */
export function installAgents(): string {
  const manifest = JSON.stringify({ private: true, dependencies: PINNED_AGENTS }, null, 2);
  const stamp = join(CACHE, 'installed.json');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return AGENT_PROGRAMS;

  mkdirSync(CACHE, { recursive: true });
  rmSync(stamp, { force: true });
  writeFileSync(join(CACHE, 'package.json'), manifest);
  const options = { cwd: CACHE, stdio: 'inherit' } as const;
  execFileSync('npm', ['install', '--prefix', '.', '--ignore-scripts', '--no-audit', '--no-fund'], options);
  const home = join(CACHE, 'install-home');
  mkdirSync(home, { recursive: true });
  for (const script of INSTALL_SCRIPTS) {
    // An install script may try its binary, which must not see the developer's settings.
    const env = { PATH: '/usr/bin:/bin', HOME: home };
    execFileSync(process.execPath, [join('node_modules', script)], { ...options, env });
  }
  rmSync(home, { recursive: true });
  writeFileSync(stamp, manifest);
  return AGENT_PROGRAMS;
}
