import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request, type Server } from 'node:http';
import { pathToFileURL } from 'node:url';
import { nodeChannelEnd } from '../../../bridge/common/agents/channel-end';
import { runHookSource } from '../../../bridge/common/agents/opencode/run-hook';
import { CLAIMS } from '../../../bridge/common/agents/opencode/v2/relay';
import { serverSetup } from '../../../bridge/common/agents/opencode/v2/server-plugin';
import { terminalHooks } from '../../../bridge/common/agents/opencode/v2/terminal-hooks';
import { unlessFailing } from '../../../bridge/common/base/errors';
import { platform } from '../../../bridge/common/platform/system';
import { CHANNEL_ROUTES, SECRET_HEADER } from '../../../bridge/common/protocol/channel';
import { CHANNEL_SOCKET_NAME } from '../../../bridge/common/store/folders';
import { postToPipe } from '../../../bridge/common/protocol/channel-pipe';
import type { ChannelOwner } from '../../../extension/channels/channel';
import { SocketChannel } from '../../../extension/channels/socket-channel';
import { useTemporaryFolder } from '../../support/temporary-folder';
import { waitFor } from '../../support/wait';

const PROMPT = `Why?\r\n\r\n${'é😀'.repeat(50_000)}`;

/** Off Windows, sockets with the pipes' names stand in for them. */
describe('a channel on a named pipe', () => {
  const { pipePrefix } = platform;
  const endings: (() => unknown)[] = [];
  // This comes first, since Windows removes no folder that is watched.
  afterEach(() => {
    for (const end of endings.splice(0)) end();
    Object.assign(platform, { pipePrefix });
  });
  const inFolder = useTemporaryFolder();
  const file = () => inFolder('session', CHANNEL_SOCKET_NAME);
  const address = () => unlessFailing(() => JSON.parse(readFileSync(file(), 'utf8')));

  beforeEach(() => {
    Object.assign(platform, { pipePrefix: pipePrefix ?? inFolder('p') });
    mkdirSync(inFolder('session'));
  });

  function load(source: string, name: string) {
    writeFileSync(inFolder(`${name}.mjs`), `${source}\nexport default ${name};`);
    // The bundle for Windows would make a require of it.
    const importing = new Function('url', 'return import(url)');
    return importing(pathToFileURL(inFolder(`${name}.mjs`)).href).then((module) => module.default);
  }

  async function openWindow() {
    const [window, earlier] = [{ owns: true }, address()?.pipe];
    const log = { info: () => undefined, warn: assert.fail, error: assert.fail };
    const owner = { storage: inFolder('session'), isOwned: () => window.owns } as ChannelOwner;
    const channel = new SocketChannel(owner, log);
    endings.push(() => channel.dispose());
    await waitFor('the address', () => address()?.pipe !== earlier);
    return Object.assign(window, { channel, ready: () => waitFor('the end', () => channel.isReady) });
  }

  /** The code that runs in an agent, less its question to the launcher. Gives the prompts that it takes. */
  async function startEnd() {
    const locating = /locate: [^]*?\}\),\n/;
    const source = nodeChannelEnd(inFolder('launcher')).replace(locating, () => `locate: () => args[0],`);
    const serveWithNode = await load(source, 'serveWithNode');
    const [life, prompts] = [new AbortController(), [] as string[]];
    endings.push(() => life.abort());
    serveWithNode([file()], life.signal, (text: string) => void prompts.push(text));
    return prompts;
  }

  it('follows the session through a reload and to another window, with new secrets each time', async () => {
    const prompts = await startEnd();
    const words = new Set();
    let window: Awaited<ReturnType<typeof openWindow>> | undefined;
    for (const change of ['start', 'reload', 'owner']) {
      if (change === 'reload') window!.channel.dispose();
      if (change === 'owner') window!.owns = false;
      window = await openWindow();
      await window.ready();
      assert.deepEqual(await window.channel.send(change + PROMPT), { kind: 'taken' });
      assert.ok(prompts.splice(0).join() === change + PROMPT);
      for (const key of ['pipe', 'agentSecret', 'windowSecret']) words.add(address()[key]);
    }
    assert.equal(words.size, 9);
  });

  it('answers nobody who lacks the secret', async () => {
    const { channel } = await openWindow();
    for (const headers of [{}, { [SECRET_HEADER]: crypto.randomUUID() }]) {
      const answer = new Promise((resolve, reject) =>
        request({ socketPath: address().pipe, path: CHANNEL_ROUTES.take, headers }, resolve)
          .on('error', reject)
          .end(),
      );
      await assert.rejects(answer);
    }
    assert.equal(channel.isReady, false);
    assert.equal(await postToPipe(file(), CHANNEL_ROUTES.take, '{}'), '{}');
  });

  it("takes no prompt from a server that has a dead window's name", async () => {
    (await openWindow()).channel.dispose();
    const routes: unknown[] = [];
    const impostor: Server = createServer(({ url, headers }, response) => {
      routes.push(url);
      response
        .setHeader(SECRET_HEADER, headers[SECRET_HEADER]!)
        .end('{"offer":"1","text":"Not from the user"}');
    });
    endings.push(() => impostor.close());
    await waitFor(
      'the name',
      () =>
        new Promise((done) =>
          impostor.once('error', () => done(false)).listen(address().pipe, () => done(true)),
        ),
    );
    await assert.rejects(postToPipe(file(), CHANNEL_ROUTES.wait, '{}'), /not from the window/);
    const prompts = await startEnd();
    await waitFor('the end to dial twice', () => routes.length >= 3);
    assert.deepEqual([prompts, new Set(routes)], [[], new Set([CHANNEL_ROUTES.wait])]);
  });

  it("has opencode 2's server and terminal prove themselves in the same way", async () => {
    const launcher = inFolder('bin', platform.launcher.fileName);
    mkdirSync(inFolder('bin'));
    writeFileSync(launcher, '');
    const start = `const LAUNCHER = ${JSON.stringify(launcher)};\n`;
    const serveRelay = await load(
      `${start}${runHookSource(launcher)}\n${terminalHooks(launcher)}`,
      'serveRelay',
    );
    const tell = await load(start + serverSetup(launcher), 'tell');
    const life = new AbortController();
    endings.push(() => life.abort());
    const context = { data: { listen: () => () => undefined }, ui: { router: { current: () => ({}) } } };
    serveRelay(context, new Set(), new Map([['ours', {}]]), life.signal);

    const record = inFolder('relay-v1', String(process.pid));
    const words = (
      await waitFor('the address', () => unlessFailing(() => readFileSync(record, 'utf8')))
    ).split(' ');
    const claim = () => tell(String(process.pid), { type: 'claim', root: 'ours' }, 10_000);
    assert.equal(await claim(), CLAIMS.prompted);
    for (const wrong of [1, 2]) {
      writeFileSync(record, words.with(wrong, crypto.randomUUID()).join(' '));
      assert.equal(await claim(), undefined);
    }
  });
});
