import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import { linux } from '../../bridge/common/platform/linux';
import { openProcessTable, platform } from '../../bridge/common/platform/system';
import { sessionFolder } from '../../bridge/common/store/folders';
import { thisMachine } from '../../bridge/common/store/machine';
import { ResumableStore, type Resumable } from '../../bridge/common/store/resumable';
import { Ownership, removeEndedSessions } from '../../extension/sessions/ownership';
import { itOnLinux } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

/** No system gives out this PID. */
const ENDED = '4194305-1';

describe('telling this machine from others that share the home', () => {
  const at = useTemporaryFolder();
  const { machineId } = platform;
  const store = () => new ResumableStore(at());

  function beOn(host: string, id?: string, outlastsRestart = true) {
    mock.restoreAll();
    mock.method(os, 'hostname', () => host);
    platform.machineId = () => (id === undefined ? undefined : { id, outlastsRestart });
  }

  function storeSession(where: Pick<Resumable, 'host' | 'machine'> = thisMachine()) {
    store().write({
      ...{ id: ENDED, workspace: 'one', agent: 'claude', name: 'api', startFolder: '/p', folder: '/p' },
      ...{
        options: [],
        droppedOptions: [],
        hasWorked: true,
        isInPane: false,
        fate: 'killed',
        seenAt: Date.now(),
      },
      ...where,
    });
  }

  afterEach(() => {
    mock.restoreAll();
    platform.machineId = machineId;
  });

  const CASES: Record<string, [Parameters<typeof beOn>, Parameters<typeof beOn>, boolean]> = {
    'a Mac on another network': [['jos-mac.local', 'A'], ['dhcp-17.example', 'A'], true],
    'another Mac that has got its name': [['dhcp-17.example', 'A'], ['dhcp-17.example', 'B'], false],
    'a Mac whose id cannot be had': [['jos-mac.local', 'A'], ['jos-mac.local'], true],
    'Linux on another network': [['one', 'A', false], ['two', 'A', false], true],
    'Linux after a restart': [['one', 'A', false], ['one', 'B', false], true],
    'another container': [['one', 'A', false], ['two', 'B', false], false],
    'another machine with no id': [['one'], ['two'], false],
  };
  for (const [what, [before, after, isSame]] of Object.entries(CASES)) {
    it(`${isSame ? 'lists and clears' : 'leaves alone'} the ended sessions of ${what}`, async () => {
      beOn(...before);
      storeSession();
      const ownership = new Ownership(sessionFolder(at(), ENDED), process.pid, assert.ifError);
      ownership.hold({ since: 1, terminal: { since: 1 } } as never);
      ownership.letGo();

      beOn(...after);
      await removeEndedSessions(at(), openProcessTable(), () => undefined);
      assert.deepEqual(
        [store().all().length === 1, !existsSync(sessionFolder(at(), ENDED))],
        [isSame, isSame],
      );
    });
  }

  it('opens a record that has only the host name, and keeps it when that name changes later', async () => {
    beOn('jos-mac.local', 'A');
    storeSession({ host: 'jos-mac.local' });
    const [stored] = store().all();
    await store().trim(openProcessTable());
    beOn('dhcp-17.example', 'A');
    assert.deepEqual(store().all(), [{ ...stored, machine: 'A' }]);
  });

  it('respects the claim of a window in another container, whose PID means nothing here', () => {
    const namespace = { boot: 'boot', startedAt: 0 };
    platform.machineId = () => ({ id: 'boot one', outlastsRestart: false, namespace });
    store().claim(ENDED);
    writeFileSync(path.join(store().folderOf(ENDED), 'claim'), '4194305');
    platform.machineId = () => ({ id: 'boot two', outlastsRestart: false, namespace });
    assert.equal(store().claim(ENDED), undefined);
  });

  itOnLinux('has an id on Linux that names the boot and the namespace', () =>
    assert.match(linux.machineId!()!.id, /^[\da-f-]{36} pid:\[\d+\]/),
  );
});
