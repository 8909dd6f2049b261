import type { SessionState } from '../../bridge/common/base/constants';
import { STILL_AFTER_MS } from './screen-motion';
import { isAfter, type Evidence } from './evidence';
import { compareSignals, type Signal, type Source } from './signal';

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
