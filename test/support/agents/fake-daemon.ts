import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** What Codex's `app-server daemon stop` does, for a stand-in's script. It also answers the probes. */
export const STOPS_DAEMON = `case "$*" in
  'app-server daemon stop') IFS=':}' read -r _ pid _ < "\${CODEX_HOME:-$HOME/.codex}/app-server-daemon/daemon.pid"; kill "$pid" ;;
  *) echo 1.2.3 ;;
esac`;

/** Gives a function that starts a process which passes for Codex's daemon. Each ends with its test. */
export function useFakeDaemons() {
  const started = [];
  afterEach(() => started.splice(0).forEach((child) => child.kill('SIGKILL')));
  return async (codexHome: string, flag = '--managed-daemon') => {
    const child = spawn('/bin/sh', ['-c', 'read -r _', 'codex', flag], { env: {} });
    started.push(child);
    await once(child, 'spawn');
    mkdirSync(join(codexHome, 'app-server-daemon'), { recursive: true });
    writeFileSync(join(codexHome, 'app-server-daemon/daemon.pid'), JSON.stringify({ pid: child.pid }));
    return child;
  };
}
