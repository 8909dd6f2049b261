import { baseIdOf } from '../../../bridge/common/agents/definition';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../../bridge/common/base/events';
import { oneAtATime, Timer } from '../../../bridge/common/base/time';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { identityOf } from '../../../bridge/common/store/folders';
import { isThisMachine, thisMachine } from '../../../bridge/common/store/machine';
import { isOver } from '../../../bridge/common/store/whereabouts';
import { writeRecording, type Recording } from '../../../bridge/common/turns/recording';
import { newStepId, Steps, USER } from '../../../bridge/common/turns/steps';
import type { Turn } from '../../../bridge/common/turns/store';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { TurnFollower, type Span } from './follower';
import type { Limits } from './housekeeping';
import { KeptTurns } from './kept-turns';
import { recordedReply } from './recorded-reply';
import { Recorder } from './recorder';

/** The store is trimmed this long after a turn, and no more often. */
const TRIM_DELAY_MS = 90_000;
/** A closed terminal's agent ends a moment after the window has lost it. */
const EXIT_DELAY_MS = 1500;
/** The window can see a dialog close this much later than the agent has acted on it. */
const DIALOG_LAG_MS = 2000;

export interface TurnSettings extends Limits {
  readonly isOn: boolean;
  readonly secrets: Recording['secrets'];
}

export interface TurnsOptions {
  readonly sessions: Pick<Sessions, 'follow' | 'all' | 'get' | 'onResume' | 'onRestore'>;
  readonly dataFolder: string;
  /** Tells this workspace from the others. */
  readonly workspace: string;
  readonly settings: () => TurnSettings;
  readonly log: Log;
}

export interface Reply {
  readonly session: Session;
  readonly prompts: readonly string[];
  readonly text: string;
}

/** Follows the turns of this window's sessions, and keeps them. */
export class Turns implements Disposable {
  private readonly replied = new Emitter<Reply>();
  /** It fires also while no turns are kept. */
  readonly onReply = this.replied.event;
  readonly kept: KeptTurns;
  private readonly followers = new Map<string, TurnFollower>();
  /** For each session, the work on its turns. It goes on after the session has left. */
  private readonly queues = new Map<string, ReturnType<typeof oneAtATime>>();
  private readonly owned = new Disposables();
  private readonly trimTimer = this.owned.add(new Timer());
  private readonly exitTimer = this.owned.add(new Timer());

  constructor(private readonly options: TurnsOptions) {
    this.kept = new KeptTurns(options.dataFolder, (turn) => this.isShown(turn));
    this.owned.add(options.sessions.follow((session) => this.follow(session)));
    this.owned.add(options.sessions.onRestore((session) => this.guarded(() => this.tellHooks(session))));
    this.owned.add(
      options.sessions.onResume(({ formerId, session }) =>
        this.enqueue(session.id, () => this.handOn(formerId, session.id)),
      ),
    );
  }

  isInTurn(sessionId: string): boolean {
    return this.followers.get(sessionId)?.running !== undefined;
  }

  /** Resolves once all that has been heard of the session is in the store. */
  async settled(sessionId: string): Promise<void> {
    await this.options.sessions.get(sessionId)?.catchUp();
    await this.queues.get(sessionId)?.(() => undefined);
  }

  /** The session's turns, oldest first. One that is running has the files that it has changed so far. */
  async soFar(session: Session): Promise<Turn[]> {
    await this.settled(session.id);
    const recorder = this.recorderFor(session);
    const withFiles = async (turn: Turn): Promise<Turn> =>
      turn.endedAt === undefined && recorder ? { ...turn, files: await recorder.filesSoFar(turn) } : turn;
    const queue = this.queues.get(session.id) ?? oneAtATime();
    return queue(() => Promise.all(this.kept.of(session.id).toReversed().map(withFiles)));
  }

  /** Takes in what earlier windows kept, and ends the turns of agents that have exited since. */
  async tidy(): Promise<void> {
    await this.kept.load();
    await this.endOrphans();
    this.trimSoon();
  }

  applySettings(): void {
    for (const session of this.options.sessions.all()) this.guarded(() => this.tellHooks(session));
    this.trimSoon();
  }

  dispose(): void {
    this.owned.dispose();
  }

  /** Of a session that has left, the workspace shows the turns that have changes, or may yet get some. */
  private isShown({ session, workspace, files, endedAt }: Turn): boolean {
    const isOfUse = files.length > 0 || endedAt === undefined;
    return this.followers.has(session) || (isOfUse && workspace === this.options.workspace);
  }

