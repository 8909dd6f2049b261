import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { PRODUCT_VERSION } from '../../bridge/common/base/constants';
import { listFolder } from '../../bridge/common/base/files';
import { sessionFolder } from '../../bridge/common/store/folders';
import { assertIncludes } from '../support/assertions';
import { useHeadlessEditor } from '../support/integration/editor';
import { programs } from '../support/integration/programs';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';
import { isAsMacos } from '../support/macos/stand-ins';
import { describeOnLinux, needNamespaces } from '../support/systems';
import { eventually, waitFor } from '../support/wait';

/** Too long for a paste, and in no file. */
const LONG_CODE = [{ source: 'Untitled-1', text: 'const answer = 42;\n'.repeat(1000), onDisk: false }];

describe('faults of the home folder', () => {
  const editor = useHeadlessEditor({ each: true });
  let window: HeadlessWindow;
  let notices: string[];
  const inStorage = ({ id }: SeatedAgent, ...names: string[]) =>
    path.join(sessionFolder(editor.dataFolder, id), ...names);
  const outcomeOf = async ({ id }: SeatedAgent, question: string, excerpts: typeof LONG_CODE = []) =>
    (await window.ask(question, { sessionId: id, excerpts })).outcome;
  const promptWith = (agent: SeatedAgent, question: string) =>
    waitFor(question, () => agent.submitted.find(({ prompt }) => prompt.includes(question))?.prompt);
  const copyNamedIn = (prompt: string) => /in the file (\S+)/.exec(prompt)![1];
  const doctor = () => editor.runLauncher(['doctor']).catch((error) => error);
  /** Only this process can write the launcher that does without /proc. */
  const adaptLauncher = () => isAsMacos && editor.install(PRODUCT_VERSION);

  async function startWorking() {
    const agent = await window.startAgent({ ...WITHOUT_BRIDGE, turns: true, hooks: true });
    await agent.press('Work\r');
    await window.waitForSession(agent.terminal, { status: 'working', sight: 'busy' });
    return agent;
  }

  beforeEach(async () => {
    window = await editor.openWindow();
    await window.call('keepLauncher', (await programs()).bundleFolder, PRODUCT_VERSION);
    await adaptLauncher();
    notices = [];
    window.on('notice', (notice) => notices.push(notice));
  });

  describeOnLinux('while every write of the window fails', () => {
    const limitFiles = (bytes: string) =>
      execFileSync('prlimit', [`--pid=${window.pid}`, `--fsize=${bytes}:`]);

    it('[slow] lists old and new agents, takes asks, tells once, and catches up afterwards', async () => {
      const old = await startWorking();
      limitFiles('0');
      const young = await window.startAgent(WITHOUT_BRIDGE);
      assert.equal((await editor.sessions()).length, 2);
      assert.equal(await outcomeOf(young, 'Now?'), 'submitted');
      assert.equal(await outcomeOf(old, 'Later?'), 'held');
      assert.equal(await outcomeOf(old, 'With code?', LONG_CODE), 'held');
      assert.match((await doctor()).stdout, /^Doctor found.*\n\n1\. .*cannot save .*limit on file size/);

      await old.endTurn();
      await promptWith(old, 'Later?');
      await window.waitForSession(old.terminal, { status: 'working', sight: 'busy' });
      await old.endTurn();
      await window.waitForSession(old.terminal, { whyHeld: 'fault' });
      limitFiles('unlimited');
      assert.equal(readFileSync(copyNamedIn(await promptWith(old, 'With code?')), 'utf8'), LONG_CODE[0].text);
      await waitFor("the new session's record", () => existsSync(inStorage(young, 'owner.json')));
      assert.equal(notices.length, 1, notices.join('\n'));
    });

    it('keeps the prompt that names a session out of the log and of Doctor', async () => {
      const agent = await window.startAgent({ ...WITHOUT_BRIDGE, name: 'zsh', turns: true, hooks: true });
      await agent.press('Plan the merger\r');
      await window.waitForSession(agent.terminal, { status: 'working', sight: 'busy' });
      await eventually(async () => assert.equal((await editor.sessions())[0].name, 'Plan the merger'));
      limitFiles('0');
      assert.equal(await outcomeOf(agent, 'Later?'), 'held');
      const { stdout } = await doctor();
      for (const text of [stdout, window.log.join('\n')]) {
        assert.match(text, /cannot save the state of Claude Code/);
        assert.doesNotMatch(text, /merger/);
      }
    });

    it('gives back a queued ask that was never saved when its agent exits', async () => {
      const agent = await startWorking();
      limitFiles('0');
      assert.equal(await outcomeOf(agent, 'Mine?'), 'held');
      const stranded = once(window, 'stranded');
      await agent.exit();
      assert.equal((await stranded)[0].question, 'Mine?');
    });
  });

  it('keeps a file in place of one session’s folder from the others, and names that session', async () => {
    const [sound, broken] = await Promise.all(
      ['sound', 'broken'].map((name) => window.startAgent({ ...WITHOUT_BRIDGE, name })),
    );
    await window.whileHalted(async () => {
      rmSync(inStorage(broken), { recursive: true });
      writeFileSync(inStorage(broken), '');
    });
    assert.equal((await window.sessions()).length, 2);
    for (const agent of [sound, broken]) assert.equal(await outcomeOf(agent, 'Why?'), 'submitted');
    assert.match(notices[0], /Claude Code in "broken": a file is in the way.* Move that file away/);
    await broken.exit();
    await eventually(async () => assert.equal((await window.sessions()).length, 1));
  });

  it('takes asks for a session whose folder is closed to the user, and clears the others away', async function () {
    // Permissions do not stop root.
    if (process.getuid!() === 0) this.skip();
    const [sound, closed] = await Promise.all([1, 2].map(() => window.startAgent(WITHOUT_BRIDGE)));
    chmodSync(inStorage(closed), 0);
    try {
      assert.equal(await outcomeOf(closed, 'Why?'), 'submitted');
      assert.match(notices[0], /you have no permission/);
      await Promise.all([sound.exit(), closed.exit()]);
      await eventually(async () => assert.deepEqual(await window.sessions(), []));
      assert.ok(!existsSync(inStorage(sound)));
    } finally {
      chmodSync(inStorage(closed), 0o700);
    }
  });

  const REMOVALS = {
    deleted: () => rmSync(editor.dataFolder, { recursive: true }),
    'moved to the trash': () => renameSync(editor.dataFolder, editor.path('trash')),
  };
  for (const [how, remove] of Object.entries(REMOVALS)) {
    it(`[slow] puts back the launcher, hooks, names and queued asks when the folder is ${how}`, async () => {
      const agent = await startWorking();
      await window.call('rename', agent.id, 'Parser');
      assert.equal(await outcomeOf(agent, 'Kept?', LONG_CODE), 'held');
      await waitFor('a kept turn', () => existsSync(path.join(editor.dataFolder, 'turns-v1/turns')));
      await window.whileHalted(async () => remove());

      assert.match(await waitFor('a notice', () => notices[0]), /was deleted.*asks are kept.*Earlier turns/);
      await eventually(() => {
        assert.equal(listFolder(inStorage(agent, 'held')).length, 1);
        for (const name of ['name.json', 'status.json', 'recording.json', 'channel-v1'])
          assertIncludes(readdirSync(inStorage(agent)).join(), name);
      });
      assert.equal((await editor.sessions())[0].terminal, 'Parser');
      await adaptLauncher();
      await agent.endTurn();
      assert.equal(readFileSync(copyNamedIn(await promptWith(agent, 'Kept?')), 'utf8'), LONG_CODE[0].text);
      await window.waitForSession(agent.terminal, { status: 'working', summary: /From the editor|Kept/ });
      assert.equal(notices.length, 1, notices.join('\n'));
    });
  }

  it('gives back a queued ask when its agent exits before the deleted folder is put back', async () => {
    const agent = await startWorking();
    assert.equal(await outcomeOf(agent, 'Mine?'), 'held');
    const stranded: string[] = [];
    window.on('stranded', ({ question }) => stranded.push(question));
    await window.whileHalted(async () => {
      rmSync(inStorage(agent), { recursive: true });
      await agent.exit();
    });
    assert.deepEqual(await window.sessions(), []);
    assert.deepEqual(stranded, ['Mine?']);
    assert.ok(!existsSync(inStorage(agent)));
  });

  it('puts back the code that an ask in the agent’s box points at, also after a reload', async () => {
    const agent = await window.startAgent(WITHOUT_BRIDGE);
    window.configure({ pressEnter: false });
    assert.equal(await outcomeOf(agent, 'Waiting?', LONG_CODE), 'typed');
    const [name] = listFolder(inStorage(agent, 'attachments'));
    await window.reload();
    await window.waitForSession(agent.terminal);
    await window.whileHalted(async () => rmSync(editor.dataFolder, { recursive: true }));
    assert.equal((await window.sessions())[0].inBox.length, 1);
    assert.equal(readFileSync(inStorage(agent, 'attachments', name), 'utf8'), LONG_CODE[0].text);
  });

  it('[slow] puts back the rest of a session while the disk refuses that code, and the code afterwards', async () => {
    const agent = await window.startAgent(WITHOUT_BRIDGE);
    window.configure({ pressEnter: false });
    assert.equal(await outcomeOf(agent, 'Waiting?', LONG_CODE), 'typed');
    const attachments = inStorage(agent, 'attachments');
    const [name] = listFolder(attachments);
    await window.whileHalted(async () => {
      rmSync(inStorage(agent), { recursive: true });
      editor.writeFiles({ [attachments]: '' });
    });
    await window.sessions();
    assert.ok(existsSync(inStorage(agent, 'name.json')));
    assert.match(await waitFor('a notice', () => notices[0]), /a file is in the way/);
    rmSync(attachments);
    await waitFor('the code', () => existsSync(path.join(attachments, name)));
  });

  it('puts back a copy of the bridge without a word', async () => {
    await window.whileHalted(async () => rmSync(path.join(editor.dataFolder, 'lib'), { recursive: true }));
    await eventually(() => editor.runLauncher(['--version']));
    assert.deepEqual(notices, []);
  });

  describeOnLinux('on a disk of its own', () => {
    needNamespaces('-rm');
    const DISKS = {
      full: 'cat /dev/zero > "$1/filler"',
      'read-only': 'mount -o remount,ro "$1"',
    };
    for (const [state, spoil] of Object.entries(DISKS)) {
      it(`has Doctor begin with a disk that is ${state}`, () => {
        const spool = path.join(editor.dataFolder, 'spool-v1');
        mkdirSync(spool, { recursive: true });
        const script = `mount -t tmpfs -o size=16k none "$1" && ${spoil}; exec "$2" doctor`;
        const { status, stdout } = spawnSync(
          'unshare',
          ['-rm', 'sh', '-c', script, 'sh', spool, editor.launcher],
          {
            env: editor.environment,
            encoding: 'utf8',
          },
        );
        assert.match(stdout, new RegExp(`^Doctor found.*\n\n1\\. .*the disk that holds .* is ${state}\\.`));
        assert.equal(status, 1);
      });
    }
  });
});
