import assert from 'node:assert/strict';
import diagnostics from 'node:diagnostics_channel';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlobReader } from '../../extension/features/review/blob-reader';
import {
  readBlob,
  readChanges,
  readCommitFiles,
  readCommits,
  readSideFiles,
} from '../../extension/features/review/changes';
import { ChangeTracker } from '../../extension/features/review/tracker';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { testClock } from '../support/clock';
import { Repository } from '../support/git';
import { itOnPosix } from '../support/systems';

describe('what changed in a worktree', () => {
  const environment = process.env;
  let folder: string;
  beforeEach(() => {
    folder = makeTemporaryFolder('changes-');
    process.env = { PATH: environment.PATH, HOME: folder, USERPROFILE: folder, GIT_CONFIG_NOSYSTEM: '1' };
  });
  afterEach(() => {
    process.env = environment;
    rmSync(folder, { recursive: true, force: true });
  });

  const create = (files?: Record<string, string>, name = 'origin') =>
    Repository.create(join(folder, name), files);
  const statuses = async ({ root }: Repository) =>
    Object.fromEntries((await readChanges(root))!.files.map(({ path, status }) => [path, status]));
  const blobText = async ({ root }: Repository, id?: string) =>
    Buffer.from(await readBlob(root, id!)).toString();
  const touch = (file: string) => utimesSync(file, 1000, 1000);

  /** A program that leaves a trace, and passes its input on. */
  function tripwire() {
    const [program, trace] = [join(folder, 'program'), join(folder, 'ran')];
    writeFileSync(program, `#!/bin/sh\necho >> ${trace}\n[ $# = 0 ] && cat\n`, { mode: 0o755 });
    return { program, hasRun: () => existsSync(trace) };
  }

  it('is undefined outside a worktree', async () => {
    assert.equal(await readChanges(folder), undefined);
    assert.equal(await readChanges(join(folder, 'missing')), undefined);
  });

  itOnPosix('lists each kind of change from any folder, whatever the names', async () => {
    const odd = 'src/ü "a"\n1 b.txt';
    const repository = create({ 'src/kept': '1', edited: '2', gone: '3', '? old': 'moved', cached: '5' });
    repository.git('mv', '? old', 'new name');
    repository.git('rm', '--cached', 'cached');
    repository.write({ edited: 'two', staged: '4', [odd]: '', '.git/info/exclude': '*.log', 'a.log': '' });
    repository.git('add', 'staged');
    rmSync(join(repository.root, 'gone'));
    create({ file: '' }, 'origin/nested');

    const { root, files, ahead, upstream } = (await readChanges(join(repository.root, 'src')))!;
    assert.deepEqual([root, ahead, upstream], [repository.root, undefined, undefined]);
    assert.deepEqual(
      files.map(({ path, status, renamedFrom, isRepository }) => [path, status, renamedFrom ?? isRepository]),
      [
        ['cached', 'untracked', false],
        ['edited', 'modified', false],
        ['gone', 'deleted', false],
        ['nested', 'untracked', true],
        ['new name', 'renamed', '? old'],
        [odd, 'untracked', false],
        ['staged', 'added', false],
      ],
    );
    const earlier = await Promise.all(files.map(({ before }) => before && blobText(repository, before)));
    assert.deepEqual(earlier, ['5', '2', '3', undefined, 'moved', undefined, undefined]);
  });

  it('reads a repository with no commit, a conflict, and a linked worktree by itself', async () => {
    const repository = create();
    repository.write({ file: 'base' });
    assert.deepEqual(await statuses(repository), { file: 'untracked' });
    repository.commit('Base');
    const linked = new Repository(join(folder, 'linked'));
    repository.git('worktree', 'add', '-b', 'side', linked.root);
    linked.commit('Theirs', { file: 'theirs' });
    repository.commit('Ours', { file: 'ours' });
    assert.throws(() => repository.git('merge', 'side'));

    process.env.GIT_DIR = join(repository.root, '.git');
    assert.deepEqual(await statuses(linked), {});
    const [conflict] = (await readChanges(repository.root))!.files;
    assert.deepEqual([conflict.status, await blobText(repository, conflict.before)], ['conflicted', 'ours']);
  });

  it('lists the commits on each side as of the last fetch, and what each changed', async () => {
    const origin = create({ file: 'first', old: 'moved' });
    const clone = origin.clone(join(folder, 'clone'));
    origin.commit('Fetched', { theirs: '' });
    clone.git('fetch');
    origin.commit('Not fetched', { later: '' });
    clone.commit('Older', { other: 'x' });
    clone.git('mv', 'old', 'new');
    const newest = clone.commit('Newer', { file: 'second' });

    const changes = (await readChanges(clone.root))!;
    assert.deepEqual([changes.upstream, changes.ahead, changes.behind], ['origin/main', 2, 1]);
    const listed = async (limit: number) =>
      (await readCommits(changes, limit)).map(({ side, subject }) => `${side} ${subject}`);
    assert.deepEqual(await listed(9), ['ahead Newer', 'ahead Older', 'behind Fetched']);
    assert.deepEqual(await listed(1), ['ahead Newer', 'behind Fetched']);

    const [edited, moved] = await readCommitFiles(clone.root, newest);
    assert.deepEqual(
      [await blobText(clone, edited.before), await blobText(clone, edited.after)],
      ['first', 'second'],
    );
    assert.deepEqual([moved.path, moved.renamedFrom], ['new', 'old']);
    const ofSide = async (side) => (await readSideFiles(changes, side)).map(({ path }) => path);
    assert.deepEqual([await ofSide('ahead'), await ofSide('behind')], [['file', 'new', 'other'], ['theirs']]);
    clone.git('merge', '--no-edit', 'origin/main');
    const paths = async (name: string) =>
      (await readCommitFiles(clone.root, clone.git('rev-parse', name))).map(({ path }) => path);
    assert.deepEqual(await paths('HEAD'), ['theirs']);
    assert.deepEqual(await paths('HEAD~3'), ['file', 'old']);
  });

  it('compares a branch that has no upstream with its base, and the main branch with nothing', async () => {
    const repository = create({ file: 'first' });
    repository.git('checkout', '-b', 'feature');
    repository.commit('On the branch', { added: '' });
    repository.git('checkout', 'main');
    repository.commit('On main', { file: 'second' });
    assert.equal((await readChanges(repository.root))!.upstream, undefined);

    repository.git('checkout', 'feature');
    const changes = (await readChanges(repository.root))!;
    assert.deepEqual([changes.upstream, changes.ahead, changes.behind], ['main', 1, 1]);
    assert.deepEqual(
      (await readCommits(changes, 9)).map(({ subject }) => subject),
      ['On the branch', 'On main'],
    );
    assert.deepEqual(
      (await readSideFiles(changes, 'ahead')).map(({ path }) => path),
      ['added'],
    );
  });

  it('writes nothing under .git, and works while another git holds the lock', async () => {
    const repository = create({ touched: '1', edited: '2' });
    touch(join(repository.root, 'touched'));
    repository.write({ edited: 'two' });
    const gitFolder = join(repository.root, '.git');
    const snapshot = () =>
      ['', ...readdirSync(gitFolder)].map((name) => [name, statSync(join(gitFolder, name)).mtimeMs]);
    const [before, index] = [snapshot(), readFileSync(join(gitFolder, 'index'))];
    assert.deepEqual(await statuses(repository), { edited: 'modified' });
    assert.deepEqual([snapshot(), readFileSync(join(gitFolder, 'index'))], [before, index]);
    repository.write({ '.git/index.lock': '' });
    assert.deepEqual(await statuses(repository), { edited: 'modified' });
  });

  for (const key of ['core.fsmonitor', 'filter.a.b.clean', 'filter.a.b.process']) {
    for (const place of ['repository', 'submodule']) {
      itOnPosix(`does not run the ${key} of a ${place}, as git status does`, async () => {
        const { program, hasRun } = tripwire();
        const outer = create({ readme: '' });
        const inner = place === 'submodule' ? create({ readme: '' }, 'origin/inner') : outer;
        inner.commit('Filter', { '.gitattributes': 'file filter=a.b', file: 'text' });
        if (inner !== outer) outer.commit('Add the submodule');
        inner.git('config', key, key.endsWith('process') ? `${program} process` : program);
        inner.git('config', 'filter.a.b.required', 'true');
        touch(join(inner.root, 'file'));

        assert.deepEqual(await statuses(outer), {});
        assert.ok(!hasRun());
        try {
          outer.git('status');
        } catch {
          // The program is no real filter.
        }
        assert.ok(hasRun());
      });
    }
  }

  it('refuses a filter that it cannot turn off', async () => {
    const repository = create({ file: '' });
    repository.git('config', 'filter.a=b.clean', 'cat');
    await assert.rejects(readChanges(repository.root), /filter "a=b" cannot be turned off/);
  });

  it('does not fetch what a partial clone lacks', async () => {
    const origin = create({ file: 'first' });
    const blob = origin.git('rev-parse', 'HEAD:file');
    origin.commit('Second', { file: 'second' });
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const clone = origin.clone(join(folder, 'clone'), '--filter=blob:none');
    await assert.rejects(readBlob(clone.root, blob), /git(\.exe)? failed/);
    assert.equal(clone.git('cat-file', 'blob', blob), 'first');
  });

  it('gives the old sides of many diffs with one git, and not one for each', async () => {
    const texts = [
      '',
      'no end',
      'a\0\n1 blob 2\n',
      ...Array.from({ length: 40 }, (_, index) => `é ${index}\n`),
    ];
    const repository = create(Object.fromEntries(texts.map((text, index) => [`file${index}`, text])));
    const ids = repository.git('rev-parse', ...texts.map((_, index) => `HEAD:file${index}`)).split('\n');
    const reader = new BlobReader();
    let starts = 0;
    const count = () => starts++;
    diagnostics.subscribe('child_process', count);
    const contents = await Promise.all(ids.map((id) => reader.read(repository.root, id))).finally(() =>
      diagnostics.unsubscribe('child_process', count),
    );
    assert.deepEqual(contents.map(String), texts);
    assert.equal(starts, 1);
  });

  it('fails only the side that cannot be read, of those that are asked for together', async () => {
    const [one, other] = [create({ file: 'one' }), create({ file: 'other' }, 'other')];
    const reader = new BlobReader();
    const read = (root: string, id: string) => reader.read(root, id).then(String, String);
    const [missing, first, outside, wrong, second] = await Promise.all([
      read(one.root, '1'.repeat(40)),
      read(one.root, one.git('rev-parse', 'HEAD:file')),
      read(folder, '1'.repeat(40)),
      read(one.root, 'HEAD\nHEAD'),
      read(other.root, other.git('rev-parse', 'HEAD:file')),
    ]);
    assert.deepEqual([first, second], ['one', 'other']);
    for (const failure of [missing, outside]) assert.match(failure, /git(\.exe)? failed/);
    assert.match(wrong, /not the id of a git object/);
  });

  it('names the cause of a failure', async () => {
    const repository = create({ file: '' });
    await assert.rejects(readBlob(repository.root, '--batch'), /not the id of a git object/);
    repository.write({ '.git/index': 'damaged' });
    await assert.rejects(readChanges(repository.root), /git(\.exe)? failed: .*index/);
    process.env.PATH = folder;
    await assert.rejects(readChanges(repository.root), /git(\.exe)? is not installed/);
  });

  it('is read again after each turn, and when a reading that someone watches has expired', async () => {
    const repository = create({ file: '' });
    const clock = testClock();
    let [isWatched, readings] = [true, 0];
    const tracker = new ChangeTracker({
      onReading: () => readings++,
      isWatched: () => isWatched,
      sessionCount: () => 1,
      clock,
    });
    const turn = (since: number) => ({ folder: repository.root, since });
    async function count(since: number) {
      await tracker.review(turn(since));
      const reading = tracker.readingOf(turn(since))!;
      return 'changes' in reading ? reading.changes.files.length : reading.problem;
    }
    assert.equal(tracker.readingOf(turn(1)), undefined);
    assert.equal(await count(1), 0);
    repository.write({ one: '' });
    clock.tick(9000);
    assert.equal(await count(1), 0);
    clock.tick(1000);
    isWatched = false;
    assert.equal(await count(1), 0);
    isWatched = true;
    assert.deepEqual([await count(1), readings], [1, 2]);
    repository.write({ '.git/index': 'damaged' });
    assert.equal(tracker.readingOf(turn(2)), undefined);
    assert.match(String(await count(2)), /git(\.exe)? failed/);
  });
});
