import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { replaceUserFile } from '../../bridge/common/base/files';
import { describeOnPosix } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

const NOBODY = 65534;

describeOnPosix("writing a user's file", () => {
  const inFolder = useTemporaryFolder();

  /** No mode stops root, who therefore acts as another user. */
  function withFolderClosed(folder: string, action: () => void) {
    const [isRoot, { TMPDIR }] = [process.getuid!() === 0, process.env];
    fs.mkdirSync((process.env.TMPDIR = inFolder('temporary')));
    for (const each of [inFolder(''), inFolder('temporary')]) fs.chmodSync(each, 0o777);
    fs.chmodSync(folder, 0o555);
    try {
      if (isRoot) process.seteuid!(NOBODY);
      action();
    } finally {
      if (isRoot) process.seteuid!(0);
      fs.chmodSync(folder, 0o755);
      if (TMPDIR === undefined) delete process.env.TMPDIR;
      else process.env.TMPDIR = TMPDIR;
    }
  }

  for (const isLinked of [true, false]) {
    it(`works in a folder that takes no new file, ${isLinked ? 'with' : 'without'} a hard link`, () => {
      const [folder, file] = [inFolder('closed'), inFolder('closed/settings.json')];
      fs.mkdirSync(folder);
      fs.writeFileSync(file, 'the old content');
      fs.chmodSync(file, 0o666);
      if (isLinked) fs.linkSync(file, inFolder('other'));
      withFolderClosed(folder, () => replaceUserFile(file, 'new'));
      assert.equal(fs.readFileSync(isLinked ? inFolder('other') : file, 'utf8'), 'new');
      assert.deepEqual(
        [folder, inFolder('temporary')].flatMap((each) => fs.readdirSync(each)),
        [path.basename(file)],
      );
    });
  }
});
