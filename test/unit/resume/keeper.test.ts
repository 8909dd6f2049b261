import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import { Disposables, Emitter } from '../../../bridge/common/base/events';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { sessionIdOf } from '../../../bridge/common/store/folders';
import { ResumableStore } from '../../../bridge/common/store/resumable';
import { createAsk } from '../../../extension/asks/ask';
import { HeldAsks } from '../../../extension/asks/held-asks';
import { keptAsks } from '../../../extension/features/resume/belongings';
import { Keeper } from '../../../extension/features/resume/keeper';
import { startOfRun } from '../../../extension/features/resume/start-of-run';
import { wayBack } from '../../../extension/features/resume/way-back';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';
import { testClock } from '../../support/clock';
import { useSleepers } from '../../support/sleepers';

const claude = agentWithId('claude');
const log = { info: () => undefined, warn: assert.fail, error: assert.fail };
const DAY_MS = 24 * 60 * 60 * 1000;

describe('the record of sessions', () => {
  const home = useTemporaryHome();
  const startSleeper = useSleepers();
  const keepers: Keeper[] = [];
  afterEach(() => keepers.splice(0).forEach((keeper) => keeper.dispose()));

  const store = () => new ResumableStore(home.context().dataFolder);
  const ended = () => store().ended(openProcessTable());

  function openWindow() {
    const [clock, clearing, following] = [testClock(), new Emitter<string>(), new Disposables()];
    let follow;
    const sessions = { follow: (start) => ((follow = start), following), onClearing: clearing.event };
    const keeper = new Keeper({
      sessions,
      store: store(),
      workspace: 'here',
      context: home.context(),
      log,
      clock,
    });
    keepers.push(keeper);

    async function start({
      pane = undefined as object | undefined,
      args = [] as string[],
      definition = claude,
      typed = '',
      device = undefined as string | undefined,
    } = {}) {
      const [agent, shell] = await Promise.all([startSleeper(), startSleeper()]);
      const [id, hooked] = [sessionIdOf(agent.info), new Emitter()];
      const session = {
        ...{ id, terminalName: 'work', folder: home.path(), storage: home.path(id), definition },
        ...{
          process: {
            root: { ...agent.info, pid: shell.info.pid, terminal: { device } },
            commandLine: [definition.command, ...args],
          },
          family: [agent.info],
          workerPid: agent.info.pid,
        },
        seat: {
          name: 'work',
          rootPid: shell.info.pid,
          terminal: { shellPid: shell.info.pid },
          pane,
          output: { typed },
        },
        status: { lastWork: 0 },
        monitor: { onHook: hooked.event },
        onChange: new Emitter().event,
      };
      const followed = following.add(follow(session));
      const follower = keeper.followerOf(session as never)!;
      await follower.look();
      return {
        ...{ id, session, follower, agent, shell },
        hook: (conversation: string, state = 'working') => hooked.fire({ conversation, state }),
        exit: (code?: number) => keeper.hearExit(shell.info.pid, code),
        async leave(departure: string) {
          await agent.end();
          Object.assign(session, { hasLeft: true, departure, hasEnded: departure === 'ended' });
          followed.dispose();
          await keeper.refresh();
        },
      };
    }
    return { keeper, clock, clearing, start };
  }

  it('looks for a new conversation only after the terminal has shown something', async () => {
    const { clock, start } = openWindow();
    const device = home.path('tty');
    const show = () => utimesSync(device, 0, clock.now() / 1000);
    let id = 'first';
    const definition = { ...claude, resumption: { ...claude.resumption, find: async () => ({ id }) } };
    writeFileSync(device, '');
    show();
    const { follower } = await start({ definition, device } as never);
    clock.tick(62_000);
    await follower.look();
    const look = mock.method(follower, 'look');
    clock.tick(60_000);
    assert.equal(look.mock.callCount(), 0);

    id = 'second';
    show();
    clock.tick(6000);
    await look.mock.calls[0].result;
    assert.equal(follower.record.conversation?.id, 'second');
  });

  type Run = Awaited<ReturnType<ReturnType<typeof openWindow>['start']>>;
  type Window = ReturnType<typeof openWindow>;
  async function interrupted() {
    const { keeper } = openWindow();
    const found = await keeper.interrupted();
    for (const { session } of found) keeper.dismiss(session.id);
    return found.map(({ isSure }) => (isSure ? 'comes back' : 'is offered'));
  }

  const ENDINGS: Record<string, [string[], (run: Run, window: Window) => Promise<unknown>]> = {
    'a reboot': [['comes back'], ({ agent, shell }) => Promise.all([agent.end(), shell.end()])],
    'a closing editor': [['comes back'], ({ shell, leave }) => shell.end().then(() => leave('ended'))],
    'a kill': [['comes back'], ({ exit, leave }) => (exit(137), leave('ended'))],
    'a kill that the editor tells of late': [
      ['comes back'],
      ({ exit, leave }) => leave('ended').then(() => exit(137)),
    ],
    'an end that no window saw, in a shell that lives': [['is offered'], ({ agent }) => agent.end()],
    'a kill long ago': [
      [],
      async ({ exit, leave }, { clock }) => (exit(137), await leave('ended'), clock.tick(600_000)),
    ],
    'a kill and a closed terminal': [
      [],
      async ({ exit, leave }) => (exit(137), await leave('ended'), exit()),
    ],
    'a quit': [[], ({ exit, leave }) => (exit(0), leave('ended'))],
    'Ctrl+C': [[], ({ exit, leave }) => (exit(130), leave('ended'))],
    'a quit with no exit code': [[], ({ leave }) => leave('ended')],
    'a quit, and then another command that is killed': [
      [],
      async ({ exit, leave }) => (await leave('ended'), exit(0), exit(137)),
    ],
    'a terminal that the user closes': [
      [],
      async ({ exit, shell, leave }) => (await shell.end(), await leave('seatLeft'), exit()),
    ],
    Stop: [
      [],
      ({ session, exit, leave }, { keeper }) => (
        keeper.expectEnd(session as never),
        exit(143),
        leave('ended')
      ),
    ],
    'Replace Agent': [
      [],
      ({ session, exit, leave }) => (
        Object.assign(session, { successor: 'Codex' }),
        exit(143),
        leave('ended')
      ),
    ],
  };
  for (const [ending, [expected, end]] of Object.entries(ENDINGS)) {
    it(`after ${ending}, the session is listed and ${expected[0] ?? 'stays ended'}`, async () => {
      const window = openWindow();
      const run = await window.start();
      run.hook('first');
      assert.deepEqual([await ended(), await interrupted()], [[], []]);
      await end(run, window);
      assert.deepEqual(await interrupted(), expected);
      assert.deepEqual([(await ended()).map(({ id }) => id), await interrupted()], [[run.id], []]);
    });
  }

  it('only offers one that was in a pane, where the user can have quit it unseen', async () => {
    const { hook, agent, shell } = await openWindow().start({ pane: {} });
    hook('first');
    await Promise.all([agent.end(), shell.end()]);
    assert.deepEqual(await interrupted(), ['is offered']);
  });

  it('names an account variable as lost where the system does not show it', async () => {
    const { session } = await openWindow().start({ typed: 'CLAUDE_CONFIG_DIR=/work claude' });
    const lostBy = async (table) =>
      (await startOfRun(session as never, claude, '/data', table)).droppedOptions;
    const showing = (environment?: object) => ({
      ...openProcessTable(),
      environment: async () => environment,
    });
    assert.deepEqual(await lostBy(showing({ CLAUDE_CONFIG_DIR: '/work' })), []);
    assert.deepEqual(await lostBy(showing(undefined)), ['CLAUDE_CONFIG_DIR']);
  });

  it('only offers one that would not come back as it was', async () => {
    const { hook, agent, shell } = await openWindow().start({
      typed: 'ANTHROPIC_BASE_URL=http://proxy claude',
    });
    hook('first');
    await Promise.all([agent.end(), shell.end()]);
    assert.deepEqual(
      [await interrupted(), (await ended())[0].droppedOptions],
      [['is offered'], ['ANTHROPIC_BASE_URL']],
    );
  });

  it('keeps nothing of a session that had no turn, nor what was no conversation to resume', async () => {
    const { hook, leave } = await openWindow().start({ args: ['--resume', 'some search'] });
    hook('first', 'idle');
    hook('--dangerously-skip-permissions');
    await leave('ended');
    assert.deepEqual(store().all(), []);
  });

  it('does not take the empty conversation that a resumed agent starts in for its own', async () => {
    const { hook, follower } = await openWindow().start();
    follower.inherit({ conversation: { id: 'old', hasHistory: true }, hasWorked: true, options: [] });
    const ids = [
      ['passing', 'idle'],
      ['old', 'idle'],
      ['cleared', 'idle'],
    ].map(([id, state]) => {
      hook(id, state);
      return follower.record.conversation!.id;
    });
    assert.deepEqual(ids, ['old', 'old', 'cleared']);
  });

  it('takes the options of an agent that erases them from the command that was typed', async () => {
    const typed = 'cd api && KEY=hunter2 pi --tools "read,ls" --session-dir ~/mine --api-key hunter2';
    const { options, droppedOptions } = (await openWindow().start({ definition: agentWithId('pi'), typed }))
      .follower.record;
    assert.deepEqual(
      [options, droppedOptions],
      [
        ['--tools', 'read,ls'],
        ['KEY', '--session-dir', '--api-key'],
      ],
    );
  });

  it('lists a conversation once, and not while a session is in it', async () => {
    const window = openWindow();
    const [first, second] = [await window.start(), await window.start()];
    for (const { hook } of [first, second]) hook('shared');
    await first.leave('ended');
    assert.deepEqual(await ended(), []);
    store().amend(first.id, { seenAt: Date.now() - 1000 });
    await second.leave('ended');
    assert.deepEqual(
      (await ended()).map(({ id }) => id),
      [second.id],
    );
    await window.keeper.forget((await ended())[0]);
    assert.deepEqual(store().all(), []);
  });

  it('keeps the queue of a session that ended unseen, without what has been sent again since', async () => {
    const window = openWindow();
    const { id, session, hook, agent } = await window.start();
    hook('first');
    const asks = ['One?', 'Two?'].map((question) => createAsk({ excerpts: [] }, question));
    for (const ask of asks) new HeldAsks(session.storage).put({ ask });
    await agent.end();
    window.clearing.fire(session.storage);
    const again = asks.map((ask, index) => ({
      ask: createAsk(ask, ask.question),
      outcome: index ? 'cancelled' : 'submitted',
    }));
    assert.deepEqual(
      keptAsks(store().folderOf(id), { list: () => again as never }).map(({ question }) => question),
      ['Two?'],
    );
  });

  describe('as version 1 stored it', () => {
    const ID = '4194999-1';
    function stored(fields = {}) {
      const sample =
        `{"version":1,"id":"${ID}","agent":"claude","name":"api","folder":"/p","startFolder":"/p","hasWorked":true,` +
        '"options":["--model=opus"],"droppedOptions":["--settings"],"isInPane":false,"seenAt":1798695064421,"host":"h",' +
        '"workspace":"here","fate":"running","account":{},"shell":"4194998-1","isRenamed":false,"summary":"Done",' +
        '"conversation":{"id":"abc","transcript":"/t.jsonl","hasHistory":true}}';
      mkdirSync(store().folderOf(ID), { recursive: true });
      const here = { host: os.hostname(), startFolder: home.path(), seenAt: Date.now(), ...fields };
      writeFileSync(
        path.join(store().folderOf(ID), 'session.json'),
        JSON.stringify({ ...JSON.parse(sample), ...here }),
      );
      return store().read(ID)!;
    }
    const wayOf = (session, agent = claude) =>
      wayBack(session, agent, { store: store(), context: home.context() }, openProcessTable());

    it('comes back with its options, unless its conversation or its folder has gone', async () => {
      assert.deepEqual(await wayOf(stored()), { kind: 'conversationGone' });
      home.write('.claude/projects/p/abc.jsonl', '');
      assert.deepEqual(await wayOf(stored()), {
        kind: 'conversation',
        args: ['--model=opus', '--resume', 'abc'],
      });
      assert.deepEqual(await wayOf(stored({ startFolder: home.path('gone') })), { kind: 'folderGone' });
    });

    it('starts afresh after a /clear, and in the agent’s list when the conversation is not known', async () => {
      const cleared = stored({ conversation: { id: 'new', hasHistory: false } });
      assert.deepEqual(await wayOf(cleared), { kind: 'fresh', args: ['--model=opus'] });
      const unknown = stored({ conversation: undefined });
      assert.deepEqual(await wayOf(unknown), { kind: 'picker', args: ['--model=opus', '--resume'] });
    });

    it('submits nothing to get the list of an agent that no argument opens it for', async () => {
      const unknown = stored({ conversation: undefined });
      assert.deepEqual(await wayOf(unknown, agentWithId('gemini')), { kind: 'conversationUnknown' });
    });

    it('is not resumed while a run outside the editor is in its conversation', async () => {
      home.write('.claude/projects/p/abc.jsonl', '');
      const { info } = await startSleeper();
      const resumption = {
        ...claude.resumption!,
        find: async ([pid]) => (pid === info.pid ? { id: 'abc' } : undefined),
      };
      const table = {
        ...openProcessTable(),
        commandLine: async (pid) => (pid === info.pid ? ['claude'] : []),
      };
      const way = await wayBack(
        stored(),
        { ...claude, resumption } as never,
        { store: store(), context: home.context() },
        table,
      );
      assert.deepEqual(way, { kind: 'running', pid: info.pid });
    });

    it('is in doubt while a run in its folder has resumed a conversation that it does not name', async () => {
      home.write('.claude/projects/p/abc.jsonl', '');
      const { info } = await startSleeper();
      const wayBeside = async (...commandLine: string[]) => {
        const table = {
          ...openProcessTable(),
          commandLine: async (pid) => (pid === info.pid ? commandLine : []),
        };
        const parts = { store: store(), context: home.context() };
        return (await wayBack(stored({ startFolder: process.cwd() }), claude, parts, table)).kind;
      };
      assert.deepEqual(
        [await wayBeside('claude', '--continue'), await wayBeside('claude')],
        ['mayBeRunning', 'conversation'],
      );
    });

    it('is in doubt about a run in any folder, where the system does not tell folders', async () => {
      home.write('.claude/projects/p/abc.jsonl', '');
      const wayOn = (hidesFolders?: true) =>
        wayBack(stored(), claude, { store: store(), context: home.context() }, {
          get: async () => undefined,
          named: async () => [{ pid: 7, startTime: '1' }],
          children: async () => [],
          commandLine: async () => ['claude', '--continue'],
          environment: async () => undefined,
          workingFolder: async () => undefined,
          hidesFolders,
        } as never);
      assert.deepEqual(await wayOn(true), { kind: 'mayBeRunning', pid: 7, isFolderUnknown: true });
      assert.equal((await wayOn()).kind, 'conversation');
    });

    it('is claimed by one window at a time, and not for ever by one that has died', () => {
      stored();
      const claim = store().claim(ID)!;
      assert.equal(store().claim(ID), undefined);
      claim.dispose();
      assert.ok(store().claim(ID));
      const file = path.join(store().folderOf(ID), 'claim');
      utimesSync(file, 0, 0);
      assert.ok(store().claim(ID));
      writeFileSync(file, '4194999');
      assert.ok(store().claim(ID));
      assert.equal(readFileSync(file, 'utf8'), String(process.pid));
    });

    it('is not listed on another machine, and goes after 30 days', async () => {
      stored({ host: 'another' });
      assert.deepEqual(await ended(), []);
      await store().trim(openProcessTable(), Date.now() + 29 * DAY_MS);
      assert.ok(store().read(ID));
      await store().trim(openProcessTable(), Date.now() + 31 * DAY_MS);
      assert.equal(store().read(ID), undefined);
    });
  });
});
