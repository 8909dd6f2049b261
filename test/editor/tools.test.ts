import assert from 'node:assert/strict';
import { getDiagnostics, getSelection, showCode } from '../../bridge/common/protocol/editor-messages';
import { dial } from '../../bridge/common/protocol/endpoints';
import { hello, PROTOCOL_VERSION } from '../../bridge/common/protocol/messages';
import { Peer } from '../../bridge/common/protocol/peer';
import { askAndReceive, attachmentOf, type StartedAgent } from '../support/assertions';
import type { FakeAgent } from '../support/fake-agent/fake-agent';
import { PRIVATE_KEY, TOKENS } from '../support/made-up-secrets';
import { reportProblems } from '../support/problems';
import { useSharedEditor } from '../support/shared-editor';
import { eventually, waitFor } from '../support/wait';

const PROTOCOLS = ['2025-11-25', '2026-07-28'];
const CALLS = { get_selection: {}, get_diagnostics: {}, show_code: { path: 'long.txt', startLine: 1 } };

async function answerOf(agent: FakeAgent, tool: string, input: object = {}) {
  const { isError, text, structuredContent } = await agent.callTool(tool, input);
  assert.ok(!isError, text);
  assert.deepEqual(JSON.parse(text), structuredContent);
  return structuredContent;
}

async function errorOf(agent: FakeAgent, tool: string, input: object = {}): Promise<string> {
  const { isError, text } = await agent.callTool(tool, input);
  assert.ok(isError, text);
  return text;
}

