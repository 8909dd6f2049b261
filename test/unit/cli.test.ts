import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { chooseTarget, type Offer } from '../../bridge/cli/ask';
import { readAskedFile } from '../../bridge/cli/ask-input';
import { ON_WINDOWS } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

describe('ask --file', () => {
  const at = useTemporaryFolder();
  const long = 'é'.repeat(70_000);
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');
  const read = (argument: string) => readAskedFile(argument, at());
  beforeEach(() => {
    const files = {
      'a.txt': 'one\r\n\ttwo\n\nfour',
      'long.txt': `${long}\n${long}\nend\n`,
      ...(!ON_WINDOWS && { 'odd:2': 'x' }),
      empty: '',
      'marked.txt': '\ufeffcafé\n',
      // The second line's two characters have a line feed's bytes between them, in either order.
      'little.txt': utf16(`\ufeffcafé\r\n\u0a05\u0100\u0a05\n${long}\n😀`),
      'big.txt': utf16(`\ufeffcafé\r\n\u0a05\u0100\u0a05\n${long}\n😀`).swap16(),
      'unmarked.txt': utf16('one\n'),
      'cut.txt': utf16('\ufeffone').subarray(0, -1),
      'western.txt': Buffer.from('plain\ncafé\n', 'latin1'),
      'japanese.txt': Buffer.from('93fa967b8cea', 'hex'),
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(at(name), content);
    mkdirSync(at('folder'));
  });

  const parts = {
    'a.txt:1-2': { from: 1, to: 2, text: 'one\r\n\ttwo\n' },
    'a.txt:3': { from: 3, to: 3, text: '\n' },
    'a.txt:4-99': { from: 4, to: 4, text: 'four' },
    'long.txt:2-9': { from: 2, to: 3, text: `${long}\nend\n` },
    'marked.txt:1': { from: 1, to: 1, text: 'café\n' },
    'little.txt:1-2': { from: 1, to: 2, text: 'café\r\n\u0a05\u0100\u0a05\n' },
    'big.txt:1-2': { from: 1, to: 2, text: 'café\r\n\u0a05\u0100\u0a05\n' },
    'little.txt:3-9': { from: 3, to: 4, text: `${long}\n😀` },
    'big.txt:4': { from: 4, to: 4, text: '😀' },
    'western.txt:1': { from: 1, to: 1, text: 'plain\n' },
    // No name on Windows has a colon.
    ...(!ON_WINDOWS && { 'odd:2:1': { from: 1, to: 1, text: 'x' }, 'odd:2': undefined }),
    folder: undefined,
  };
  for (const [argument, part] of Object.entries(parts)) {
    it(`reads ${argument}`, async () => assert.deepEqual((await read(argument)).part, part));
  }

  const faults = {
    'a.txt:0-2': /no range/,
    'a.txt:3-2': /no range/,
    'long.txt:4': /no line 4: it has 3/,
    'empty:1': /no line 1: it has 0/,
    'western.txt:1-2': /western.txt:1-2 is not valid UTF-8.*Windows-1252.*Convert it/,
    'japanese.txt:1': /not valid UTF-8.*Shift-JIS/,
    'unmarked.txt:1': /UTF-16 without a byte order mark/,
    'cut.txt:1': /not valid UTF-16LE/,
    'folder:1': /not a file/,
    'a.txt:x': /no file/,
    '': /no file/,
  };
  for (const [argument, fault] of Object.entries(faults)) {
    it(`refuses "${argument}"`, () => assert.rejects(read(argument), fault));
  }
});

describe("the target of a shell's ask", () => {
  /** Each session is written as id/agent/terminal. */
  const window = (pid: number, sessions: string[], rest: Partial<Offer['result']> = {}) =>
    ({
      endpoint: { pid },
      result: {
        nearness: 0,
        sessions: sessions
          .map((row) => row.split('/'))
          .map(([id, agent, terminal]) => ({ id, agent, terminal })),
        ...rest,
      },
    }) as Offer;
  const target = (offers: Offer[], to?: string) => {
    const { endpoint, sessionId } = chooseTarget(offers, to);
    return sessionId ?? endpoint.pid;
  };
  const [api, web, docs] = ['1-1/claude/api', '2-2/claude/web', '3-3/codex/Claude'];
  const refused = (message: RegExp) => ({ exitCode: 4, message });

  it('is the window that has the terminal, the later one if two have', () => {
    assert.equal(target([window(1, [api], { nearness: 9 }), window(2, [], { callerSince: 5 })]), 2);
    assert.equal(target([window(1, [api], { callerSince: 5 }), window(2, [], { callerSince: 6 })]), 2);
    assert.equal(target([window(1, [], { callerSince: 5 }), window(2, [api], { callerSince: 5 })]), 2);
  });

  it('is, from outside, the window nearest to the folder, or the only one with sessions', () => {
    assert.equal(target([window(1, [api], { nearness: 2 }), window(2, [web], { nearness: 3 })]), 2);
    assert.equal(target([window(1, []), window(2, [web])]), 2);
  });

  it("is never a guess between windows, nor another project's agent", () => {
    assert.throws(() => target([window(1, [api]), window(2, [web])]), refused(/not decide[^]*1-1[^]*2-2/));
    assert.throws(
      () => target([window(1, [], { nearness: 2 }), window(2, [web])]),
      refused(/has no session/),
    );
    assert.throws(() => target([window(1, [])]), refused(/There is no session/));
  });

  it("is named by id, then name, then agent, and the terminal's own window settles a tie", () => {
    const windows = [window(1, [api], { callerSince: 1 }), window(2, [web])];
    assert.deepEqual(
      ['2-2', 'WEB', 'claude'].map((to) => target(windows, to)),
      ['2-2', '2-2', '1-1'],
    );
    assert.equal(target([window(1, [api, docs])], 'claude'), '3-3');
    assert.throws(() => target([window(1, [api]), window(2, [web])], 'claude'), refused(/names 2 sessions/));
    assert.throws(() => target(windows, ''), refused(/No session is named/));
  });

  it("is not another session's terminal, where a session is shown by that name", () => {
    const named = (names: string[], ...rows: string[]) => {
      const offer = window(1, rows);
      offer.result.sessions.forEach((row, index) => (row.name = names[index]));
      return [offer];
    };
    const clash = named(['api', 'api (Codex)'], '1-1/claude/zsh', '2-2/codex/api');
    assert.throws(() => target(clash, 'api'), refused(/names 2 sessions/));
    assert.equal(target(clash, 'api (Codex)'), '2-2');
    assert.equal(target(named(['api', 'Fix it'], api, '2-2/codex/zsh'), 'api'), '1-1');
    assert.equal(target(named(['codex', 'Fix it'], api, '2-2/codex/codex'), 'codex'), '2-2');
  });
});
