import type { SessionMonitor } from '../status/session-monitor';
import type { Ask } from './ask';

/** The marked row of a numbered menu. Start-up dialogs show one after a hook has said "idle". */
const MENU_ROW = /^[\s│┃]*[❯›●] +\d+\. \S/;

/** Why Enter must be left to the user whatever the agent's state, if it must. */
export function whyNeverSubmitted(ask: Ask, enterAllowed: boolean): string | undefined {
  if (ask.origin === 'socket') return 'What comes from outside the editor is left for you to submit.';
  if (ask.question.trim() === '') return 'It has no question yet.';
  return enterAllowed ? undefined : 'The setting socraticShell.pressEnter is off.';
}

/** Whether the ask could ever be released by itself. */
export function canBeSubmitted(ask: Ask): boolean {
  return whyNeverSubmitted(ask, true) === undefined;
}

/** Why Enter after a paste might do something other than submit that paste, if it might. */
export function whyNotSubmittable(monitor: SessionMonitor): string | undefined {
  const { session, status, screen } = monitor;
  const { agentName } = session;
  if (status.state !== 'idle') return `${agentName} is not known to be idle: it is ${status.state}.`;
  if (!status.verdict.certainlyIdle)
    return `No hook has said that the last turn of ${agentName} ran to its end.`;
  if (!screen) return 'Its screen cannot be watched.';
  const shellMode = whyShellMode(monitor);
  if (shellMode !== undefined) return shellMode;
  if (monitor.hasUnsentText) return 'An earlier ask may still be in its box.';
  if (!screen.motion.isAsSettled) return 'Its screen has changed since the turn ended.';
  if (showsMenu(monitor)) return 'Its screen shows a menu.';
  // What the user typed or opened during the turn is part of the settled screen.
  const box = monitor.inputBox();
  if (box === 'missing') return 'Its input box is not on the screen.';
  return box === 'filled' ? 'Its box holds a draft.' : undefined;
}

export function whyShellMode({ session, screen, signals }: SessionMonitor): string | undefined {
  if (!screen || !signals?.showsShellMode?.(screen.view())) return undefined;
  return `${session.agentName} is in shell mode. Leave that mode, then send the ask again.`;
}

export function showsMenu({ screen }: SessionMonitor): boolean {
  return screen?.view().lines.some((line) => MENU_ROW.test(line)) ?? false;
}
