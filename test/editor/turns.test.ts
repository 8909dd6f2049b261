import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { assertIncludes, assertNothingTyped, receive, type StartedAgent } from '../support/assertions';
import { Repository } from '../support/git';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { ThreadWidgets } from '../support/threads';
import { endedTurn, toolsOf, waitForStatus } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const lines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 9 }, (_, index) => `${changes[index + 1] ?? `line${index + 1}`}\n`).join('');

describe('a turn, its answer and comments on it', () => {
  const { editor, window, reset } = useSharedEditor({ settings: { 'editor.fontSize': 9 } }, () =>
    view.show(),
  );
  const view = new SessionsView(window);
  const threads = new ThreadWidgets(window);
  let agent: StartedAgent;
  let folder = '';
  let count = 0;
  const inFolder = (name: string) => path.join(folder, name);
  const read = (name: string) => readFileSync(inFolder(name), 'utf8');
  const run = (command: string, turn: { id: string }) =>
    window.executeCommand(`socraticShell.${command}`, { turn: turn.id });
  const activeText = () => window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());
  const activeTab = () =>
    window.evaluate((vscode) => vscode.window.tabGroups.activeTabGroup.activeTab?.label ?? '');

  beforeEach(async () => {
    folder = path.join(window.folder, `project${++count}`);
    Repository.create(folder, { 'a.txt': lines(), 'b.txt': 'b\n' });
    agent = await window.startAgent({ name: 'api', cwd: folder, hooks: true });
    await window.executeCommand('workbench.action.closePanel');
  });

  afterEach(async () => {
    await reset();
    for (const command of ['dismissAllThreads', 'clearCollected'])
      await window.executeCommand(`socraticShell.${command}`);
    await window.executeCommand('socraticShell.clearTurns', { confirmed: true });
  });

  async function turnThat(
    prompt: string,
    work: (tools: ReturnType<typeof toolsOf>) => Promise<unknown>,
    who = agent,
  ) {
    await who.press(`${prompt}\r`);
    await work(toolsOf(who));
    await who.endTurn();
    await waitForStatus(who, 'idle');
    return endedTurn(editor, prompt);
  }

  const twoHunksAndAFile = () =>
    turnThat('Change two things', async (tools) => {
      await tools.write(inFolder('a.txt'), lines({ 2: 'agentTwo', 8: 'agentEight' }));
      await tools.run('echo fresh > new.txt');
    });

  const nextPrompt = (known: number) => waitFor('a prompt', () => agent.submitted[known]);

  it('shows the answer at the lines, takes no focus, follows edits, and sends a follow-up to the same session', async () => {
    await window.openFile(inFolder('a.txt'), [3, 4]);
    assert.equal(await window.ask('Why these?'), 'submitted');
    await toolsOf(agent).write(inFolder('a.txt'), `top\n${lines()}`);
    await agent.endTurn(
      '**Because.** ![i](https://example.invalid/i.png) [quit](command:workbench.action.quit)',
    );
    await eventually(async () => {
      assert.deepEqual(await threads.texts(), [['You: Why these?', 'Claude Code: Because. Image: i quit']]);
      assert.equal(await threads.lineAbove('Because'), 'line4');
    });
    assert.deepEqual(await threads.all.locator('.comment-body :is(img, a)').allInnerTexts(), ['Image: i']);
    assert.ok(!(await window.page.locator('.part.panel').isVisible()));
    await window.press('Control+Home');
    await window.page.keyboard.type('mine\n');
    await eventually(async () => assert.equal(await activeText(), `mine\ntop\n${lines()}`));

    await threads.followUp('Because', 'And then?');
    assert.match((await nextPrompt(1)).prompt, /a\.txt:5-6 \(unsaved\)[^]*line3\nline4[^]*And then\?/);
    await threads.with('Because').locator('.review-thread-reply-button').click();
    await window.page.keyboard.type('half a ');
    await agent.endTurn('Then this.');
    await threads.with('Then this.').waitFor();
    await window.page.keyboard.type('thought');
    await threads.with(/half\sa\sthought/).waitFor();

    const recent = window.executeCommand('socraticShell.showRecentAsks');
    assertIncludes(JSON.stringify(await window.quickInput.rows()), 'answered: Then this.');
    await window.quickInput.cancel();
    await recent;
    await threads.click('Because', 'Dismiss');
    await threads.all.waitFor({ state: 'hidden' });
  });

  it('keeps threads and drafts over a reload, and collapses or hides answers by the setting [slow]', async () => {
    await window.openFile(inFolder('a.txt'), [2]);
    await window.ask('Why?');
    await window.select([7]);
    await threads.comment('A draft');
    const reloading = window.reload();
    await agent.endTurn('It ended during the reload.');
    await reloading;
    await waitForStatus(agent, 'idle');
    await window.openFile(inFolder('a.txt'));
    const both = [['You: Why?', 'Claude Code: It ended during the reload.'], ['You: A draft']];
    for (const [setting, shown] of [
      [undefined, both],
      ['collapsed', both.slice(1)],
      ['expanded', both],
      ['off', both.slice(1)],
    ]) {
      await window.configure('socraticShell.answers', setting);
      await eventually(async () => assert.deepEqual(await threads.texts(), shown));
    }
    await view.show();
  });

  it('sends three comments on a diff as one prompt to the session that made the change, and shows its replies', async () => {
    const other = await window.startAgent({ name: 'other', cwd: folder, hooks: true });
    await window.openFile(inFolder('a.txt'));
    const remembered = window.ask('Remember this one');
    await window.quickInput.pick('other');
    await remembered;
    await receive(other, 'Remember this one');
    await window.executeCommand('workbench.action.closePanel');
    await run(
      'reviewTurn',
      await turnThat('Change it', (tools) => tools.write(inFolder('a.txt'), lines({ 2: 'two', 5: 'five' }))),
    );
    await waitFor('the diff', async () => (await activeText())?.includes('five'));
    for (const [line, text] of [
      [8, 'Third, $(bug) *as typed*'],
      [5, 'Second\nof two lines'],
      [2, 'First'],
    ] as const) {
      await window.select([line]);
      await threads.comment(text);
    }
    await threads.click('First', 'Send All Comments');
    const { prompt } = await nextPrompt(1);
    const numbers = [...prompt.trimEnd().matchAll(/^Comment (\d+), on a\.txt:(\d): (.*)/gm)];
    assert.deepEqual(
      numbers.map((match) => match.slice(2)),
      [
        ['8', 'Third, $(bug) *as typed*'],
        ['5', 'Second'],
        ['2', 'First'],
      ],
    );
    assert.match(prompt, /a\.txt:5 \(comment \d+, .*\n```\nfive\n```/);

    const comment = Number(numbers[2][1]);
    assert.match(
      (await other.callTool('reply_to_comment', { comment, text: 'Not mine' })).text,
      /No comment/,
    );
    await agent.callTool('reply_to_comment', { comment, text: 'Done, *first*.' });
    await agent.endTurn('The rest is fine.');
    await eventually(async () =>
      assert.deepEqual(
        (await threads.texts()).map(([, answer]) => answer),
        ['Done, first.', `Answered at comment ${numbers[0][1]}.`, 'The rest is fine.'].map(
          (text) => `Claude Code: ${text}`,
        ),
      ),
    );
    await assertNothingTyped(other);
  });

  it('keeps a comment that reached nobody, and gives it a thread when it is sent again [slow]', async () => {
    await agent.exit();
    await waitFor('the session to end', async () => (await window.sessions()).length === 0);
    await window.openFile(inFolder('a.txt'), [2]);
    await threads.comment('Is this needed?');
    assert.equal(await window.executeCommand('socraticShell.askAboutCollected'), 'failed');
    assert.ok(await threads.with('Not sent yet').isVisible());

    agent = await window.startAgent({ name: 'later', cwd: folder, hooks: true });
    await window.notifications.click(/No agent/, 'Send Again');
    const comment = Number(/^Comment (\d+)/m.exec((await nextPrompt(0)).prompt)![1]);
    await agent.callTool('reply_to_comment', { comment, text: 'It is.' });
    await eventually(async () =>
      assert.deepEqual(await threads.texts(), [['You: Is this needed?', 'Claude Code: It is.']]),
    );
  });

  it('lists each session’s own files, flags one that both changed, and keeps a mark until the file changes again [slow]', async () => {
    const other = await window.startAgent({ name: 'other', cwd: folder, hooks: true });
    await window.openFile(inFolder('b.txt'));
    await turnThat('Mine', async () => {
      await agent.hook('claude', 'PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } });
      await window.page.keyboard.type('user');
      await window.evaluate((vscode) => vscode.window.activeTextEditor!.document.save());
      writeFileSync(inFolder('a.txt'), lines({ 2: 'agentTwo' }));
      await agent.hook('claude', 'PostToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } });
    });
    await turnThat(
      'Theirs',
      (tools) => tools.write(inFolder('a.txt'), lines({ 2: 'agentTwo', 5: 'theirs' })),
      other,
    );
    // The editor drops a click on a tree that it is redrawing, and these are the last rows to change.
    await view.waitFor(/(1 also changed by another session\n +1 turn\n +Worktree: 2 changed files[^]*){2}/);
    await view.expand('1 file to review');
    await view.waitFor(
      /1 file to review \| 1 also changed by another session\n +a\.txt \| also by other · modified\n +1 turn/,
    );
    await other.exit();
    await view.runAction('a.txt', 'Mark as Reviewed');
    await eventually(async () => assert.doesNotMatch(await view.text(), /to review/));
    await turnThat('Again', (tools) =>
      tools.write(inFolder('a.txt'), lines({ 2: 'agentTwo', 5: 'theirs', 8: 'again' })),
    );
    await view.click('1 file to review');
    await eventually(async () => {
      const sides = await window.evaluate((vscode) =>
        vscode.window.visibleTextEditors.map(({ document }) => document.getText()),
      );
      assert.deepEqual(sides.sort(), [
        lines({ 2: 'agentTwo', 5: 'theirs', 8: 'again' }),
        lines({ 2: 'agentTwo', 5: 'theirs' }),
      ]);
    });
  });

  it('undoes into unsaved edits that can then be saved, tells the agent, and redoes after the agent has ended', async () => {
    const turn = await twoHunksAndAFile();
    await window.openFile(inFolder('a.txt'), [5]);
    await window.page.keyboard.type('mine-');
    await view.expand('1 turn');
    await view.runAction('Change two things', 'Undo');
    await view.waitFor(/Change two things \| 2 files · undone/);
    assert.deepEqual(
      [await activeText(), read('a.txt'), existsSync(inFolder('new.txt'))],
      [lines({ 5: 'mine-line5' }), lines(), false],
    );
    assert.ok(await window.evaluate((vscode) => vscode.window.activeTextEditor!.document.save()));
    await agent.press('Go on\r');
    assert.match((await nextPrompt(1)).added, /has undone the changes to 2 files.*a\.txt.*new\.txt/);

    await agent.exit();
    await window.page.locator('.pane-header', { hasText: 'Turns of Ended Sessions' }).waitFor();
    assert.equal(await run('redoTurn', turn), 'redone');
    assert.deepEqual(
      [read('a.txt'), read('new.txt')],
      [lines({ 2: 'agentTwo', 5: 'mine-line5', 8: 'agentEight' }), 'fresh\n'],
    );
  });

  it('undoes and redoes the hunk at the cursor, and opens a conflict with nothing changed', async () => {
    const turn = await twoHunksAndAFile();
    await window.executeCommand('socraticShell.reviewTurn', { turn: turn.id, file: 'a.txt' });
    await waitFor('the diff', async () => (await activeText())?.includes('agentEight'));
    await window.select([8]);
    await window.runFromContextMenu('Undo the Change at the Cursor');
    await eventually(() => assert.equal(read('a.txt'), lines({ 2: 'agentTwo' })));
    assert.equal(await window.executeCommand('socraticShell.redoHunk'), 'redone');
    assert.equal(read('a.txt'), lines({ 2: 'agentTwo', 8: 'agentEight' }));

    writeFileSync(inFolder('a.txt'), lines({ 2: 'mine', 8: 'agentEight' }));
    assert.equal(await run('undoTurn', turn), 'conflict');
    assert.deepEqual([read('a.txt'), read('new.txt')], [lines({ 2: 'mine', 8: 'agentEight' }), 'fresh\n']);
    assert.equal(await activeTab(), 'a.txt: undone ↔ now');
    await window.notifications.waitFor(/Nothing was undone: later changes to a\.txt/);
    assert.equal(await run('undoTurn', { id: 'none' }), 'failed');
  });

  it('asks before an undo during a turn, and undoes an unsure change only when it is picked [slow]', async () => {
    const turn = await turnThat('Start a build', async (tools) => {
      await tools.write(inFolder('b.txt'), 'B\n');
      await tools.run('true &');
      rmSync(inFolder('a.txt'));
    });
    assert.deepEqual(turn.files, [
      { path: 'a.txt', status: 'deleted', unsure: true },
      { path: 'b.txt', status: 'modified' },
    ]);
    assert.equal(await run('undoTurn', turn), 'undone');
    assert.deepEqual([existsSync(inFolder('a.txt')), read('b.txt')], [false, 'b\n']);

    await agent.press('Go on\r');
    assert.equal(await run('redoTurn', turn), 'cancelled');
    const undoing = window.executeCommand('socraticShell.undoTurn');
    await window.quickInput.pick('Start a build');
    await window.page.getByRole('button', { name: 'Undo Anyway' }).click();
    await window.page.locator('.quick-input-list .monaco-list-row', { hasText: 'a.txt' }).click();
    await window.press('Enter');
    assert.deepEqual([await undoing, read('a.txt'), read('b.txt')], ['undone', lines(), 'b\n']);
  });
});
