// Prints what /proc, ps-list and find-process each say of the given processes.
import { openProcTable } from '../../bridge/common/platform/linux';
import { librarySources } from '../../bridge/common/platform/listed-table';
import { openPsTable } from '../../bridge/common/platform/posix';
import { ancestorsOf } from '../../bridge/common/platform/processes';

const pids = process.argv.slice(2).map(Number);
const describe = (table) =>
  Promise.all(
    pids.map(async (pid) => ({
      ...(await table.get(pid)),
      commandLine: await table.commandLine(pid),
      children: (await table.children(pid)).map((child) => child.pid).sort(),
      ancestors: (await ancestorsOf(table, pid)).map((ancestor) => ancestor.pid),
      folder: await table.workingFolder(pid),
      input: await table.standardInput(pid),
    })),
  );
async function main() {
  const findProcess = await Promise.all(pids.map(librarySources.commandLine));
  const listed = await describe(openPsTable());
  // On Windows for ARM, find-process lists everything.
  const everything = await (await import('find-process')).default('name', '');
  const parents = pids.map((pid) => everything.find((row) => row.pid === pid)?.ppid);
  console.log(JSON.stringify({ proc: await describe(openProcTable()), listed, findProcess, parents }));
}
void main();
