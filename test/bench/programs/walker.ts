// Plays an agent whose children each find their window twice: as the bridge does, and with one `ps` per ancestor.
import { execFileSync } from 'node:child_process';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { describeOrigin } from '../../../bridge/link/origin';
import { WindowLinks } from '../../../bridge/link/window-links';

const ROUNDS = 15;

async function measureOnce() {
  const start = performance.now();
  const links = new WindowLinks(systemLocations(), await describeOrigin(openProcessTable()));
  void links.start();
  while (links.sessionId === undefined) await nextTurn();
  const claimed = performance.now();
  links.dispose();
  await delay(50);

  const psStart = performance.now();
  // Peer tools stop at the editor: past the agent, the shell and the terminals' host.
  for (let [pid, hop] = [process.pid, 0]; hop < 5; hop++) {
    pid = Number.parseInt(execFileSync('ps', ['-o', 'ppid=,comm=', '-p', String(pid)], { encoding: 'utf8' }));
  }
  return { walk: claimed - start, ps: performance.now() - psStart };
}

function measureInFreshProcesses() {
  const args = [__filename, '--once'];

  return Array.from({ length: ROUNDS }, () =>
    JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })),
  );
}

void Promise.resolve(process.argv.includes('--once') ? measureOnce() : measureInFreshProcesses()).then(
  (result) => console.log(JSON.stringify(result)),
);
