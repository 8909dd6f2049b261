import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { StoredFormat } from '../../bridge/common/store/formats';
import { MirroredFolder } from '../../extension/asks/mirrored-folder';
import { useTemporaryFolder } from '../support/temporary-folder';

describe('a folder with a copy in memory', () => {
  const at = useTemporaryFolder();
  let isFull = false;

  class Format extends StoredFormat<{ id: string; text: string }> {
    override write(file: string, content: { id: string; text: string }) {
      if (isFull) throw new Error('The disk is full.');
      super.write(file, content);
    }
  }
  const format = new Format(1, z.object({ id: z.string(), text: z.string() }));
  const custodian = { isInCharge: () => true, onFault: () => undefined };
  const open = () => new MirroredFolder(at('held'), format, ({ id }) => id, custodian);

  it('saves a change that the disk had refused, unless another window has taken the record since', () => {
    const [here, there] = [open(), open()];
    for (const id of ['kept', 'taken']) here.put({ id, text: 'old' });
    isFull = true;
    for (const id of ['kept', 'taken']) here.put({ id, text: 'new' });
    assert.ok(there.take('taken'));
    isFull = false;
    here.restore();
    for (const folder of [here, there]) assert.deepEqual(folder.list(), [{ id: 'kept', text: 'new' }]);
  });

  it('hands back, and does not write again, what was deleted while it was not in charge', () => {
    const folder = new MirroredFolder(at('left'), format, ({ id }) => id, {
      ...custodian,
      isInCharge: () => false,
    });
    for (const id of ['deleted', 'taken']) folder.put({ id, text: '' });
    rmSync(at('left/taken.json'));
    assert.deepEqual(folder.takeVanished(), []);
    rmSync(at('left'), { recursive: true });
    assert.deepEqual(folder.list(), []);
    assert.deepEqual(folder.takeVanished(), [{ id: 'deleted', text: '' }]);
    assert.ok(!existsSync(at('left')));
  });
});
