import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { relayFolder } from '../../bridge/common/agents/opencode/v2/relay';
import { serverSetup } from '../../bridge/common/agents/opencode/v2/server-plugin';
import { listFolder } from '../../bridge/common/base/files';
import { ownerFile, sessionFolder } from '../../bridge/common/store/folders';
import { thisMachine } from '../../bridge/common/store/machine';
import { ResumableStore } from '../../bridge/common/store/resumable';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';
import { isAsMacos } from '../support/macos/stand-ins';
import { describeOnLinux, needNamespaces } from '../support/systems';
import { waitFor } from '../support/wait';

const OWN_PIDS = ['-rpf', '--mount-proc', '--kill-child'];

(isAsMacos ? describe.skip : describeOnLinux)('a container with the same home and host name', () => {
  needNamespaces(...OWN_PIDS);
  const editor = useHeadlessEditor({ each: true });
  const openContainer = (folder: string) => editor.openWindow(folder, ['unshare', ...OWN_PIDS]);

  describe('and a session outside it', () => {
    let window: HeadlessWindow;
    let agent: SeatedAgent;
    let storage: string;

    function endedInContainer(): string[] {
      const command = [...OWN_PIDS, editor.launcher, 'sessions', '--ended', '--json'];
      const { stdout } = spawnSync('unshare', command, { env: editor.environment, encoding: 'utf8' });
      return JSON.parse(stdout).map(({ id }) => id);
    }

    function age(days: number) {
      const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
      utimesSync(storage, then, then);
    }

    beforeEach(async () => {
      window = await editor.openWindow('project');
      agent = await window.startAgent({ ...WITHOUT_BRIDGE, turns: true, hooks: true });
      storage = sessionFolder(editor.dataFolder, agent.id);
      await agent.press('Work\r');
      await window.waitForSession(agent.terminal, { status: 'working', sight: 'busy' });
      assert.equal((await window.ask('Later?')).outcome, 'held');
      new ResumableStore(editor.dataFolder).write({
        ...{ id: agent.id, workspace: 'one', agent: 'claude', name: 'api', startFolder: '/p', folder: '/p' },
        ...{ options: [], droppedOptions: [], hasWorked: true, isInPane: false, fate: 'running' },
        ...{ seenAt: Date.now(), ...thisMachine() },
      });
    });

    it('leaves its folder, its queue and its turn alone, and does not offer to resume it', async () => {
      const turns = async () => JSON.parse((await editor.runLauncher(['turns', '--json'])).stdout);
      await waitFor('a kept turn', async () => (await turns()).length === 1);
      const container = await openContainer('project');
      await container.call('stopKeepingTurns');
      assert.equal(listFolder(path.join(storage, 'held')).length, 1);
      assert.deepEqual([endedInContainer(), (await turns())[0].endedAt], [[], undefined]);
    });

    it('leaves alone one whose record is of the first release', async () => {
      const owner = JSON.parse(readFileSync(ownerFile(storage), 'utf8'));
      writeFileSync(ownerFile(storage), JSON.stringify({ ...owner, machine: undefined }));
      await openContainer('project');
      assert.equal(listFolder(path.join(storage, 'held')).length, 1);
    });

    it('hands back the asks of one from before its own start, and deletes the folder only after a week', async () => {
      await window.stop();
      age(1);
      assert.deepEqual(endedInContainer(), [agent.id]);
      const container = await openContainer('project');
      assert.equal((await container.call('recentAsks'))[0].outcome, 'failed');
      assert.ok(existsSync(ownerFile(storage)));
      age(8);
      await container.reload();
      assert.ok(!existsSync(storage));
    });
  });

  it("has opencode 2's server remove the socket of a terminal that it cannot see only if none answers", async () => {
    const relay = relayFolder(editor.launcher);
    const [live, dead] = ['4194305', '4194306'].map((pid) => path.join(relay, pid));
    editor.writeFiles({ [dead]: '' });
    const server = createServer().listen(live);
    try {
      const script = `${serverSetup(editor.launcher)}\nliveTerminals();`;
      await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script]);
      assert.deepEqual(listFolder(relay), [path.basename(live)]);
    } finally {
      server.close();
    }
  });

  it('does not take the socket of a window that has the same PID', async () => {
    await openContainer('one');
    await openContainer('two');
    const folders = [editor.socketFolder, path.join(editor.dataFolder, 'run')];
    assert.deepEqual(folders.map(listFolder), [['vscode-1.sock'], ['vscode-1.sock']]);
  });
});
