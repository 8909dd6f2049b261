import { unlessFailing } from '../../../bridge/common/base/errors';
import { isShell } from '../../../bridge/common/platform/processes';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { narrowBriefly, showOnTerminal } from '../../../bridge/common/platform/tty';
import type { Session } from '../../sessions/session';

/** An agent that a signal ends may leave these on, and the shell would get each move of the mouse as text. */
const REPORTS_OFF = `${[1000, 1002, 1003, 1004, 1006, 2031].map((mode) => `\x1b[?${mode}l`).join('')}\x1b[<u\x1b[>4m\x1b[?25h`;
/** To the main screen, if it is not there yet, and to a new row below all that it has. */
const BELOW_MAIN_SCREEN = '\x1b[?1047l\x1b[999B\r\n';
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
