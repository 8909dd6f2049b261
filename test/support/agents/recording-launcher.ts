import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellQuote } from '../../../bridge/common/base/text';

export interface LauncherCall {
  /** `hook` and the agent's event, `mcp` and the client's name, or `tool` and its name. */
  kind: 'hook' | 'mcp' | 'tool';
  name: string;
  payload?: unknown;
}

/**
 * Puts a stand-in at the launcher's path, which records how an agent calls it and needs no editor.
 * `outputs` is what it prints for each hook event. The returned function reads the calls so far.
 */
export function installRecordingLauncher(launcher: string, outputs: Record<string, string> = {}) {
  const log = join(dirname(launcher), 'calls.jsonl');
  const cases = Object.entries(outputs).map(([event, text]) => `${event}) printf %s ${shellQuote(text)} ;;`);
  const server = [process.execPath, join(__dirname, 'fixtures/recording-server.mjs'), log];
  const script = `#!/bin/sh
[ "$1" = channel ] && exit
[ "$1" = mcp ] && exec ${server.map(shellQuote).join(' ')}
printf '{"kind":"hook","name":"%s","payload":%s}\\n' "$3" "$(cat)" >> ${shellQuote(log)}
case "$3" in ${cases.join(' ')} esac
`;
  mkdirSync(dirname(launcher), { recursive: true });
  writeFileSync(launcher, script, { mode: 0o755 });
  return (): LauncherCall[] => {
    const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  };
}
