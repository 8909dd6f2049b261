import assert from 'node:assert/strict';
import {
  askAndReceive,
  assertIncludes,
  assertNothingTyped,
  attachmentOf,
  receive,
  type StartedAgent,
} from '../support/assertions';
import { useSharedEditor } from '../support/shared-editor';
import { eventually, waitFor } from '../support/wait';

const MEBIBYTE = 1024 * 1024;
const HOSTILE = 'before\x1b[201~\rafter\x03 ${env:HOME} $(id)';

describe('asking', () => {
  let api: StartedAgent;
  let web: StartedAgent;
  const files = {
    'shop/api/orders.py': 'first = 1\nsecond = 2\nthird = 3\n',
    'shop/api/private.txt': 'confidential-code\n',
    'shop/api/hostile.txt': HOSTILE.replace('\r', '\n'),
    'shop/api/large.txt': `${'x'.repeat(63)}\n`.repeat(MEBIBYTE / 64) + 'y',
  };
  const { editor, window } = useSharedEditor({ files }, async () => {
    api = await window.startAgent({ name: 'api', cwd: 'api' });
    web = await window.startAgent({ name: 'web', cwd: 'web' });
  });
  const pressAskKey = async () => {
    await window.press('ControlOrMeta+K');
    await window.press('Q');
  };
  const assertPrompt = (pattern: RegExp) =>
    eventually(async () => assert.match(await window.quickInput.prompt(), pattern));

  beforeEach(async () => {
    await window.executeCommand('workbench.action.closeQuickOpen');
    await window.openFile('api/orders.py', [1, 2]);
  });

  const waysToAsk = {
    palette: () => window.runFromPalette('Ask Socratic Shell'),
    'context menu': () => window.runFromContextMenu('Ask Socratic Shell'),
    key: pressAskKey,
  };
  for (const [way, start] of Object.entries(waysToAsk)) {
    it(`sends one paste and Enter from the ${way}, and leaves the focus in the editor`, async () => {
      await start();
      await assertPrompt(/To “api”, Claude Code in shop\/api/);
      assert.equal(await window.quickInput.title(), 'Ask about orders.py:1-2');
      await window.quickInput.answer(`By ${way}?`);
      assert.equal(
        await receive(api, `By ${way}?`),
        `From the editor >>> about orders.py:1-2:\n\`\`\`python\nfirst = 1\nsecond = 2\n\`\`\`\nBy ${way}? `,
      );
      await window.page.locator('.statusbar').getByText('Sent to “api”').waitFor();
      assert.ok(await window.textEditorHasFocus());
      await assertNothingTyped(api, web);
    });
  }

  it("asks about the cursor's line when nothing is selected", async () => {
    await window.select([3]);
    const message = await askAndReceive(window, api, 'This line?');
    assertIncludes(message, 'orders.py:3:\n```python\nthird = 3\n```');
  });

  it('puts only the code in the box for an empty question, and focuses the terminal', async () => {
    await pressAskKey();
    await window.quickInput.answer('');
    assert.match(await api.nextPaste(), /second = 2\n```\n $/);
    await window.waitForFocusIn('api');
    await assertNothingTyped(api);
  });

  it('types nothing when the box is cancelled', async () => {
    const asked = window.executeCommand('socraticShell.ask');
    await window.quickInput.inputBox();
    await window.quickInput.type('Never mind');
    await window.quickInput.cancel();
    assert.equal(await asked, 'cancelled');
    await assertNothingTyped(api, web);
  });

  const waysToChoose = {
    button: () => window.quickInput.clickButton(/Choose Another Session/),
    key: pressAskKey,
  };
  for (const [way, choose] of Object.entries(waysToChoose)) {
    it(`sends one ask elsewhere by the ${way}, keeping the question and the routing`, async () => {
      await pressAskKey();
      await window.quickInput.inputBox();
      await window.quickInput.type('Typed once');
      await choose();
      await window.quickInput.pick('web');
      await assertPrompt(/To “web”/);
      assert.equal(await window.quickInput.value(), 'Typed once');
      await window.quickInput.accept();
      assertIncludes(await receive(web, 'Typed once'), editor.path('shop/api/orders.py'));
      assert.ok(await window.textEditorHasFocus());
      await window.openFile('api/orders.py');
      await askAndReceive(window, api, 'As before?');
    });
  }

  it('always opens the picker for the second command, with the routed session pre-selected', async () => {
    await window.runFromPalette('Ask a Chosen Session');
    await eventually(async () => {
      const rows = await window.quickInput.rows();
      assert.deepEqual(
        rows.slice(0, 2).map(({ label, active }) => [label, active]),
        [
          ['api', true],
          ['web', false],
        ],
      );
      assert.match(rows[0].description, /Claude Code/);
      assert.match(rows[0].detail, /shop\/api/);
    });
    await window.quickInput.pick('web');
    await window.quickInput.answer('Chosen?');
    await receive(web, 'Chosen?');
  });

  it('lets no control character of code or question out of the paste', async () => {
    await window.openFile('api/hostile.txt', [1, 2]);
    assert.equal(await window.ask(HOSTILE), 'submitted');
    const message = await receive(api, '${env:HOME} $(id)');
    assert.doesNotMatch(message, /[^\P{Cc}\n\t]/u);
    assert.equal(await attachmentOf(api, message), HOSTILE.replace('\r', '\n'));
    await assertNothingTyped(api);
  });

  it('sends a selection of exactly the limit', async () => {
    await window.openFile('api/large.txt', [1, 1, MEBIBYTE / 64 + 1, 1]);
    const text = await attachmentOf(api, await askAndReceive(window, api, 'All of it?'));
    assert.ok(text === `${'x'.repeat(63)}\n`.repeat(MEBIBYTE / 64), `Got ${text.length} characters`);
  });

  it('refuses one byte more before it takes a question, and names the limit', async () => {
    await window.openFile('api/large.txt', [1, MEBIBYTE / 64 + 1]);
    await pressAskKey();
    await window.notifications.waitFor(/1,048,577 bytes, and the limit is 1 MiB/);
    assert.equal(await window.quickInput.isOpen(), false);
    await assertNothingTyped(api, web);
  });

  it('logs claims and routing, and neither code nor questions', async () => {
    const before = (await window.log()).length;
    await window.openFile('api/private.txt');
    await askAndReceive(window, api, 'confidential-question');
    // The log is written in order, so this line shows that the ask's lines are on disk.
    await window.executeCommand('socraticShell.forgetChoices');
    await waitFor('the log', async () =>
      /: submitted\.[^]*Forgot 0/.test((await window.log()).slice(before)),
    );
    const log = await window.log();
    assert.match(log, new RegExp(`\\b${api.terminal.shellPid}\\b`));
    assert.match(log, /An ask from \S+shop\/api goes to .+: \w+/);
    assert.doesNotMatch(log, /confidential|first = 1|Typed once|Never mind|xxxx/);
  });
});
