// Opens an editor with the VSIX and two demo agents, in a home and profile that are removed afterwards.
import { once } from 'node:events';
import { cp, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installExtension, startCodeServer } from './editors/code-server';
import { CURRENT_RELEASE, obtainCodeServer, OLDEST_RELEASE } from './editors/code-server-cache';
import { findDesktopCode, runDesktopCode } from './editors/desktop-code';
import {
  addHelperExtension,
  bundleProgram,
  homeOverrides,
  writeSettings,
  type Profile,
} from './editors/profile';
import { messageOf } from './programs';
import { projectRoot } from './project';
import { makeTemporaryFolder } from './temporary-folder';
import { packageExtension } from './vsix';

const demoSource = path.join(projectRoot, 'scripts/demo');
const HOW_TO_ASK =
  'Select code, right-click, and choose "Ask Socratic Shell". The answer opens under your lines, and the Sessions view has the turn to review and undo.\nThe README.md in the editor has more to try.';

function interrupted(): Promise<unknown> {
  return new Promise((resolve) => {
    // The handlers stay: Ctrl+C arrives twice, from the terminal and from npm.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
    // When npm is killed, the shell between it and this process dies without passing the signal on.
    const parent = process.ppid;
    setInterval(() => {
      if (process.ppid !== parent) resolve(undefined);
    }, 500).unref();
  });
}

async function prepare(folder: string, workspace: string): Promise<Profile> {
  const home = path.join(folder, 'home');
  const agent = path.join(folder, 'demo-agent.js');
  const environment = {
    ...process.env,
    ...homeOverrides(home),
    SOCRATIC_SHELL_DEMO_NODE: process.execPath,
    SOCRATIC_SHELL_DEMO_AGENT: agent,
  };
  const profile = { folder: path.join(folder, 'profile'), environment };
  await Promise.all([
    mkdir(home),
    cp(path.join(demoSource, 'workspace'), workspace, { recursive: true }),
    writeSettings(profile, { 'terminal.integrated.gpuAcceleration': 'off' }),
    bundleProgram(path.join(projectRoot, 'test/support/fake-agent/program.ts'), agent),
    addHelperExtension(profile, 'demo', path.join(demoSource, 'extension.ts')),
  ]);
  return profile;
}

async function openOnDesktop(code: string, profile: Profile, vsix: string, workspace: string): Promise<void> {
  await runDesktopCode(code, profile, ['--install-extension', vsix]);
  console.log(`\nOpening VS Code. ${HOW_TO_ASK}\nClose its window to end the demo.`);
  await runDesktopCode(code, profile, ['--use-inmemory-secretstorage', '--new-window', '--wait', workspace]);
}

async function serveToBrowser(profile: Profile, vsix: string, workspace: string): Promise<void> {
  const program = await obtainCodeServer(CURRENT_RELEASE).catch((error: unknown) => {
    console.error(`${messageOf(error)}\nTrying an older release.`);
    return obtainCodeServer(OLDEST_RELEASE);
  });
  await installExtension(program, profile, vsix);
  const server = await startCodeServer(program, profile);
  const ended = Promise.race([interrupted(), once(server.process, 'exit').then(() => 'crashed')]);
  console.log(`\n  Open:      ${server.url}/?folder=${workspace}\n  Password:  ${server.password}\n`);
  console.log(`${HOW_TO_ASK}\nPress Ctrl+C to end the demo.`);
  if ((await ended) === 'crashed') throw new Error('code-server ended unexpectedly.');
  await server.stop();
}

const { values } = parseArgs({ options: { browser: { type: 'boolean' } } });
const vsix = await packageExtension();
const folder = makeTemporaryFolder('socratic-demo-');
try {
  const workspace = path.join(folder, 'bookshop');
  const profile = await prepare(folder, workspace);
  const code = values.browser ? undefined : findDesktopCode();
  await (code ? openOnDesktop(code, profile, vsix, workspace) : serveToBrowser(profile, vsix, workspace));
} finally {
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
