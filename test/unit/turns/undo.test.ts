import assert from 'node:assert/strict';
import fs, { cpSync, existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Merger } from '../../../extension/features/turns/merging';
import { itOnPosix } from '../../support/systems';
import { listed, treeOf, TurnBench } from '../../support/turn-bench';
import { numbered, useBench } from './bench';

describe('undo and redo', () => {
  const benchWith = useBench();

  itOnPosix('keeps hard links, also where the turn has both names of a file', async () => {
    const bench = benchWith({ 'a.txt': numbered() });
    bench.sh('ln a.txt b.txt; ln a.txt ../outside; git add b.txt; git commit -m Link');
    const lists = await bench.roundTrip((agent) => agent.run('echo more >> a.txt; chmod +x a.txt'));
    assert.deepEqual(lists, ['a.txt modified', 'b.txt modified']);
    assert.equal(statSync(bench.path('a.txt')).nlink, 3);
  });

  itOnPosix('spares the file to which the turn has linked another', async () => {
    const bench = benchWith({ 'a.txt': 'a\n' });
    bench.sh('echo mine > ../outside; touch -t 202001010000 ../outside');
    await bench.roundTrip((agent) => agent.run('ln -f ../outside a.txt'));
    assert.equal(statSync(bench.path('../outside')).mtime.getFullYear(), 2020);
  });

  itOnPosix('undoes one of two files that the turn has linked, and leaves the other', async () => {
    const bench = benchWith({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
    const turn = await bench.agent().turn((agent) => agent.run('echo more >> a.txt; ln -f a.txt b.txt'));
    await bench.undo(turn, 'b.txt');
    assert.deepEqual([bench.read('a.txt'), bench.read('b.txt')], ['a\nmore\n', 'b\n']);
  });

  for (const command of [
    'echo more >> a.txt; ln a.txt new.txt',
    'echo more >> a.txt; ln -f a.txt b.txt',
    'echo new > one; ln one two',
  ]) {
    itOnPosix(`does not take its own change to a linked file for another's: ${command}`, async () => {
      const bench = benchWith({ 'a.txt': numbered(), 'b.txt': 'b\n' });
      assert.equal((await bench.roundTrip((agent) => agent.run(command))).length, 2);
    });
  }

  const FILES = { 'a.txt': numbered(), 'dir/b.txt': 'b\n', 'run.sh': 'true\n' };
  const CASES: Record<string, { prepare?: string; command: string; lists: string[] }> = {
    'a new file in a new folder': { command: 'mkdir -p x/y; echo n > x/y/n', lists: ['x/y/n added'] },
    'a deleted folder': { command: 'rm -r dir', lists: ['dir/b.txt deleted'] },
    'a deleted file that was never committed': {
      prepare: 'echo mine > mine; chmod 600 mine',
      command: 'rm mine',
      lists: ['mine deleted'],
    },
    'uncommitted lines that a checkout destroyed': {
      prepare: 'echo mine >> a.txt',
      command: 'git checkout .',
      lists: ['a.txt modified'],
    },
    'a renamed file': { command: 'git mv a.txt dir/z.txt', lists: ['dir/z.txt renamed'] },
    'a renamed folder': { command: 'mv dir other', lists: ['other/b.txt renamed'] },
    'a binary file': {
      prepare: "printf 'a\\0\\377' > bin; git add bin; git commit -m Bin",
      command: "printf 'b\\0\\376' > bin",
      lists: ['bin modified'],
    },
    'a mode': { command: 'chmod +x run.sh', lists: ['run.sh modified'] },
    'a private file': {
      prepare: 'chmod 600 a.txt',
      command: 'echo more >> a.txt',
      lists: ['a.txt modified'],
    },
    'a new link': { command: 'ln -s nowhere link', lists: ['link added'] },
    'a link that leads elsewhere': {
      prepare: 'ln -s a.txt link; git add link; git commit -m Link',
      command: 'ln -sfn dir link',
      lists: ['link modified'],
    },
    'a file that became a link': { command: 'ln -sf run.sh a.txt', lists: ['a.txt modified'] },
    'a file that became a folder': {
      command: 'rm a.txt; mkdir a.txt; echo in > a.txt/in',
      lists: ['a.txt deleted', 'a.txt/in added'],
    },
    'a folder that became a file': {
      command: 'rm -r dir; echo flat > dir',
      lists: ['dir added', 'dir/b.txt deleted'],
    },
    'CRLF, a BOM and Latin-1': {
      prepare: "printf '\\357\\273\\277a\\r\\n\\351' > odd; git add odd; git commit -m Odd",
      command: "printf 'x\\r\\n' >> odd",
      lists: ['odd modified'],
    },
    'CRLF that git stores as LF': {
      prepare:
        "echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\r\\n' > win; git add -A; git commit -m Win",
      command: 'echo c >> win',
      lists: ['win modified'],
    },
    'LF where git would check out CRLF': {
      prepare: 'git config core.autocrlf true',
      command: 'echo c >> a.txt',
      lists: ['a.txt modified'],
    },
    'CRLF that git checked out, in a commit': {
      prepare: 'git config core.autocrlf true; rm a.txt; git checkout .',
      command: 'echo c >> a.txt; git commit -am More',
      lists: ['a.txt modified'],
    },
    'CRLF that git stores as LF, in a commit': {
      prepare: "echo '* text=auto' > .gitattributes; printf 'a\\r\\n' > win; git add -A; git commit -m Win",
      command: "printf 'b\\r\\n' > win; git commit -am More",
      lists: ['win modified'],
    },
    'a mode that git is told to ignore': {
      prepare: 'git config core.fileMode false; chmod +x run.sh',
      command: 'echo more >> run.sh',
      lists: ['run.sh modified'],
    },
    'names with signs': {
      command: `echo a > '-é *"x'; echo b > ':(top)__proto__'`,
      lists: ['-é *"x added', ':(top)__proto__ added'],
    },
    'a switch of branches': {
      prepare: 'git checkout -b other; echo o > o; git add o; git commit -m O',
      command: 'git checkout main',
      lists: ['o deleted'],
    },
  };
  for (const [name, { prepare = '', command, lists }] of Object.entries(CASES))
    itOnPosix(`give every byte back for ${name}`, async () => {
      const bench = benchWith(FILES);
      bench.sh(prepare);
      assert.deepEqual(await bench.roundTrip((agent) => agent.run(command)), lists);
    });

  itOnPosix('work before the first commit, and through a link that an edit tool wrote to', async () => {
    const bench = benchWith({});
    bench.sh('echo a > a.txt; ln -s a.txt link');
    const lists = await bench.roundTrip(async (agent) => {
      await agent.edit('link', 'A\n');
      await agent.run('echo b > b.txt; git add -A; git commit -m First');
    });
    assert.deepEqual(lists, ['a.txt modified', 'b.txt added']);
  });

  itOnPosix('remove the folders that the turn made, and no other', async () => {
    const bench = benchWith(FILES);
    bench.sh('mkdir empty; sleep 0.05');
    await bench.undo(
      await bench.agent().turn((agent) => agent.run('sleep 0.05; mkdir -p empty/x/y; touch empty/x/y/n')),
    );
    assert.deepEqual([existsSync(bench.path('empty')), existsSync(bench.path('empty/x'))], [true, false]);
  });

  itOnPosix('keep later changes, for an earlier turn and across a rename', async () => {
    const bench = benchWith(FILES);
    const first = await bench.agent().turn(async (agent) => {
      await agent.run('mv a.txt z.txt');
      await agent.edit('z.txt', numbered({ 2: 'first' }));
    });
    assert.deepEqual(listed(first), ['z.txt renamed']);
    await bench.agent().turn((agent) => agent.edit('z.txt', numbered({ 2: 'first', 7: 'second' })));
    assert.deepEqual(await bench.undo(first), []);
    assert.equal(bench.read('a.txt'), numbered({ 7: 'second' }));
    bench.write('a.txt', numbered({ 7: 'second', 11: 'mine' }));
    assert.deepEqual(await bench.redo(first), []);
    assert.equal(bench.read('z.txt'), numbered({ 2: 'first', 7: 'second', 11: 'mine' }));
    assert.ok(!existsSync(bench.path('a.txt')));
  });

  it('take one hunk at a time, with CRLF and no last line break', async () => {
    const text = (changes) => numbered(changes, '\r\n').trimEnd();
    const bench = benchWith({ 'a.txt': text({}) });
    const all = { 1: 'top\r\n1', 5: 'five', 12: '12\r\nend' };
    const turn = await bench.agent().turn((agent) => agent.edit('a.txt', text(all)));
    const hunks = await new Merger(bench.kept.store.blobs).hunksBetween(
      turn.files[0].before,
      turn.files[0].after,
    );
    for (const [undone, left] of [
      [[hunks[1]], { 1: all[1], 12: all[12] }],
      [[hunks[1], hunks[2]], { 1: all[1] }],
      [[hunks[0], hunks[2]], { 5: 'five' }],
      ['all', {}],
      [[], all],
    ]) {
      assert.deepEqual(await bench.move(turn, undone), []);
      assert.equal(bench.read('a.txt'), text(left));
    }
  });

  it('merge into unsaved edits, which stay unsaved and can still be saved', async () => {
    const bench = benchWith({ 'a.txt': numbered({}, '\r\n') });
    const turn = await bench.agent().turn((agent) => agent.edit('a.txt', numbered({ 2: 'agent' }, '\r\n')));
    const file = bench.path('a.txt');
    const { mtime } = statSync(file);
    bench.unsaved.set(file, numbered({ 2: 'agent', 9: 'mine' }));
    await bench.undo(turn);
    assert.deepEqual(
      [bench.unsaved.get(file), bench.read('a.txt')],
      [numbered({ 9: 'mine' }), numbered({}, '\r\n')],
    );
    assert.deepEqual(statSync(file).mtime, mtime);
    await bench.redo(turn);
    assert.equal(bench.unsaved.get(file), numbered({ 2: 'agent', 9: 'mine' }));
  });

  const CONFLICTS: Record<string, [file: string, meddle: (bench: TurnBench) => unknown]> = {
    'the same line has changed again': ['a.txt', (bench) => bench.write('a.txt', numbered({ 2: 'mine' }))],
    'the same line has an unsaved edit': [
      'a.txt',
      (bench) => bench.unsaved.set(bench.path('a.txt'), numbered({ 2: 'mine' })),
    ],
    'a new file has been added to': ['new', (bench) => bench.sh('echo mine >> new')],
    'a new file has unsaved edits': ['new', (bench) => bench.unsaved.set(bench.path('new'), 'mine')],
    'a deleted file’s name is taken': ['dir/b.txt', (bench) => bench.write('dir/b.txt', 'mine\n')],
    'a deleted file’s folder has become a link': [
      'dir/b.txt',
      (bench) => bench.sh('mkdir ../out; ln -s ../out dir'),
    ],
    'a renamed file’s old name is taken': ['run.sh', (bench) => bench.write('run.sh', 'mine\n')],
    'a changed file has been deleted': ['a.txt', (bench) => bench.sh('rm a.txt')],
  };
  for (const [name, [file, meddle]] of Object.entries(CONFLICTS))
    itOnPosix(`change nothing, and name the file, when ${name}`, async () => {
      const bench = benchWith(FILES);
      const turn = await bench.agent().turn(async (agent) => {
        await agent.edit('a.txt', numbered({ 2: 'agent' }));
        await agent.run('echo new > new; rm -r dir; mv run.sh go.sh');
      });
      meddle(bench);
      const before = [treeOf(bench.root), [...bench.unsaved]];
      assert.deepEqual(await bench.undo(turn), [file]);
      assert.deepEqual([treeOf(bench.root), [...bench.unsaved]], before);
      assert.deepEqual(bench.kept.read(turn.id), turn);
    });

  it('refuse a kept copy that is damaged or gone', async () => {
    const bench = benchWith(FILES);
    const turn = await bench.agent().turn((agent) => agent.edit('a.txt', 'new\n'));
    const copy = bench.kept.store.blobs.pathOf(turn.files[0].before!.hash);
    writeFileSync(copy, '');
    await assert.rejects(bench.undo(turn), /is damaged/);
    rmSync(copy);
    await assert.rejects(bench.undo(turn), /has been deleted/);
    assert.equal(bench.read('a.txt'), 'new\n');
  });

  itOnPosix('lose no byte to a full disk or a crash at any write, and finish when run again', async () => {
    const bench = benchWith(FILES);
    const original = treeOf(bench.root);
    const turn = await bench
      .agent()
      .turn((agent) => agent.run('echo x >> a.txt; echo n > new; rm dir/b.txt; mv run.sh go.sh'));
    const changed = treeOf(bench.root);
    const places = [bench.root, bench.dataFolder];
    const copyTo = (from: string, to: string) => {
      rmSync(to, { recursive: true, force: true });
      cpSync(from, to, { recursive: true, filter: (file) => !file.endsWith('/.git') });
    };
    for (const place of places) copyTo(place, `${place}-start`);

    for (let failing = 1, isReached = true; isReached; failing++)
      for (const isCrash of [false, true]) {
        for (const place of places) copyTo(`${place}-start`, place);
        isReached = await withFaultAt(failing, isCrash, () => bench.undo(turn));
        for (const [name, content] of Object.entries(treeOf(bench.root)))
          if (!name.endsWith('.tmp'))
            assert.ok([original[name], changed[name]].includes(content), `${name} at ${failing}`);
        assert.deepEqual(await bench.undo(turn), []);
        assert.deepEqual(treeOf(bench.root), original, `undone after write ${failing}`);
        assert.deepEqual(await bench.redo(turn), []);
        assert.deepEqual(treeOf(bench.root), changed, `redone after write ${failing}`);
      }
  });
});

/** Fails the nth call that changes the disk, half done. A crash lets no later one through. Gives whether it came to that. */
async function withFaultAt(failing: number, isCrash: boolean, action: () => Promise<unknown>) {
  const names = ['writeFileSync', 'renameSync', 'rmSync'] as const;
  const real = Object.fromEntries(names.map((name) => [name, fs[name]]));
  let count = 0;
  for (const name of names)
    fs[name] = (file, ...rest) => {
      if (++count < failing || (count > failing && !isCrash)) return real[name](file, ...rest);
      if (name === 'writeFileSync' && count === failing) real[name](file, rest[0].slice(0, 1));
      throw Object.assign(new Error('No space left on device'), { code: 'ENOSPC' });
    };
  syncBuiltinESMExports();
  try {
    await action();
    assert.ok(count < failing, 'The fault was swallowed.');
    return false;
  } catch (error) {
    assert.equal(error.code, 'ENOSPC', error.stack);
    return true;
  } finally {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  }
}
