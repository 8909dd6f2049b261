import path from 'node:path';
import { chromium } from 'playwright-core';
import { fetchFromFirst, findProgram, isProgram, run } from '../programs';
import { projectRoot } from '../project';

const BROWSER_VARIABLE = 'SOCRATIC_SHELL_BROWSER';

/** The headless shell comes first: it has no browser interface to start and draw. */
const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
];

function findBrowser(): string | undefined {
  return (
    findProgram(...NAMES) ??
    ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome', chromium.executablePath()].find(
      isProgram,
    )
  );
}

function installedBrowser(): string {
  const browser = findBrowser();
  if (browser === undefined) throw new Error('it installed no browser');
  return browser;
}

async function fromApt(name: string): Promise<string> {
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) throw new Error('this needs apt-get and root');
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run('apt-get', ['update', '-qq'], { env });
  await run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', name], { env });
  return installedBrowser();
}

async function fromPlaywright(): Promise<string> {
  const playwright = path.join(projectRoot, 'node_modules/playwright-core/cli.js');
  await run(process.execPath, [playwright, 'install', '--no-shell', 'chromium']);
  return installedBrowser();
}

/** The path of a Chromium or Chrome, which is installed if there is none. */
export async function obtainBrowser(): Promise<string> {
  const chosen = process.env[BROWSER_VARIABLE];
  if (chosen) {
    if (!isProgram(chosen)) throw new Error(`${BROWSER_VARIABLE} is ${chosen}, which is not a program.`);
    return chosen;
  }
  return (
    findBrowser() ??
    fetchFromFirst(
      'Chromium',
      [
        { name: 'apt-get, as a headless shell', fetch: () => fromApt('chromium-headless-shell') },
        { name: 'apt-get', fetch: () => fromApt('chromium') },
        { name: 'Playwright', fetch: fromPlaywright },
      ],
      `Install Chromium or Chrome, and put it on PATH or its path in ${BROWSER_VARIABLE}.`,
    )
  );
}
