// The entry point of the npm scripts. It is plain JavaScript because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** @typedef {{ packages: Record<string, { version?: string, optional?: boolean } | undefined> }} Lockfile */

const scripts = path.dirname(fileURLToPath(import.meta.url));
const root = path.dirname(scripts);

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(message);
  process.exit(1);
};

/** @param {string} file */
function lockedPackages(file) {
  /** @type {unknown} */
  const lockfile = JSON.parse(readFileSync(path.join(root, file), 'utf8'));
  return /** @type {Lockfile} */ (lockfile).packages;
}

function needsInstall() {
  // A linked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync(path.join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  // npm writes this record last, so an interrupted install has none.
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(path.join(root, record))) return true;
  const installed = lockedPackages(record);
  return Object.entries(lockedPackages('package-lock.json')).some(([name, wanted]) => {
    const found = installed[name];
    return found ? found.version !== wanted?.version : name !== '' && !wanted?.optional;
  });
}

const [name = '', ...args] = process.argv.slice(2);
const script = path.join(scripts, `${name}.ts`);
if (!existsSync(script)) fail(`There is no script named "${name}" in ${scripts}.`);
if (Number.parseInt(process.versions.node) < 20) fail(`Node 20 or later is needed, not ${process.version}.`);

if (needsInstall()) {
  console.log('Installing the dependencies with npm ci');
  const install = spawnSync('npm ci --include=dev --no-audit --no-fund', {
    cwd: root,
    stdio: 'inherit',
    shell: true,
  });
  if (install.status !== 0) fail('npm ci failed, so nothing else was run.');
}

// The script runs in this process, so that it gets the signals that npm passes on.
process.chdir(root);
process.argv = [process.execPath, script, ...args];
(await import('tsx/cjs/api')).register();
(await import('tsx/esm/api')).register();
try {
  await import(pathToFileURL(script).href);
} catch (error) {
  fail(error instanceof Error ? error.message : String(error));
}
