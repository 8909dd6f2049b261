import type { SessionMonitor } from './session-monitor';

/** In whole minutes, so that a row is not redrawn under the pointer every second. */
export function durationLabel(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return '<1m';
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d`;
}

export interface Caveat {
  readonly label: string;
  readonly explanation: string;
}

/** What the user should know before trusting the session's state. */
export function caveatOf({ session, screen, status }: SessionMonitor): Caveat | undefined {
  if (!session.inForeground) {
    return { label: 'In the background', explanation: 'It takes no asks until it is brought back with fg.' };
  }
  if (screen) return undefined;
  const { state, evidence } = status;
  const doubtful = (state === 'waiting' || state === 'unknown') && evidence.hook && !evidence.file?.state;
  return {
    label: doubtful ? 'Signal lost: screen not watched' : 'Screen not watched',
    explanation:
      (session.seat.pane
        ? 'A tmux pane cannot be watched. '
        : 'Only an agent that a shell with shell integration has started since the last reload can be watched. ') +
      'Enter is left to you, and an interrupt or a denial may go unnoticed.',
  };
}