  private follow(session: Session): Disposable {
    const { monitor, id } = session;
    const follower = new TurnFollower(session.storage, {
      onRunning: (span) => {
        catchUp();
        this.record(session, (recorder) => recorder.run(span));
      },
      onEnd: ({ id: turn, ended }) => {
        catchUp();
        if (!this.options.settings().isOn) this.enqueue(id, () => this.abandon(id, turn));
        this.record(session, (recorder) => recorder.end(turn, ended?.at ?? Date.now()));
        this.trimSoon();
      },
      onReply: (span, reply) => void this.takeReply(session, span, reply),
    });
    this.followers.set(id, follower);
    this.enqueue(id, () => this.kept.load(id));
    let inherited = follower.last;
    const catchUp = (): void => {
      const span = inherited;
      if (!span || session.folder === '') return;
      inherited = undefined;
      this.record(session, (recorder) => recorder.catchUp(span, this.kept.of(id)));
    };
    let told: string | undefined;
    const tellHooks = (): void => {
      const facts = `${session.agent} ${session.folder}`;
      if (told !== facts && session.folder !== '') this.tellHooks(session);
      told = facts;
      catchUp();
    };
    let typed: string | undefined;
    let dialogSince: number | undefined;
    const followStatus = (): void => {
      const { state, evidence } = session.status;
      if (dialogSince !== undefined && monitor.sight.kind !== 'dialog') this.noteDialog(id, dialogSince);
      dialogSince = monitor.sight.kind === 'dialog' ? (dialogSince ?? Date.now()) : undefined;
      follower.hearStatus(state, evidence.hook !== undefined, typed);
      if (follower.running) typed = undefined;
    };
    this.guarded(tellHooks);
    return new Disposables(
      monitor.onHook((hook) =>
        this.guarded(() => follower.hearHook(hook, monitor.signals?.tellsOfQueuedPrompts)),
      ),
      monitor.onChange(() => this.guarded(followStatus)),
      monitor.onSight((sight) => (typed = sight.kind === 'draft' ? sight.text : typed)),
      // A box shows a long paste only as a stub.
      monitor.onSubmission((question) => {
        typed = question || typed;
        this.guarded(() => follower.nameTurn(question));
      }),
      session.onChange(() => this.guarded(tellHooks)),
      {
        dispose: () => {
          this.followers.delete(id);
          if (session.hasEnded) this.guarded(() => follower.stop());
          else this.exitTimer.start(EXIT_DELAY_MS, () => this.enqueue('', () => this.endOrphans()));
          this.enqueue(id, () => this.kept.release(id));
          this.enqueue(id, () => this.followers.has(id) || this.queues.delete(id));
        },
      },
    );
  }

  private recordingFor(folder: string, agent?: string): Recording | undefined {
    const { isOn, secrets, maxBytes } = this.options.settings();
    return isOn ? { agent, folder, secrets, maxBytes } : undefined;
  }

  private tellHooks({ storage, folder, definition }: Session): void {
    writeRecording(storage, this.recordingFor(folder, definition?.signals && baseIdOf(definition)));
  }

  private recorderFor({ id, agent, agentName, folder }: Session): Recorder | undefined {
    const recording = this.recordingFor(folder);
    if (!recording || folder === '') return undefined;
    const author = { session: id, agent, agentName, ...thisMachine(), workspace: this.options.workspace };
    return new Recorder(this.kept, author, recording);
  }

  private record(session: Session, work: (recorder: Recorder) => Promise<void>): void {
    const recorder = this.recorderFor(session);
    if (recorder) this.enqueue(session.id, () => work(recorder));
  }

  /** Keeping has been switched off during the turn. Its open steps would make all later changes unsure. */
  private abandon(session: string, turn: string): void {
    const steps = new Steps(this.kept.store);
    for (const step of steps.opened(session)) steps.discard(step);
    this.kept.remove(turn);
  }

  private async takeReply(session: Session, { id, prompts }: Span, given: string | undefined): Promise<void> {
    // The status takes the hook in after the follower has, and with it the transcript's path.
    await Promise.resolve();
    const [file, read] = [session.status.transcript, session.monitor.signals?.readTranscript];
    const text =
      given ??
      (file !== undefined && read
        ? await recordedReply(file, read, prompts.at(-1)).catch(() => undefined)
        : undefined);
    if (text === undefined) return;
    this.enqueue(session.id, () => {
      const turn = this.kept.store.read(id);
      if (turn) this.kept.save({ ...turn, reply: text });
    });
    this.replied.fire({ session, prompts, text });
  }

  /** A tool's first hook comes before its dialog, so what changed while that was open is not the tool's work. */
  private noteDialog(session: string, startedAt: number): void {
    const endedAt = Date.now() - DIALOG_LAG_MS;
    if (endedAt <= startedAt || !this.options.settings().isOn) return;
    const step = { id: newStepId(), owner: USER, startedAt, endedAt, changes: [], leftOut: [] };
    new Steps(this.kept.store).add({ ...step, doubt: { session } });
  }

  /** The agent remembers these turns, so it must hear of their undoing and get the comments on them. */
  private async handOn(formerId: string, session: string): Promise<void> {
    await this.settled(formerId);
    await this.kept.load(formerId);
    await this.endOrphans();
    await this.settled(formerId);
    for (const { id } of await this.kept.load(formerId)) {
      const turn = this.kept.store.read(id);
      if (turn?.endedAt !== undefined) this.kept.save({ ...turn, session });
    }
  }

  private async endOrphans(): Promise<void> {
    const table = openProcessTable();
    for (const {
      id,
      session,
      agent,
      agentName,
      host,
      machine,
      workspace,
      root,
      startedAt,
      endedAt,
    } of this.kept.all()) {
      if (
        endedAt !== undefined ||
        !isThisMachine({ host, machine }) ||
        workspace !== this.options.workspace ||
        !identityOf(session)
      )
        continue;
      const recording = this.recordingFor(root);
      const run = { id: session, host, machine };
      if (!recording || !(await isOver(table, this.options.dataFolder, run, startedAt))) continue;
      const recorder = new Recorder(
        this.kept,
        { session, agent, agentName, host, machine, workspace },
        recording,
      );
      this.enqueue(session, async () => {
        if (this.kept.store.read(id)?.endedAt === undefined) await recorder.end(id, Date.now());
      });
    }
  }

  private trimSoon(): void {
    this.trimTimer.startUnlessRunning(TRIM_DELAY_MS, () =>
      this.enqueue('', () => this.kept.trim(this.options.settings())),
    );
  }

  private enqueue(sessionId: string, work: () => unknown): void {
    const queue = this.queues.get(sessionId) ?? oneAtATime();
    this.queues.set(sessionId, queue);
    queue(work).catch((error: unknown) => this.logFault(error));
  }

  private guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.logFault(error);
    }
  }

  private logFault(error: unknown): void {
    this.options.log.error(`A turn could not be recorded. ${messageOf(error)}`);
  }
}
