import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, projectRoot } from '../../scripts/project';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';

const COMMIT = 'dd7f077797c4332c026ead666e542ecea8364350';

export const FIRST_RELEASE_AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'copilot'];

export const firstReleaseVsix = path.join(cacheFolder, `release-${COMMIT.slice(0, 7)}.vsix`);

/** Builds that VSIX unless it is there, with the commit's own scripts and this checkout's node_modules. */
export function buildFirstRelease() {
  if (existsSync(firstReleaseVsix)) return;
  if (spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: projectRoot }).status !== 0) {
    throw new Error(
      `The release to update from is commit ${COMMIT}, which this checkout lacks. ` +
        'In a shallow clone, run "git fetch --unshallow".',
    );
  }
  const folder = makeTemporaryFolder('socratic-release-');
  try {
    const archive = path.join(folder, 'source.tar');
    execFileSync('git', ['archive', '--output', archive, COMMIT], { cwd: projectRoot });
    execFileSync('tar', ['-xf', archive], { cwd: folder });
    symlinkSync(path.join(projectRoot, 'node_modules'), path.join(folder, 'node_modules'));
    execFileSync(process.execPath, ['scripts/run.mjs', 'package'], { cwd: folder });
    const partial = `${firstReleaseVsix}.${process.pid}`;
    mkdirSync(cacheFolder, { recursive: true });
    copyFileSync(path.join(folder, 'socratic-shell-0.1.0.vsix'), partial);
    renameSync(partial, firstReleaseVsix);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