describe("the agent's tools", () => {
  const agents = new Map<string, StartedAgent>();
  let agent: StartedAgent;
  const files = {
    'shop/api/orders.py': 'first = 1\n\tsecond = "😀"\nthird = 3\n',
    'shop/api/long.txt': Array.from({ length: 400 }, (_, index) => `row${index + 1}`).join('\n'),
    'shop/api/.env': 'MOTTO=swordfish\n',
    'shop/api/deploy.txt': `login = ${TOKENS.github}\n${PRIVATE_KEY}\nplain\n`,
    'shop/web/basket.txt': 'basket\n',
  };
  const { editor, window } = useSharedEditor({ files }, async () => {
    for (const protocol of PROTOCOLS) {
      const pinned = protocol === PROTOCOLS[0] ? undefined : protocol;
      agents.set(protocol, await window.startAgent({ name: protocol, cwd: 'api', protocol: pinned }));
    }
    agent = agents.get(PROTOCOLS[0])!;
  });

  const visibleFiles = () =>
    window.evaluate((vscode) =>
      vscode.window.visibleTextEditors
        .filter(({ document }) => document.uri.scheme === 'file')
        .map(({ document }) => vscode.workspace.asRelativePath(document.uri)),
    );
  const highlights = () => window.page.locator('.view-overlays [class*="TextEditorDecorationType"]');

  beforeEach(async () => {
    await window.executeCommand('workbench.action.closeAllEditors');
    await reportProblems(window, {});
  });

  for (const protocol of PROTOCOLS) {
    describe(`on protocol ${protocol}`, () => {
      const client = () => agents.get(protocol)!;

      it('lists each with schemas, annotations and a description', async () => {
        assert.equal(client().protocol, protocol);
        const tools = await client().listTools();
        for (const name of Object.keys(CALLS)) {
          const { description, inputSchema, outputSchema, annotations } = tools.find(
            (tool) => tool.name === name,
          );
          assert.match(description, /Call it/);
          assert.deepEqual([inputSchema.type, outputSchema.type], ['object', 'object']);
          for (const field of Object.values<{ description?: string }>(inputSchema.properties))
            assert.ok(field.description);
          assert.equal(annotations.readOnlyHint, name !== 'show_code');
          assert.equal(annotations.openWorldHint, false);
        }
      });

      it('get_selection gives the selection while the terminal has the focus', async () => {
        await window.openFile('api/orders.py', [1, 2]);
        await client().terminal.focus();
        assert.deepEqual(await answerOf(client(), 'get_selection'), {
          selections: [
            {
              path: 'orders.py',
              startLine: 1,
              endLine: 2,
              language: 'python',
              text: 'first = 1\n\tsecond = "😀"',
            },
          ],
          cursor: { path: 'orders.py', line: 2 },
        });
      });

      it('get_diagnostics gives the worst first, and narrows by path and severity', async () => {
        await reportProblems(window, {
          'api/orders.py': [
            { message: 'A hint', severity: 'Hint' },
            { message: 'Unused', severity: 'Warning', line: 3, columns: [2, 5], code: 'W612' },
          ],
          'web/basket.txt': [{ message: 'Broken' }],
        });
        const all = await answerOf(client(), 'get_diagnostics');
        assert.deepEqual([all.total, all.truncated], [2, false]);
        assert.equal(all.diagnostics[0].path, editor.path('shop/web/basket.txt'));
        assert.deepEqual(all.diagnostics[1], {
          ...{ path: 'orders.py', line: 3, column: 2, endLine: 3 },
          ...{ severity: 'warning', source: 'testlint', code: 'W612', message: 'Unused' },
        });
        const messages = async (query: object) =>
          (await answerOf(client(), 'get_diagnostics', query)).diagnostics.map(({ message }) => message);
        assert.deepEqual(await messages({ path: '.', severity: 'hint' }), ['Unused', 'A hint']);
        assert.deepEqual(await messages({ severity: 'error' }), ['Broken']);
        assert.deepEqual(await messages({ path: 'long.txt' }), []);
        assert.match(
          await errorOf(client(), 'get_diagnostics', { path: 'gone' }),
          /api\/gone does not exist/,
        );
      });

      it('show_code reveals and highlights lines, and the terminal keeps the keyboard', async () => {
        await client().terminal.focus();
        const place = { path: 'long.txt', startLine: 300, endLine: 302 };
        assert.deepEqual(await answerOf(client(), 'show_code', place), place);
        await window.page.locator('.view-line', { hasText: 'row301' }).waitFor();
        await eventually(async () => assert.equal(await highlights().count(), 3));
        await window.page.keyboard.type('keys');
        assert.equal(await client().nextInput(/keys/), 'keys');
      });
    });
  }

  it('get_selection passes over the Output panel, and outlasts a moved cursor but not an edit', async () => {
    const texts = async () => (await answerOf(agent, 'get_selection')).selections.map(({ text }) => text);
    await window.openFile('api/orders.py', [3, 3]);
    await window.executeCommand('socraticShell.showLog');
    await window.executeCommand('workbench.panel.output.focus');
    await window.page.locator('.panel .view-line:visible', { hasText: '[info]' }).first().waitFor();
    await window.page.locator('.panel .monaco-editor:visible').first().click();
    await window.press('ControlOrMeta+A');
    await eventually(async () => {
      const state = await window.evaluate(({ window: { activeTextEditor } }) => [
        activeTextEditor?.document.uri.scheme,
        activeTextEditor?.selection.isEmpty,
      ]);
      assert.deepEqual(state, ['output', false]);
    });
    assert.deepEqual(await texts(), ['third = 3']);
    await agent.terminal.focus();

    await window.openFile('api/orders.py', [1]);
    assert.deepEqual(await texts(), ['third = 3']);
    assert.match((await answerOf(agent, 'get_selection')).notice, /moved the cursor since/);
    await window.page.keyboard.type('#');
    await eventually(async () => assert.deepEqual(await texts(), []));
    await window.executeCommand('workbench.action.revertAndCloseActiveEditor');
  });

  it('get_selection withholds a secret file, a token and a part of a key', async () => {
    const cases = [
      ['api/.env', [1, 1], /setting socraticShell\.secretFiles/],
      ['api/deploy.txt', [1, 1], /holds a token/],
      ['api/deploy.txt', [1, 15, 1, 30], /part of a token/],
      ['api/deploy.txt', [3, 3], /part of a private key/],
    ] as const;
    for (const [file, selection, why] of cases) {
      await window.openFile(file, [...selection]);
      const answer = await answerOf(agent, 'get_selection');
      assert.match(answer.selections[0].withheld, why);
      assert.doesNotMatch(JSON.stringify(answer), /swordfish|a1B2/);
    }
    await window.select([7, 7]);
    assert.equal((await answerOf(agent, 'get_selection')).selections[0].text, 'plain');
  });

  it('get_diagnostics gives no message that could quote a secret', async () => {
    await window.openFile('api/deploy.txt');
    await reportProblems(window, {
      'api/.env': [{ message: 'Unknown word "swordfish"', code: 'swordfish' }],
      'api/deploy.txt': [{ message: 'Unknown word "a1B2"', line: 3 }],
      'api/orders.py': [{ message: `Type "${TOKENS.npm}" is no number` }],
    });
    const answer = await answerOf(agent, 'get_diagnostics');
    assert.deepEqual(
      answer.diagnostics.map(({ message, withheld }) => message ?? withheld),
      [
        'The file matches socraticShell.secretFiles.',
        'It is about a private key.',
        'Type "[redacted]" is no number',
      ],
    );
    assert.doesNotMatch(JSON.stringify(answer), /swordfish|a1B2/);
  });

  it('get_diagnostics is bounded in number and size, and says when it was cut', async () => {
    const flood = (message: string) =>
      reportProblems(window, {
        'api/long.txt': Array.from({ length: 400 }, (_, index) => ({ message, line: index + 1 })),
      });
    await flood('Short');
    const counted = await answerOf(agent, 'get_diagnostics');
    assert.deepEqual([counted.diagnostics.length, counted.total, counted.truncated], [50, 400, true]);
    assert.match(counted.notice, /first 50 of 400/);
    await flood('long '.repeat(600));
    const sized = await answerOf(agent, 'get_diagnostics', { limit: 200 });
    assert.ok(sized.truncated && JSON.stringify(sized).length < 51_000);
    assert.match(sized.diagnostics[0].message, /^(long ){200}… \[cut\]$/);
    assert.match(await errorOf(agent, 'get_diagnostics', { limit: 201 }), /limit/);
  });

  it('show_code opens beside the file that the user types in, and a click ends the highlight', async () => {
    await window.openFile('web/basket.txt');
    await answerOf(agent, 'show_code', { path: 'orders.py', startLine: 1 });
    const shown = await answerOf(agent, 'show_code', { path: 'long.txt', startLine: 399, endLine: 999 });
    assert.equal(shown.endLine, 400);
    await eventually(async () => assert.equal(await highlights().count(), 2));
    assert.deepEqual((await visibleFiles()).sort(), ['api/long.txt', 'web/basket.txt']);
    await window.page.keyboard.type('#');
    const edited = await waitFor('the edit', () =>
      window.evaluate(({ workspace }) => workspace.textDocuments.find(({ isDirty }) => isDirty)?.getText()),
    );
    assert.equal(edited, '#basket\n');
    await window.executeCommand('workbench.action.files.revert');
    await window.page.locator('.view-line', { hasText: 'row399' }).click();
    await eventually(async () => assert.equal(await highlights().count(), 0));
  });

  it('show_code names what is wrong with a place, and opens nothing', async () => {
    const cases = [
      [{ path: 'gone.py', startLine: 1 }, /api\/gone\.py does not exist/],
      [{ path: '.', startLine: 1 }, /is not a file/],
      [{ path: 'long.txt', startLine: 401 }, /ends at line 400/],
      [{ path: 'long.txt', startLine: 5, endLine: 4 }, /endLine 4 comes before/],
      [{ path: 'long.txt', startLine: 0 }, /startLine/],
    ] as const;
    for (const [place, why] of cases) assert.match(await errorOf(agent, 'show_code', place), why);
    assert.deepEqual(await visibleFiles(), []);
  });

  it("gives no session another session's attachment", async () => {
    const [other, owner] = [agents.get(PROTOCOLS[1])!, await window.startAgent({ name: 'web', cwd: 'web' })];
    editor.writeFiles({ 'shop/web/table.txt': 'for\tweb only' });
    await window.openFile('web/table.txt');
    const message = await askAndReceive(window, owner, 'Yours?');
    assert.equal(await attachmentOf(owner, message), 'for\tweb only');
    const id = /attachment ([\w-]+)/.exec(message)![1];
    const { id: session } = await editor.waitForSession(owner.terminal);
    for (const input of [{}, { id }, { id: `../../${session}/attachments/${id}` }])
      assert.match(await errorOf(other, 'get_attachment', input), /^This session has no attachments\.$/);
  });

  it('tells a bridge that the window has not claimed nothing but why', async () => {
    await window.openFile('api/orders.py', [1, 2]);
    const headless = await window.startAgent({
      name: 'headless',
      cwd: 'api',
      programName: 'claude',
      args: ['-p', 'hi'],
      listed: false,
    });
    await window.waitForLog(new RegExp(`\\b${headless.bridgePid}\\b`));
    for (const [tool, input] of Object.entries(CALLS))
      assert.match(await errorOf(headless, tool, input), /^No editor is in reach\. \w/);

    // The window refuses too, should a bridge ask it without a claim.
    const peer = new Peer((await dial(window.endpoint()!)).socket);
    try {
      const bridge = { pid: process.pid, startTime: '1' };
      await peer.request(hello, { protocol: PROTOCOL_VERSION, version: 'test', bridge, ancestors: [] });
      await assert.rejects(peer.request(getSelection, {}), /has not claimed/);
      await assert.rejects(peer.request(getDiagnostics, {}), /has not claimed/);
      await assert.rejects(peer.request(showCode, CALLS.show_code), /has not claimed/);
    } finally {
      peer.close();
    }
  });
});
