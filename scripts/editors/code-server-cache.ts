import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { fetchFromFirst, findProgram, run } from '../programs';
import { cacheFolder } from '../project';

export interface Release {
  readonly version: string;
  /** The only major version of Node on which its npm package installs. */
  readonly node: number;
}

export const CURRENT_RELEASE: Release = { version: '4.114.0', node: 22 };
/** VS Code 1.99, the oldest editor that package.json claims. */
export const OLDEST_RELEASE: Release = { version: '4.99.4', node: 20 };

/** How to run it. conda-forge's own start script takes any Node on PATH, and splits paths at spaces. */
export interface CodeServerProgram {
  readonly node: string;
  readonly entry: string;
}

const programSchema = z.object({ node: z.string(), entry: z.string() });

/** Installs into an absent folder. The paths that it gives resolve from there. */
type Installer = (release: Release, folder: string) => Promise<CodeServerProgram>;

const fromConda: Installer = async ({ version }, folder) => {
  const conda = findProgram('micromamba', 'mamba', 'conda');
  if (conda === undefined) throw new Error('none of micromamba, mamba and conda is on PATH');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await run(conda, ['create', '--yes', '--quiet', '--prefix', folder, ...channel, `code-server=${version}`]);
  return { node: 'bin/node', entry: 'share/code-server/out/node/entry.js' };
};

const fromArchive: Installer = async ({ version }, folder) => {
  const system = process.platform === 'darwin' ? 'macos' : process.platform;
  const name = `code-server-${version}-${system}-${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const response = await fetch(`https://github.com/coder/code-server/releases/download/v${version}/${name}`);
  if (!response.ok) throw new Error(`${name} gave HTTP ${response.status}`);
  const archive = path.join(folder, name);
  await mkdir(folder);
  await writeFile(archive, Buffer.from(await response.arrayBuffer()));
  await run('tar', ['-xzf', archive, '-C', folder, '--strip-components=1']);
  await rm(archive);
  return { node: 'lib/node', entry: 'out/node/entry.js' };
};

const NATIVE_MODULES = ['node-pty', '@vscode/spdlog', 'native-watchdog', '@vscode/native-watchdog'];

/** Needs a C++ compiler, and gives an editor with no text search: ripgrep is not on the registry. */
const fromNpm: Installer = async ({ version, node }, folder) => {
  if (Number.parseInt(process.versions.node) !== node) throw new Error(`the package needs Node ${node}`);
  await mkdir(folder);
  await writeFile(path.join(folder, 'package.json'), '{ "private": true }\n');
  // The package's install script also builds Kerberos, which needs system headers and serves only proxies.
  const install = [
    'install',
    '--ignore-scripts',
    '--omit=dev',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  await run('npm', [...install, `code-server@${version}`], { cwd: folder });
  const editor = path.join(folder, 'node_modules/code-server/lib/vscode');
  await run('npm', install, { cwd: editor });
  await run('npm', install, { cwd: path.join(editor, 'extensions') });
  for (const name of NATIVE_MODULES.filter((name) => existsSync(path.join(editor, 'node_modules', name)))) {
    await run('npm', ['explore', name, '--', 'node-gyp', 'rebuild', '--silent'], { cwd: editor });
  }
  await run('npm', ['rebuild', 'argon2'], { cwd: folder });
  return { node: process.execPath, entry: 'node_modules/code-server/out/node/entry.js' };
};

const INSTALLERS = {
  'conda-forge': fromConda,
  'its release archive': fromArchive,
  // Last, because it compiles native modules.
  'its npm package': fromNpm,
};

/** That release, which is installed into the cache on first need. */
export async function obtainCodeServer(release: Release = CURRENT_RELEASE): Promise<CodeServerProgram> {
  if (process.platform === 'win32') {
    throw new Error('code-server does not run on Windows. Use WSL, or `npm run test:desktop`.');
  }
  const folder = path.join(cacheFolder, `code-server-${release.version}`);
  // Written last, so that an interrupted install is done again.
  const receipt = path.join(folder, 'installed-1.json');
  const installed = async (): Promise<CodeServerProgram> => {
    const { node, entry } = programSchema.parse(JSON.parse(await readFile(receipt, 'utf8')));
    return { node: path.resolve(folder, node), entry: path.resolve(folder, entry) };
  };
  if (existsSync(receipt)) return installed();

  await mkdir(cacheFolder, { recursive: true });
  const sources = Object.entries(INSTALLERS).map(([name, install]) => ({
    name,
    async fetch() {
      await rm(folder, { recursive: true, force: true });
      await writeFile(receipt, JSON.stringify(await install(release, folder)));
      return installed();
    },
  }));
  return fetchFromFirst(
    `code-server ${release.version}`,
    sources,
    'Check the network, or put micromamba on PATH, and run this again.',
  );
}
