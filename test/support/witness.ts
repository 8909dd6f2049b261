import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import findProcess from 'find-process';
import { ancestorsOf, findAlive } from '../../bridge/common/platform/processes';
import { openProcessTable } from '../../bridge/common/platform/system';

/**
 * Checks this system's own table against find-process, which shares no code with it. It starts programs by a
 * bare name, so the product itself does not use it.
 */
export function describeAgainstWitness() {
  describe(`the process table of ${process.platform}`, () => {
    it('agrees with find-process on a child and its ancestors, and on its end', async () => {
      const args = ['-e', 'console.log();process.stdin.resume()', 'two words', '--cd=api'];
      const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'ignore'] });
      const [pid, exited] = [child.pid!, once(child, 'exit')];
      try {
        await once(child.stdout, 'data');
        const witnessed = new Map((await findProcess('name', '')).map((row) => [row.pid, row]));
        const table = openProcessTable();
        const found = (await table.get(pid))!;
        const ancestors = await ancestorsOf(table, pid);
        assert.equal(ancestors[0]?.pid, process.pid);
        for (const [index, parent] of ancestors.slice(0, 2).entries())
          assert.equal(parent.pid, witnessed.get([found, ...ancestors][index].pid)?.ppid);
        assert.ok((await table.children(process.pid)).some((other) => other.pid === pid));
        const line = (await table.commandLine(pid)).join(' ');
        assert.equal(line, witnessed.get(pid)?.cmd.replaceAll('"', ''));
        assert.equal(line, [process.execPath, ...args].join(' '));
        assert.match(found.startTime, /^[1-9]\d*$/);
        assert.ok(await findAlive(openProcessTable(), found));

        child.stdin.end();
        await exited;
        assert.deepEqual(await findProcess('pid', pid), []);
        assert.equal(await findAlive(openProcessTable(), found), undefined);
      } finally {
        child.kill();
      }
    }).timeout(60_000);
  });
}
