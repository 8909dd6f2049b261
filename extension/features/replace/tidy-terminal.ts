import { unlessFailing } from '../../../bridge/common/base/errors';
import { BELOW_MAIN_SCREEN, REPORTS_OFF } from '../../../bridge/common/base/terminal-modes';
import { isShell } from '../../../bridge/common/platform/processes';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { narrowBriefly, showOnTerminal } from '../../../bridge/common/platform/tty';
import type { Session } from '../../sessions/session';

const REDRAW_MS = 100;

/** Gives the terminal of an agent that a signal has ended back to its shell. */
export async function tidyTerminal({ process: { root }, definition }: Session): Promise<void> {
  const shell = await openProcessTable().get(root.parentPid);
  const device = shell?.terminal?.device;
  if (!shell || !isShell(shell.name) || device === undefined || device !== root.terminal?.device) return;
  const isLeftUp = definition?.screen?.outlastsSignal === true;
  unlessFailing(() => showOnTerminal(device, REPORTS_OFF + (isLeftUp ? BELOW_MAIN_SCREEN : '')));
  // A shell draws its prompt again when the width changes.
  if (isLeftUp) await narrowBriefly(device, REDRAW_MS).catch(() => undefined);
}
