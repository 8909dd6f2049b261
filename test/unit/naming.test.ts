import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Resumable } from '../../bridge/common/store/resumable';
import { shortLocation } from '../../extension/asks/compose';
import { nameOfEnded } from '../../extension/features/resume/wording';
import { distinctName, isDefaultTitle, taskIn } from '../../extension/sessions/naming';
import { SessionName } from '../../extension/sessions/session-name';
import { useTemporaryFolder } from '../support/temporary-folder';

describe('the name of a session', () => {
  const folder = useTemporaryFolder();
  const facts = { folder: path.resolve('/work/shop'), agentName: 'Codex', branch: 'main' };

  it('is never the title of a shell or a program', () => {
    const isDefault = (title: string) => isDefaultTitle(title, ['claude', 'Claude Code']);
    const defaults = ['', 'zsh', '-bash', 'pwsh.exe', 'Git Bash', 'node', 'claude', 'Claude Code', '2.1.30'];
    const set = ['me@box: ~/shop', '~/shop', 'C:\\WINDOWS\\system32\\cmd.exe', '✳ Fix it', 'tmux'];
    assert.deepEqual(
      [...defaults, ...set].filter((title) => !isDefault(title)),
      [],
    );
    assert.deepEqual(['api', 'zsh config', 'fix/node', '🚀 launch', 'claude 2', 'v2'].filter(isDefault), []);
  });

  it('takes the first words of a task, and no greeting, command or secret', () => {
    assert.equal(taskIn('Add a dark theme.\nUse the tokens.'), 'Add a dark theme');
    assert.equal(taskIn('Fix the flaky checkout tests in CI'), 'Fix the flaky checkout…');
    assert.equal(
      taskIn('From the editor >>> about a.ts:1:\n```\ncode\n```\nWhy is this slow? '),
      'Why is this slow?',
    );
    assert.doesNotMatch(taskIn(`Try ghp_${'a1B2'.repeat(9)}`) ?? '', /a1B2/);
    for (const prompt of [
      'hi',
      'Go on',
      '/model something',
      '!git status -sb',
      'From the editor >>> about a.ts:1. Why? ',
    ])
      assert.equal(taskIn(prompt), undefined);
  });

  it('tells a twin by its agent, its branch or a number, and leaves it so when the other has gone', () => {
    const twin = { name: 'shop', agentName: 'Codex', branch: 'main' };
    assert.equal(distinctName(facts, undefined, []), 'shop');
    assert.equal(distinctName(facts, undefined, [{ ...twin, agentName: 'pi' }]), 'shop (Codex)');
    assert.equal(distinctName(facts, undefined, [{ ...twin, branch: 'fix' }]), 'shop (main)');
    assert.equal(distinctName(facts, undefined, [twin, { ...twin, name: 'Shop (2)' }]), 'shop (3)');
    assert.equal(distinctName(facts, 'shop (3)', []), 'shop (3)');
    assert.equal(distinctName({ ...facts, task: 'Add a theme' }, 'shop (3)', [twin]), 'Add a theme');
  });

  it('stays through later prompts and a reload, and follows a new conversation', () => {
    const name = new SessionName(folder('steady'));
    const after = (prompt: string, conversation: string) => {
      name.notePrompt(prompt, conversation);
      name.settle({ ...facts, task: name.task }, []);
      return name.shown;
    };
    assert.equal(after('hi', 'one'), 'shop');
    assert.equal(after('Add a dark theme', 'one'), 'Add a dark theme');
    assert.equal(after('Now run the tests', 'one'), 'Add a dark theme');
    assert.equal(after('Upgrade the router', 'two'), 'Upgrade the router');
    const reloaded = new SessionName(folder('steady'));
    assert.deepEqual([reloaded.shown, reloaded.firstSeenAt], [name.shown, name.firstSeenAt]);
  });

  it('opens a name that release 0.1 has stored', () => {
    mkdirSync(folder('old'), { recursive: true });
    writeFileSync(path.join(folder('old'), 'name.json'), '{"version":1,"name":"Orders"}');
    assert.equal(new SessionName(folder('old')).given, 'Orders');
  });

  it('is the same once it has ended', () => {
    const ended = (fields: object) =>
      nameOfEnded({ agent: 'codex', name: 'codex', folder: facts.folder, ...fields } as Resumable);
    assert.equal(ended({}), 'shop');
    assert.equal(ended({ task: 'Add a theme' }), 'Add a theme');
    assert.equal(ended({ task: 'Add a theme', name: 'api' }), 'api');
  });
});

describe('the name of a file', () => {
  const at = (file: string) => ({ source: path.resolve('/shop', file) });
  const named = (file: string, ...others: string[]) =>
    shortLocation(at(file), [file, ...others].map(at)).replaceAll(path.sep, '/');

  it('has as many folders as tell it from the others', () => {
    assert.equal(named('api/orders.ts', 'web/basket.ts'), 'orders.ts');
    assert.equal(named('api/orders.ts', 'web/orders.ts'), 'api/orders.ts');
    assert.equal(named('api/index.ts'), 'api/index.ts');
    assert.equal(named('api/src/index.ts', 'web/src/index.ts'), 'api/src/index.ts');
  });
});
