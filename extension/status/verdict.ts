import type { SessionState } from '../../bridge/common/protocol/messages';
import { isAfter, type Evidence } from './evidence';
import type { SessionMonitor } from './session-monitor';
import type { SessionStatus } from './session-status';
import { compareSignals, STILL_AFTER_MS, type Signal, type Source } from './signal';

export interface Verdict {
  readonly state: SessionState;
  /** The kind of signal that the state rests on. */
  readonly source?: Source;
  /** A hook or status file says that the agent is idle, and no turn is known to have been cut short. */
  readonly certainlyIdle: boolean;
  /** A hook says that the last turn ran to its end. */
  readonly endedNormally: boolean;
  readonly backgroundWork: boolean;
}

/** Turns what has been heard into one state. */
export function judge(evidence: Evidence): Verdict {
  const { hook, file, work, turnEnd } = evidence;
  const end = isAfter(turnEnd, work) ? turnEnd : undefined;
  const found = stateOf(evidence);
  // An agent at rest after an error looks idle to its title, its status file and its reminders.
  const state = found.state === 'idle' && end?.state === 'failed' ? 'failed' : found.state;
  const idle = state === 'idle' && found.source !== 'model';
  const endedNormally = idle && end?.ending === 'normal';
  // An interrupt can put the prompt back in the box, where the next paste would join it.
  const boxShouldBeEmpty = endedNormally || (work === undefined && end === undefined);
  return {
    state,
    source: found.source,
    certainlyIdle: idle && boxShouldBeEmpty && (hook?.state === 'idle' || file?.state === 'idle'),
    endedNormally,
    backgroundWork: state === 'idle' && end?.backgroundWork === true,
  };
}

function stateOf(evidence: Evidence): Pick<Verdict, 'state' | 'source'> {
  const { screen, hook, file, progress } = evidence;
  const claim = decidingClaim(evidence);
  if (claim?.state === undefined) {
    if (!screen || isCutOff(evidence)) return { state: 'unknown' };
    return { state: screen.screen === 'still' ? 'quiet' : 'working', source: 'screen' };
  }
  const { state, source } = claim;
  if (isCutOff(evidence) && isFromScreen(claim) && !hook && !file?.state) return { state: 'unknown' };
  if (state === 'working' && file?.state !== 'working' && isAfter(screen, claim)) {
    if (screen?.screen === 'still') return { state: 'quiet', source: 'screen' };
    if (screen?.screen === 'silent') return { state: 'unknown' };
  }
  // A progress sequence stays the same through a dialog, so only the spinner's return shows an approval.
  const resumed = progress?.state === 'working' && screen?.screen === 'animated' && isAfter(screen, claim);
  if (state === 'waiting' && source === 'hook' && resumed) return { state: 'working', source: 'progress' };
  return { state, source };
}

const isFromScreen = ({ source }: Signal): boolean => source === 'title' || source === 'progress';
const isCutOff = ({ screen }: Evidence): boolean => screen?.screen === 'lost' || screen?.screen === 'silent';

/** The latest report, unless a standing one overrules it. */
function decidingClaim(evidence: Evidence): Signal | undefined {
  const { hook, file, title, progress, screen } = evidence;
  const reports = [hook, file, title, progress].filter((report) => report?.state !== undefined) as Signal[];
  const sorted = reports.sort(compareSignals);
  const dialog = sorted.findLast(({ state }) => state === 'waiting');
  const latest = sorted.findLast((report) => !(dialog && report === progress && report.state === 'working'));

  // Hooks tell of moments. A status file, title or progress sequence goes on saying the same until it changes.
  const standing = sorted.filter(
    (report) => report !== hook && !(isFromScreen(report) && isCutOff(evidence)),
  );
  const standingDialog = standing.find(({ state }) => state === 'waiting');
  if (standingDialog && (standingDialog === file || latest?.state === 'working')) return standingDialog;
  if (latest?.state === 'waiting') return latest;

  const model = currentModelReport(evidence);
  const claim = isAfter(model, latest) ? model : latest;
  // With a message queued, the first turn's end is not the end of the work.
  const stopped = screen?.screen === 'still' && isAfter(screen, claim);
  const busy = standing.find((report) => report.state === 'working' && (report === file || !stopped));
  return busy && claim?.state === 'idle' && (claim === hook || claim === model) ? busy : claim;
}

/** Nothing takes a model's report back, so it lapses when the screen wakes for something new. */
function currentModelReport({ model, wakening }: Evidence): Signal | undefined {
  return model && wakening && wakening.at > model.at + STILL_AFTER_MS ? undefined : model;
}

/** A line that a summarising model wrote, and the time of the transcript that it read. */
export interface WrittenSummary {
  readonly text: string;
  readonly at: number;
}

/** The agent's own statement in this turn wins, then a summarising model's line, then the local one. */
export function summaryOf(
  { statement, prompt, activity }: Evidence,
  written?: WrittenSummary,
): string | undefined {
  if (isAfter(statement, prompt)) return statement?.summary;
  if (written && written.at >= (prompt?.at ?? 0)) return written.text;
  return (activity ?? statement)?.summary;
}

/** Whether more is to come from a session, with `heldCount` asks held for it, before it is done. */
export function isBusy({ state, verdict, isInTurn }: SessionStatus, heldCount: () => number): boolean {
  return state === 'working' || state === 'waiting' || verdict.backgroundWork || isInTurn || heldCount() > 0;
}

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
