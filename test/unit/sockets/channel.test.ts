import assert from 'node:assert/strict';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { CHANNEL_ROUTES, WAIT_MS } from '../../../bridge/common/protocol/channel';
import { CHANNEL_SOCKET_NAME } from '../../../bridge/common/store/folders';
import type { ChannelOwner } from '../../../extension/channels/channel';
import { COLLECT_MS, RECEIPT_MS, SocketChannel } from '../../../extension/channels/socket-channel';
import { testClock, type TestClock } from '../../support/clock';
import { describeOnPosix } from '../../support/systems';
import { useTemporaryFolder } from '../../support/temporary-folder';
import { eventually, waitFor } from '../../support/wait';

const { wait, take, receipt } = CHANNEL_ROUTES;
const PROMPT = `From the editor >>> Why?\n\t${'é😀'.repeat(50_000)} `;

describeOnPosix("the window's end of a channel", () => {
  const inFolder = useTemporaryFolder();
  const socket = () => inFolder(CHANNEL_SOCKET_NAME);
  const inode = () => statSync(socket(), { throwIfNoEntry: false })?.ino;
  const opened: SocketChannel[] = [];
  let clock: TestClock;

  beforeEach(() => (clock = testClock()));
  afterEach(() => opened.splice(0).forEach((channel) => channel.dispose()));

  function post(route: string, body: object | string = {}, signal?: AbortSignal) {
    const answer = new Promise<string>((resolve, reject) =>
      request({ socketPath: socket(), path: route, method: 'POST', signal })
        .on('response', (response) => readText(response).then(resolve, reject))
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body)),
    ).then(JSON.parse);
    answer.catch(() => undefined);
    return answer;
  }

  /** A window, and an agent's end that waits for its offer. */
  async function open() {
    const window = { owns: true };
    const isOwned = () => window.owns && (mkdirSync(inFolder(), { recursive: true }), true);
    const log = { info: () => undefined, warn: assert.fail, error: assert.fail };
    const before = inode();
    const channel = new SocketChannel({ storage: inFolder(), isOwned } as ChannelOwner, log, clock);
    opened.push(channel);
    await waitFor('the socket', () => inode() !== before);
    const end = new AbortController();
    const offered = post(wait, {}, end.signal);
    await waitFor('the channel to be ready', () => channel.isReady);
    return { window, channel, offered, end };
  }

  async function collected() {
    const { channel, offered } = await open();
    const sent = channel.send(PROMPT);
    const offer = await offered;
    assert.deepEqual(await post(take, offer), { text: PROMPT });
    return { channel, sent, offer };
  }

  it('hands a prompt over whole and once, on a private socket', async () => {
    const { sent, offer } = await collected();
    assert.deepEqual(await post(take, offer), {});
    await post(receipt, offer);
    assert.deepEqual(await sent, { kind: 'taken' });
    assert.equal(statSync(socket()).mode & 0o777, 0o600);
  });

  it('passes on a refusal', async () => {
    const { sent, offer } = await collected();
    await post(receipt, { ...offer, refusal: 'It dropped\nthe prompt.' });
    assert.deepEqual(await sent, { kind: 'notTaken', reason: 'It dropped the prompt.' });
  });

  it('withdraws a prompt that is not collected in time', async () => {
    const { channel, offered } = await open();
    const sent = channel.send(PROMPT);
    const offer = await offered;
    clock.tick(COLLECT_MS);
    assert.equal((await sent).kind, 'notTaken');
    assert.deepEqual([await post(take, offer), channel.isReady], [{}, false]);
  });

  it('calls a collected prompt silent, whatever else goes wrong', async () => {
    const late = await collected();
    await post(receipt, { offer: 'another', refusal: 'No.' });
    assert.equal((await late.channel.send('Second')).kind, 'notTaken');
    clock.tick(RECEIPT_MS);
    assert.deepEqual(await late.sent, { kind: 'silent' });
    late.channel.dispose();

    const cutOff = await collected();
    cutOff.channel.dispose();
    assert.deepEqual(await cutOff.sent, { kind: 'silent' });
  });

  it('gives nothing once another window has the session', async () => {
    const { window, channel, offered } = await open();
    const sent = channel.send(PROMPT);
    window.owns = false;
    assert.deepEqual(await post(take, await offered), {});
    assert.equal((await sent).kind, 'notTaken');
  });

  it('stays ready from one wait to the next, and offers what was sent between them', async () => {
    const { channel, offered } = await open();
    clock.tick(WAIT_MS);
    assert.deepEqual([await offered, channel.isReady], [{}, true]);
    void channel.send(PROMPT);
    assert.deepEqual(await post(take, await post(wait)), { text: PROMPT });
  });

  it("is not ready once the agent's end has gone, or while there are two", async () => {
    const { channel, end } = await open();
    const second = new AbortController();
    void post(wait, {}, second.signal);
    await waitFor('the channel to be in doubt', () => !channel.isReady);
    assert.equal((await channel.send(PROMPT)).kind, 'notTaken');
    end.abort();
    await waitFor('the channel to be ready', () => channel.isReady);
    second.abort();
    await waitFor('the channel to close', () => !channel.isReady);
  });

  it("lets go of the agent's end when the next window listens, and leaves that window's socket", async () => {
    const old = await open();
    old.window.owns = false;
    const next = await open();
    await assert.rejects(old.offered);
    old.channel.dispose();
    void next.channel.send(PROMPT);
    assert.deepEqual(await post(take, await next.offered), { text: PROMPT });
  });

  it('listens anew after its folder is deleted', async () => {
    const { channel, offered } = await open();
    rmSync(inFolder(), { recursive: true });
    await assert.rejects(offered);
    await eventually(() => post(take));
    void post(wait);
    await waitFor('the channel to be ready', () => channel.isReady);
  });

  it('goes on after bad requests, and refuses a prompt that is too large', async () => {
    const { channel, offered } = await open();
    await assert.rejects(post('/other'));
    await assert.rejects(post(take, 'x'.repeat(100_000)));
    assert.deepEqual([await post(take, '{'), await post(receipt, '[]')], [{}, {}]);
    assert.equal((await channel.send('x'.repeat(4 * 1024 * 1024))).kind, 'notTaken');
    void channel.send(PROMPT);
    assert.deepEqual(await post(take, await offered), { text: PROMPT });
  });

  it("is never ready where the socket's path would be too long", async () => {
    const storage = path.join(inFolder(), 'long'.repeat(30));
    const log = { info: assert.fail, warn: assert.fail, error: assert.fail };
    const channel = new SocketChannel({ storage } as ChannelOwner, log, clock);
    assert.equal((await channel.send(PROMPT)).kind, 'notTaken');
  });
});
