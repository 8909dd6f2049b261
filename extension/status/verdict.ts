import type { CutShort } from '../../bridge/common/agents/screen';
import type { Trouble } from '../../bridge/common/agents/trouble';
import { isBusy, type SessionState } from '../../bridge/common/base/constants';
import { isAfter, type Evidence } from './evidence';
import { STILL_AFTER_MS } from './screen-motion';
import type { Signal, Source } from './signal';

export interface Verdict {
  readonly state: SessionState;
  /** The kind of signal that the state rests on. */
  readonly source?: Source;
  /** It is at rest, and its last turn did not run to its end. */
  readonly cutShort?: CutShort;
  /** The API's refusal that it retries, asks about or has failed at. */
  readonly trouble?: Trouble;
  readonly backgroundWork: boolean;
  /** Some of that work began after the user's last prompt. A server from an earlier turn is not waited for. */
  readonly awaitsTasks: boolean;
}
type Found = Pick<Verdict, 'state' | 'source'>;

/** Turns what has been heard into one state. */
export function judge(evidence: Evidence): Verdict {
  const { work, turnEnd, prompt, loss } = evidence;
  const area = isAfter(evidence.area, loss) ? evidence.area : undefined;
  const found = area?.state === undefined ? withoutArea(evidence) : byArea(area, evidence);
  const end = isAfter(turnEnd, work) ? turnEnd : undefined;
  // Most agents have no hook for an interrupt or a denial, so a turn that just stops was cut short.
  const ending = cutShortBy(area) ?? (end ? cutShortBy(end) : work && 'interrupted');
  // An agent at rest after an error looks idle to its title, its status file and its reminders.
  const state = found.state === 'idle' && ending === 'failed' ? 'failed' : found.state;
  const backgroundWork = state === 'idle' && end?.backgroundWork === true;
  return {
    state,
    source: found.source,
    cutShort: isBusy(state) ? undefined : ending,
    trouble: troubleIn(state, evidence.refusal?.trouble, area?.trouble),
    backgroundWork,
    awaitsTasks: backgroundWork && end.tasks?.every((id) => prompt?.tasks?.includes(id)) !== true,
  };
}

function troubleIn(state: SessionState, reported?: Trouble, shown?: Trouble): Trouble | undefined {
  switch (state) {
    case 'working':
      return joined(...[reported, shown].filter((trouble) => trouble?.isRetrying));
    case 'waiting':
      return shown?.isRetrying ? undefined : shown;
    case 'failed': {
      // The last word on a retry tells less than the error that ended the turn.
      const trouble = reported?.isRetrying ? joined(shown, reported) : joined(reported, shown);
      return trouble && { ...trouble, isRetrying: false };
    }
    default:
      return undefined;
  }
}

/** Two accounts of one trouble, the better first. A narrow screen can cut off the words that name a limit. */
function joined(...accounts: (Trouble | undefined)[]): Trouble | undefined {
  const known = accounts.filter((account) => account !== undefined);
  const message = known.find((account) => account.message !== undefined)?.message;
  const trouble = known.find(({ kind }) => kind === 'rateLimit') ?? known[0];
  return trouble && { ...trouble, ...(message !== undefined && { message }) };
}

function cutShortBy(signal: Signal | undefined): CutShort | undefined {
  if (signal?.state === 'failed') return 'failed';
  return signal?.ending === 'interrupted' ? 'interrupted' : undefined;
}

const foundIn = ({ state, source }: Signal): Found => ({ state: state ?? 'unknown', source });

/** The screen lags, so a hook outranks it until it has been read again. A title plays no part. */
function byArea(area: Signal, { hook, file }: Evidence): Found {
  if (area.state === 'waiting') return foundIn(area);
  const reports = [file, isAfter(hook, area) ? hook : undefined];
  const dialog = reports.find((report) => report?.state === 'waiting');
  return foundIn(dialog ?? [area, ...reports].find((each) => isBusy(each?.state)) ?? area);
}

function withoutArea(evidence: Evidence): Found {
  const { screen, hook, file, progress, area } = evidence;
  const claim = decidingClaim(evidence);
  if (claim?.state === undefined) {
    if (!screen || isCutOff(evidence)) return { state: 'unknown' };
    // Over a known agent's box, what moves now and then is the user in a picker.
    const isAtWork = area ? screen.screen === 'animated' : screen.screen !== 'still';
    return { state: isAtWork ? 'working' : 'quiet', source: 'screen' };
  }
  const { state, source } = claim;
  if (state === 'idle' && claim.unsure && file?.state !== 'idle') return { state: 'unknown' };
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
  const { hook, file, title, progress, screen, area, loss } = evidence;
  // Losing the screen does not close the dialog that was on it.
  const lastShown = area?.state === 'waiting' ? area : undefined;
  const reports = [hook, file, title, progress, lastShown].filter((report) => report?.state !== undefined);
  const sorted = (reports as Signal[]).sort((first, second) => first.sequence - second.sequence);
  const dialog = sorted.findLast(({ state }) => state === 'waiting');
  const latest = sorted.findLast((report) => !(dialog && report === progress && report.state === 'working'));

  // Hooks tell of moments. A status file, title or progress sequence goes on saying the same until it changes.
  const standing = sorted.filter(
    (report) => report === file || (isFromScreen(report) && isAfter(report, loss)),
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
  const hasLapsed =
    model && wakening && isAfter(wakening, model) && Math.abs(wakening.at - model.at) > STILL_AFTER_MS;
  return hasLapsed ? undefined : model;
}

/** A line that a summarising model wrote, and the time of the transcript that it read. */
export interface WrittenSummary {
  readonly text: string;
  readonly at: number;
}

/** The agent's own statement in this turn wins, then a summarising model's line, then the local one. */
export function summaryOf(
  { statement, prompt, activity, refusal }: Evidence,
  written?: WrittenSummary,
): string | undefined {
  if (isAfter(statement, prompt)) return statement?.summary;
  if (written && written.at >= (prompt?.at ?? 0)) return written.text;
  const isPastError = activity?.trouble !== undefined && !refusal?.trouble;
  return ((isPastError ? prompt : activity) ?? statement)?.summary;
}
