import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DATA_FOLDER_VARIABLE } from '../../bridge/common/base/constants';
import { bundleProgram } from '../../scripts/bundle';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import type { Attempt } from '../support/full-disk-program';
import { programs } from '../support/integration/programs';
import { describeOnLinux, describeOnPosix } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

describeOnLinux('a full disk', () => {
  const inFolder = useTemporaryFolder();
  let built = '';

  before(async function () {
    built = makeTemporaryFolder('full-disk-');
    // Some containers and distributions allow no mount namespace.
    if (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'small', built]).status !== 0) this.skip();
    await bundleProgram('program', 'test/support/full-disk-program.ts', built);
  });
  after(() => rmSync(built, { recursive: true, force: true }));

  for (const [deed, linking] of [
    ['connect', 'plain'],
    ['connect', 'hard link'],
    ['connect', 'symbolic link'],
    ['connect', 'mount'],
    ['connect', 'mount from elsewhere'],
    ['disconnect', 'hard link'],
    ['undo', 'plain'],
    ['undo', 'hard link'],
    ['undo', 'mount from elsewhere'],
    ['fillHole', 'mount from elsewhere'],
  ]) {
    it(`leaves a file whole and linked, and is named: ${deed}, ${linking}`, () => {
      const command = [process.execPath, path.join(built, 'program.js'), inFolder(''), deed, linking];
      const env = { PATH: process.env.PATH, HOME: inFolder('') };
      const attempts: Attempt[] = JSON.parse(
        execFileSync('unshare', ['-rm', ...command], { env }).toString(),
      );
      const each = (state: string) => (linking === 'plain' ? [state] : [state, state]);
      assert.deepEqual(attempts.pop(), { states: each('new'), strays: [] });
      assert.ok(attempts.length > 0, 'No write has failed.');
      for (const { message, ...rest } of attempts) {
        const staysChanged = message!.includes('.claude.json was changed already');
        assert.deepEqual(rest, { states: each(staysChanged ? 'new' : 'old'), strays: [] });
        assert.match(message!, /The disk is full\. Make room, and try again\./);
      }
    });
  }
});

describeOnPosix('a limit on the size of files', () => {
  const inFolder = useTemporaryFolder();

  it('leaves hard-linked settings whole, and is named', async () => {
    const [home, settings] = [inFolder('home'), JSON.stringify({ note: 'x'.repeat(200_000) })];
    mkdirSync(home);
    writeFileSync(inFolder('dotfile'), settings);
    linkSync(inFolder('dotfile'), path.join(home, '.claude.json'));
    const bridge = path.join((await programs()).bundleFolder, 'bridge.js');
    const command = [
      '-c',
      'ulimit -f 100; exec "$@"',
      'sh',
      process.execPath,
      bridge,
      'connect',
      'claude',
      '--yes',
    ];
    const env = { HOME: home, [DATA_FOLDER_VARIABLE]: inFolder('data') };
    const { status, stderr } = spawnSync('/bin/sh', command, { env, encoding: 'utf8' });
    assert.ok(readFileSync(inFolder('dotfile'), 'utf8') === settings, 'The settings are damaged.');
    assert.match(
      stderr,
      /\.claude\.json cannot be written \(EFBIG\)\. The system limits the size of files\./,
    );
    assert.equal(status, 1);
    assert.deepEqual(readdirSync(home), ['.claude.json']);
  });
});
