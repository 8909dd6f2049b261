// Each sample is what version 1 wrote. Users have such files: never change a sample, and add one for a new version.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { loadCatalog } from '../../bridge/common/agents/user-agents';
import { listFolder } from '../../bridge/common/base/files';
import { openProcTable } from '../../bridge/common/platform/linux';
import { addressOf } from '../../bridge/common/protocol/endpoints';
import { readReceipt } from '../../bridge/common/setup/connect/receipt';
import { versionOfLauncher } from '../../bridge/common/setup/launcher';
import { Attachments } from '../../bridge/common/store/attachments';
import { StoredFormat } from '../../bridge/common/store/formats';
import { Inbox } from '../../bridge/common/store/inbox';
import { Spool } from '../../bridge/common/store/spool';
import { HeldAsks } from '../../extension/asks/held-asks';
import { AskHistory } from '../../extension/asks/history';
import { Collection } from '../../extension/features/sources/collection';
import { settledHashOf } from '../../extension/features/summaries/summaries';
import { keyFor } from '../../extension/features/summaries/writers';
import { Router } from '../../extension/routing/router';
import { seatOfTerminal } from '../../extension/seats/seat';
import { SeatFinder } from '../../extension/seats/seat-finder';
import { Ownership } from '../../extension/sessions/ownership';
import { Session } from '../../extension/sessions/session';
import { SessionStatus } from '../../extension/status/session-status';
import { itOnPosix, ON_WINDOWS } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

const ASK =
  '{"id":"mjl0a1b2x9","question":"Why?","excerpts":[{"source":"/p/a.ts","lines":{"from":3,"to":4},' +
  '"note":"unsaved","language":"typescript","text":"a\\tb","onDisk":false}],"folder":"/p","origin":"editor"}';
const ignore = () => undefined;
const log = { info: ignore, warn: assert.fail, error: assert.fail };

