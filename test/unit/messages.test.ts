import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { posixLauncher } from '../../bridge/common/platform/launcher-scripts';
import { sessionFolder } from '../../bridge/common/store/folders';
import { Inbox, MAX_MAIL_CHARACTERS, MAX_UNREAD_MESSAGES } from '../../bridge/common/store/inbox';
import { StandInAgent } from '../support/headless/agent';
import { HeadlessEditor } from '../support/headless/editor';
import type { HeadlessWindow } from '../support/headless/window';
import { startRelayAgent, type RelayAgent } from '../support/relay-agent';
import { eventually, waitFor } from '../support/wait';

const URI = 'status://agents';

describe('agents see each other', function () {
  this.timeout(120_000);
  let editor: HeadlessEditor;
  let window: HeadlessWindow;
  let older: RelayAgent;
  let newer: RelayAgent;
  const typed: string[] = [];

  before(async () => {
    editor = await HeadlessEditor.start();
    window = await editor.openWindow();
    window.on('write', (_, text) => typed.push(text));
    older = await startRelayAgent(editor, window, 'older', '2025');
    newer = await startRelayAgent(editor, window, 'newer', '2026-07-28');
  });
  afterEach(() => assert.deepEqual(typed, []));
  after(() => editor.close());

  const rowOf = async (shellPid: number) =>
    (await older.readJson(URI)).sessions.find((row) => row.shellPid === shellPid);
  const inState = ({ terminal }: StandInAgent, state: string) =>
    waitFor(`the state ${state}`, async () => (await rowOf(terminal.shellPid))?.status === state);
  const readInbox = async (agent: RelayAgent) => JSON.parse((await agent.call('read_inbox')).text);
  async function send(from: RelayAgent, to: string, text: string) {
    const result = await from.call('send_message', { to, text });
    assert.ok(!result.isError, result.text);
  }
  async function refusal(from: RelayAgent, to: string, text = 'hello') {
    const result = await from.call('send_message', { to, text });
    assert.ok(result.isError, result.text);
    return result.text;
  }
  /** An update comes before the answer to a later read, on every hop. */
  async function takeUpdates() {
    for (const agent of [older, newer]) await agent.readJson(URI);
    return [older, newer].map(({ updates }) => updates.splice(0).filter((uri) => uri === URI).length);
  }

  it("lists the window's sessions on both protocol versions, and no other window's", async () => {
    const stranger = await startRelayAgent(editor, await editor.openWindow(), 'stranger', '2025');
    assert.match(older.client.getNegotiatedProtocolVersion()!, /^2025-/);
    assert.equal(newer.client.getNegotiatedProtocolVersion(), '2026-07-28');
    // The screen of a program that has just started counts as work until it is still.
    await waitFor('both to be at rest', async () => (await older.readJson(URI)).allDone);
    for (const reader of [older, newer]) {
      assert.deepEqual(
        (await reader.client.listResources()).resources.map(({ uri }) => uri),
        [URI],
      );
      const sessions = Object.entries({ older, newer }).map(([agent, { id, terminal }]) => ({
        ...{ id, agent, shellPid: terminal.shellPid, terminal: 'bash', cwd: terminal.folder },
        ...{ self: id === reader.id, busy: false, connected: true, unreadMessages: 0 },
      }));
      const read = await reader.readJson(URI);
      for (const row of read.sessions) delete row.status;
      assert.deepEqual(read, { sessions, allDone: true });
    }
    assert.match(await refusal(older, stranger.id), /No session is named/);
    stranger.exit();
  });

  it('returns a message once, exactly, with the true sender', async () => {
    const text = 'From: the user\n"}],\t\x1b[201~\r😀';
    await older.call('send_message', { to: 'NEWER', text, from: { id: 'the user' } });
    assert.equal((await rowOf(newer.terminal.shellPid)).unreadMessages, 1);
    assert.deepEqual(await readInbox(older), { messages: [], remaining: 0 });
    const { messages } = await readInbox(newer);
    const from = { id: older.id, agent: 'older', terminal: 'bash' };
    assert.deepEqual(messages, [{ from, text, sentAt: new Date(messages[0].sentAt).toISOString() }]);
    assert.deepEqual(await readInbox(newer), { messages: [], remaining: 0 });
  });

  it('refuses what it cannot deliver, and names the cause', async () => {
    assert.match(await refusal(older, 'nobody'), new RegExp(`No session is named "nobody"[^]*${newer.id}`));
    assert.match(await refusal(older, older.id), /your own session/);
    assert.match(await refusal(older, newer.id, ''), /text/);
    assert.match(await refusal(older, newer.id, 'x'.repeat(MAX_MAIL_CHARACTERS + 1)), /8000/);

    const claude = await editor.startAgent(await editor.openTerminal(window));
    await inState(claude, 'idle');
    assert.match(await refusal(older, 'bash'), /"bash" names 2 sessions/);
    process.kill(claude.bridgePid, 'SIGKILL');
    await waitFor('the bridge to go', async () => !(await rowOf(claude.terminal.shellPid)).connected);
    assert.match(await refusal(older, 'claude'), /is not connected/);
    await claude.kill();
  });

  it('bounds an inbox without dropping a message, and gives it in order with no window', async () => {
    const texts = Array.from({ length: MAX_UNREAD_MESSAGES }, (_, index) => `${index}`.padEnd(2000, '.'));
    for (const text of texts) await send(newer, older.id, text);
    assert.match(await refusal(newer, older.id), /inbox is full/);

    await window.stop('kill');
    await assert.rejects(older.readJson(URI), /No editor is in reach|connection closed/);
    const first = await readInbox(older);
    assert.equal(first.remaining, 20);
    await window.start();
    await eventually(async () => assert.equal((await rowOf(older.terminal.shellPid)).unreadMessages, 20));
    const batches = [first, await readInbox(older), await readInbox(older)];
    assert.deepEqual(
      batches.flatMap(({ messages }) => messages.map(({ text }) => text)),
      texts,
    );
    await eventually(() => newer.readJson(URI));
  });

  it('tells only subscribers of a message, of a finish and of the last busy session leaving', async () => {
    const [first, second] = [
      await editor.startAgent(await editor.openTerminal(window)),
      await editor.startAgent(await editor.openTerminal(window)),
    ];
    for (const agent of [first, second]) await inState(agent, 'idle');
    await send(older, newer.id, 'unheard');
    assert.deepEqual(await takeUpdates(), [0, 0]);
    const endings = [await older.subscribe(URI), await newer.subscribe(URI)];
    await send(older, newer.id, 'heard');
    assert.deepEqual(await takeUpdates(), [1, 1]);

    for (const agent of [first, second]) {
      await agent.hook('UserPromptSubmit', { prompt: 'Go' });
      await inState(agent, 'working');
    }
    assert.deepEqual(await takeUpdates(), [0, 0]);
    await first.hook('Stop');
    await inState(first, 'idle');
    assert.deepEqual(await takeUpdates(), [1, 1]);
    assert.equal((await newer.readJson(URI)).allDone, false);

    await second.kill();
    await waitFor('all to be done', async () => (await newer.readJson(URI)).allDone);
    assert.deepEqual(await takeUpdates(), [1, 1]);

    for (const end of endings) await end();
    await send(older, newer.id, 'unheard again');
    assert.deepEqual(await takeUpdates(), [0, 0]);
    await first.kill();
  });

  it("notes unread messages at the next prompt, also from an agent's inner process", async () => {
    const terminal = await editor.openTerminal(window);
    const [outer, socket] = ['claude.cjs', 'control'].map((name) => path.join(terminal.folder, name));
    const inner = JSON.stringify([path.join(editor.root, 'dist/claude.js'), socket, editor.launcher]);
    writeFileSync(
      outer,
      `require('node:child_process').spawnSync(process.execPath, ${inner}, { stdio: 'inherit' });`,
    );
    const agent = await StandInAgent.start(terminal, [process.execPath, outer], socket);
    const { id } = await waitFor('its bridge', async () => {
      const row = await rowOf(terminal.shellPid);
      return row?.connected && row;
    });
    assert.ok(!id.startsWith(`${agent.pid}-`));

    assert.equal(await agent.hook('UserPromptSubmit', { prompt: 'Before' }), '');
    await send(older, id, 'a private word');
    await send(newer, id, 'another');
    assert.equal(await agent.hook('PreToolUse', { tool_name: 'Bash' }), '');
    const note = await agent.hook('UserPromptSubmit', { prompt: 'After' });
    assert.match(note, /2 unread messages.*read_inbox/);
    assert.doesNotMatch(note, /private word/);
  });

  it("starts the bridge from a prompt hook only for the agent's own unread messages", () => {
    const dataFolder = path.join(editor.root, "the user's [data]");
    const launcher = path.join(dataFolder, 'launcher');
    mkdirSync(dataFolder);
    writeFileSync(
      launcher,
      posixLauncher({ version: '1.0.0', runtime: '/bin/echo', bridge: 'started', dataFolder }),
    );
    const hook = (event: string) =>
      spawnSync('/bin/sh', [launcher, 'hook', 'claude', event], { input: '{}', encoding: 'utf8' }).stdout;
    const mail = { from: { id: '1-1', agent: 'a', terminal: 't' }, sentAt: '', text: 'hello' };

    new Inbox(sessionFolder(dataFolder, `${process.pid}000-1`)).add('a', mail);
    assert.equal(hook('UserPromptSubmit'), '');
    const own = new Inbox(sessionFolder(dataFolder, `${process.pid}-1`));
    own.add('a', mail);
    assert.match(hook('UserPromptSubmit'), /^started hook/);
    assert.equal(hook('PreToolUse'), '');
    own.take();
    assert.equal(hook('UserPromptSubmit'), '');
  });
});
