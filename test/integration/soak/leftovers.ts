import assert from 'node:assert/strict';
import { readdirSync, readlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../../../bridge/common/base/errors';
import { Spool } from '../../../bridge/common/store/spool';
import type { HeadlessEditor } from '../../support/integration/editor';
import type { HeadlessWindow } from '../../support/integration/window';

/**
 * The fake agents' files, the launcher, the bridge's copy, the kept turns and their steps, a workspace's note of its
 * sessions, and the recent asks, of which there are at most 50 in a workspace.
 */
const MEANT_TO_STAY =
  /^(agents\/|home\/\.socratic-shell\/(bin|lib|turns-v1\/(turns|steps))\/|storage\/\w+\/(asks\/\w+|sessions)\.json$)/;
const MAX_RECENT_ASKS = 50;

/** A process's open descriptors, without those that Node opens once, on first need, and keeps. */
export function descriptorsOf(pid: number) {
  return readdirSync(`/proc/${pid}/fd`)
    .flatMap((fd) => unlessMissing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [])
    .filter((target) => target !== '/dev/null')
    .map((target) => target.replace(/:\[\d+\]$/, ''))
    .sort();
}

/** Call once the window has no session. The fake agents' turns change no files, so none is left to review. */
export async function assertNothingRetained(window: HeadlessWindow) {
  const { uncollected: kept } = await window.call('memory');
  assert.deepEqual(
    kept,
    { asks: 0, sessions: 0, turns: 0 },
    `The window still holds ${JSON.stringify(kept)}.`,
  );
}

/** The last hooks of an agent that was killed belong to no session, and are swept after ten minutes. */
export async function letAnHourPass({ dataFolder, windows }: HeadlessEditor) {
  const { folder } = new Spool(dataFolder);
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const name of readdirSync(folder)) utimesSync(path.join(folder, name), anHourAgo, anHourAgo);
  for (const window of windows) await window.call('runSlowTimers');
}

export function assertNothingLeft(editor: HeadlessEditor) {
  assert.deepEqual(editor.processes(), [], 'Processes are left over.');
  const files = readdirSync(editor.root, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() || path.basename(entry.parentPath).startsWith('sessions-'))
    .map((entry) => path.relative(editor.root, path.join(entry.parentPath, entry.name)));
  const unexpected = files.filter((file) => !MEANT_TO_STAY.test(file) && !file.startsWith('tools/'));
  assert.deepEqual(unexpected, [], `Files or sockets are left over: ${unexpected.join(', ')}`);
  for (const { storage } of editor.windows) {
    const { length } = readdirSync(path.join(storage, 'asks'));
    assert.ok(length <= MAX_RECENT_ASKS, `A workspace keeps ${length} recent asks.`);
  }
}