describe('stored formats', () => {
  const at = useTemporaryFolder();

  function write(name: string, text: string) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), text);
    return at(name);
  }

  const made: Session[] = [];
  afterEach(() => made.splice(0).forEach((session) => session.dispose()));

  function sessionOf(pid = 41) {
    const root = { pid, parentPid: 1, name: 'claude', startTime: '99', suspended: false };
    const terminal = {
      shellPid: 40,
      name: 'bash',
      since: 1000,
      isActive: false,
      write: ignore,
      focus: ignore,
    };
    const ownership = new Ownership(at(`sessions-v1/${pid}-99`), process.pid);
    const session = new Session({ root, commandLine: ['claude'] }, seatOfTerminal(terminal), ownership, {
      dataFolder: at(),
      log,
      history: new AskHistory(at('asks'), log),
      siblings: () => made,
      openChannel: () => ({ onChange: () => ({ dispose: ignore }), dispose: ignore }),
    } as never);
    made.push(session);
    return session;
  }

  describe('version 1 still opens', () => {
    const writeInSession = (name: string, text: string) => write(`sessions-v1/41-99/${name}`, text);

    it('a held ask', () => {
      writeInSession('held/mjl0a1b2x9.json', `{"version":1,"ask":${ASK}}`);
      assert.deepEqual(new HeldAsks(sessionOf().storage).list(), [{ ask: JSON.parse(ASK) }]);
    });

    it('a recent ask', () => {
      const record = `"ask":${ASK},"outcome":"typed","reason":"Busy.","session":{"id":"41-99","agentName":"Codex"},"at":5`;
      write('asks/mjl0a1b2x9.json', `{"version":1,${record}}`);
      assert.deepEqual(new AskHistory(at('asks'), log).list(), [JSON.parse(`{${record}}`)]);
    });

    itOnPosix('remembered choices', () => {
      const choicesFile = write(
        'choices.json',
        '{"version":1,"choices":[{"folder":"/no-such-project/",' +
          '"chosen":{"id":"42-99","agent":"claude","folder":"/no-such-project/"},' +
          '"passedOver":[{"id":"41-99","agent":"claude","folder":"/no-such-project/"}]}]}',
      );
      const all = [sessionOf(41), sessionOf(42)];
      for (const session of all) session.observeReportedFolder('/no-such-project');
      const sessions = { all: () => all, get: (id: string) => all.find((session) => session.id === id) };
      const router = new Router({
        sessions: sessions as never,
        choicesFile,
        workspaceFolders: () => [],
        log,
      });
      assert.equal(router.preview('/no-such-project/src').session, all[1]);
    });

    it("a session's name, successor and summary hash", () => {
      writeInSession('name.json', '{"version":1,"name":"api"}');
      writeInSession('retired.json', '{"version":1,"successor":"Codex"}');
      writeInSession('summary.json', '{"version":1,"hash":"9f86d081"}');
      const session = sessionOf();
      assert.deepEqual(
        [session.name, session.successor, settledHashOf(session)],
        ['api', 'Codex', '9f86d081'],
      );
    });

    itOnPosix("a session's owner", () => {
      writeInSession('owner.json', '{"version":1,"host":"laptop","windowPid":1,"since":2000}');
      assert.equal(sessionOf().isOwned(), false);
    });

    it("a session's status", () => {
      const stop =
        '{"source":"hook","at":2000.5,"state":"idle","ending":"normal","backgroundWork":false,"summary":"Done."}';
      writeInSession(
        'status.json',
        `{"version":1,"evidence":{"hook":${stop},"turnEnd":${stop},"activity":${stop},` +
          '"screen":{"source":"screen","at":2100,"screen":"still"}},"since":2000.5,"unread":true,' +
          '"turn":{"startedAt":1000,"reported":true},"prompts":["Why?"],"transcript":"/t.jsonl",' +
          '"written":{"text":"Fixed the parser","at":1900}}',
      );
      const listener = { onSignal: ignore, onMilestone: ignore, onChange: ignore, onFault: assert.ifError };
      const { state, since, unread, prompts, transcript, summary } = new SessionStatus(
        sessionOf().storage,
        listener,
      );
      assert.deepEqual(
        [state, since, unread, prompts, transcript, summary],
        ['idle', 2000.5, true, ['Why?'], '/t.jsonl', 'Fixed the parser'],
      );
    });

    it('an attachment', () => {
      writeInSession('attachments/mjl0a1b2x9-01.txt', 'a\tb\r\n');
      assert.equal(new Attachments(sessionOf().storage).read('mjl0a1b2x9-01'), 'a\tb\r\n');
    });

    it('a message between agents', () => {
      const mail =
        '"from":{"id":"7-8","agent":"codex","terminal":"web"},"sentAt":"2026-01-02T03:04:05.000Z","text":"Hi"';
      writeInSession('inbox/mjl0a1b2x9.json', `{"version":1,${mail}}`);
      assert.deepEqual(new Inbox(sessionOf().storage).take(), [JSON.parse(`{${mail}}`)]);
    });

    it('a spooled hook event', () => {
      write('spool-v1/41.77', 'claude Stop 99\n{"cwd":"/p"}\nend-of-event\n');
      const spool = new Spool(at());
      const [{ agent, event, emitterStartTime, payload }] = spool.read(spool.byEmitter().get(41)!);
      assert.deepEqual([agent, event, emitterStartTime, payload], ['claude', 'Stop', '99', '{"cwd":"/p"}']);
    });

    it('detached tmux panes', async () => {
      const panesFile = write(
        'tmux-panes.json',
        '{"version":1,"panes":[{"server":{"program":"/none/tmux","socket":"/none/default"},"id":"%3","pid":50,' +
          '"startTime":"99","label":"work:1.0","terminal":{"shellPid":40,"name":"tmux","since":1000},"since":1500}]}',
      );
      const table = {
        ...openProcTable(),
        get: async (pid: number) => ({ ...sessionOf().process.root, pid }),
      };
      const finder = new SeatFinder({ panesFile, terminals: () => [], log } as never);
      const seats = await finder.find(table, new Set());
      assert.deepEqual(
        seats.map(({ rootPid, terminal }) => [rootPid, terminal.shellPid]),
        [[50, 40]],
      );
    });

    it("the user's agents", async () => {
      write(
        'agents.json',
        '{"version":1,"agents":[{"id":"goose","name":"Goose","command":"goose","args":["session"]}]}',
      );
      const { catalog, problems } = await loadCatalog(at());
      const goose = catalog.find(({ id }) => id === 'goose');
      assert.deepEqual([goose?.name, goose?.args, problems], ['Goose', ['session'], []]);
    });

    it('a receipt of Connect', async () => {
      const files =
        '[{"path":"/h/.claude.json","format":"json","added":[{"purpose":"bridge",' +
        '"path":["mcpServers","socratic-shell"],"value":{"args":["mcp"]},"existing":0}],"origin":null,"folders":[]}]';
      write('connections/claude.json', `{"version":1,"files":${files}}`);
      assert.deepEqual((await readReceipt(at(), 'claude')).files, JSON.parse(files));
    });

    it("a summarising endpoint's key", () => {
      const url = new URL('http://localhost:11434/v1/chat/completions');
      assert.equal(keyFor(url, `{"version":1,"url":"${url}","key":"made-up"}`), 'made-up');
    });

    it('the collected', () => {
      const items =
        '[{"id":"mjl0a1b2x9","excerpt":{"source":"/p/a.ts","onDisk":true},"folder":"/p","fileTime":5}]';
      write('collected.json', `{"version":1,"items":${items}}`);
      assert.deepEqual(new Collection(at('collected'), () => () => false).items, JSON.parse(items));
    });

    it("a named pipe's file, and a launcher's version", () => {
      const { path: pipe, secret } = addressOf({
        file: write('vscode-7.sock', 'abc def'),
        pid: 7,
        pipePrefix: 'p-',
      });
      assert.deepEqual([pipe, secret], ['p-abc-vscode-7.sock', 'def']);
      assert.equal(versionOfLauncher('#!/bin/sh\n# Socratic Shell 0.1.0 wrote this file, and'), '0.1.0');
    });
  });

  describe('a format whose version has been raised twice', () => {
    const schema = z.object({ names: z.array(z.string()), pinned: z.boolean() });
    const toSecond = ({ name }) => ({ names: [name.trim()] });
    const toThird = (content) => ({ ...content, pinned: false });
    const format = new StoredFormat(3, schema, [toSecond, toThird]);

    for (const [text, pinned] of [
      ['{"version":1,"name":"a"}', false],
      ['{"version":2,"names":["a"]}', false],
      ['{"version":3,"names":["a"],"pinned":true}', true],
    ] as const) {
      it(`opens ${text}, and leaves the file for a window that still runs that release`, () => {
        assert.deepEqual(format.read(write('a.json', text)), { names: ['a'], pinned });
        assert.equal(fs.readFileSync(at('a.json'), 'utf8'), text);
      });
    }

    it('sets a file aside that a migration fails on', () => {
      assert.equal(format.read(write('a.json', '{"version":1,"name":5}')), undefined);
      assert.match(fs.readdirSync(at()).join(), /^\.a\.json\.unreadable-\d+$/);
    });

    it('cannot be declared without each migration', () =>
      assert.throws(() => new StoredFormat(3, schema, [toThird]), /needs a migration/));
  });

  describe('a versioned file', () => {
    const format = new StoredFormat(1, z.object({ name: z.string() }));

    it('is written with its version, in private, and leaves no draft', () => {
      format.write(at('new/a.json'), { name: 'a' });
      assert.equal(fs.readFileSync(at('new/a.json'), 'utf8'), '{"version":1,"name":"a"}');
      assert.deepEqual(fs.readdirSync(at('new')), ['a.json']);
      if (ON_WINDOWS) return;
      assert.deepEqual(
        [at('new'), at('new/a.json')].map((file) => fs.statSync(file).mode & 0o777),
        [0o700, 0o600],
      );
    });

    it('opens with fields that a later release added', () => {
      assert.deepEqual(format.read(write('a.json', '{"version":1,"name":"a","more":2}')), { name: 'a' });
    });

    for (const [what, text] of Object.entries({
      'of a later version': '{"version":2,"name":"a"}',
      'with no version': '{"name":"a"}',
      'of the wrong shape': '{"version":1,"name":5}',
      'that is cut short': '{"version":1,"na',
      'that is empty': '',
    })) {
      it(`${what} is set aside, where the next write cannot destroy it`, () => {
        assert.equal(format.read(write('a.json', text)), undefined);
        format.write(at('a.json'), { name: 'new' });
        const [aside] = fs.readdirSync(at()).filter((name) => name !== 'a.json');
        assert.equal(fs.readFileSync(at(aside), 'utf8'), text);
        assert.deepEqual(listFolder(at()), ['a.json']);
      });
    }
  });
});
