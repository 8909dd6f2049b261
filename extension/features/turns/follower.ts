import path from 'node:path';
import * as z from 'zod/mini';
import type { SessionState } from '../../../bridge/common/base/constants';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { runsOn } from '../../../bridge/common/turns/commands';
import { newStamp } from '../../asks/ask';
import type { HeardHook } from '../../status/session-monitor';

/** A prompt that came during a turn, and has no hook of its own when its turn begins, begins it within this time. */
const QUEUED_PROMPT_MS = 60_000;

const spanSchema = z.object({
  id: z.string(),
  startedAt: z.number(),
  /** The first began it, and the others joined it. */
  prompts: z.array(z.string()),
  key: z.optional(z.string()),
  /** False where only the status shows it. */
  isHooked: z.boolean(),
  /** From when on the agent may have changed files outside its recorded calls. */
  looseFrom: z.optional(z.number()),
  ended: z.optional(z.object({ at: z.number(), by: z.enum(['hook', 'interrupt', 'status']) })),
});
/** One turn as it is followed. */
export type Span = z.infer<typeof spanSchema>;
const stateFormat = new StoredFormat(
  1,
  z.object({ latest: z.optional(spanSchema), previous: z.optional(spanSchema) }),
);

export interface SpanListener {
  /** It has begun or goes on again, or more is known of it. */
  onRunning(span: Span): void;
  onEnd(span: Span): void;
  /** The agent has ended the turn in its own time. Some agents' hooks lack the text. */
  onReply(span: Span, reply: string | undefined): void;
}

/** Finds where one session's turns begin and end, by its hooks or else its status. It outlives a reload. */
export class TurnFollower {
  private readonly file: string;
  private latest?: Span;
  private previous?: Span;

  constructor(
    storage: string,
    private readonly listener: SpanListener,
  ) {
    this.file = path.join(storage, 'turn.json');
    ({ latest: this.latest, previous: this.previous } = stateFormat.read(this.file) ?? {});
  }

  get running(): Span | undefined {
    return this.latest?.ended ? undefined : this.latest;
  }

  hearHook(hook: HeardHook): void {
    const { state, ending, prompt, call, at } = hook;
    if (prompt !== undefined) this.hearPrompt(prompt, hook);
    else if (state === 'failed' || ending !== undefined) this.hearEnd(hook);
    else if (state === 'working' || state === 'waiting') this.goOn(hook);
    const isLoose =
      call?.kind === 'opaque' || (call?.kind === 'shell' && (call.inBackground || runsOn(call.command)));
    const { running } = this;
    if (isLoose && running && running.looseFrom === undefined) this.run({ ...running, looseFrom: at });
  }

  /** `prompt` is what the agent's box last held. Hooks alone begin the turns of an agent that has them. */
  hearStatus(state: SessionState, hasHooks: boolean, prompt: string | undefined): void {
    const { running } = this;
    const at = Date.now();
    if (!running && !hasHooks && state === 'working') {
      const prompts = prompt === undefined ? [] : [prompt];
      this.begin({ startedAt: at, prompts, isHooked: false, looseFrom: at });
    } else if (state === 'idle' || state === 'failed' || (state === 'quiet' && !running?.isHooked))
      this.end(at, 'status');
  }

  /** The agent has exited. */
  stop(): void {
    this.end(Date.now(), 'interrupt');
  }

  private hearPrompt(prompt: string, { at, turnKey: key }: HeardHook): void {
    const { running } = this;
    const fresh = { startedAt: at, prompts: [prompt], key, isHooked: true };
    // The screen can show a first turn before its hook is heard.
    if (running && !running.isHooked) this.run({ id: running.id, ...fresh });
    else if (running && key !== undefined && key === running.key)
      this.run({ ...running, prompts: [...running.prompts, prompt] });
    else {
      this.end(at, 'interrupt');
      this.begin(fresh);
    }
  }

  private hearEnd(hook: HeardHook): void {
    const { at, turnKey, ending, state, reply } = hook;
    const { previous, latest } = this;
    const isNormal = state === 'idle' && ending === 'normal';
    // Claude Code tells of a queued prompt at once, and of the end of the turn before it afterwards.
    if (turnKey !== undefined && turnKey === previous?.key && turnKey !== latest?.key) {
      if (isNormal) this.listener.onReply(previous, reply);
      return;
    }
    if (isNormal) this.goOn(hook);
    const ended = this.end(at, isNormal ? 'hook' : 'interrupt');
    if (ended && isNormal) this.listener.onReply(ended, reply);
  }

  /** A hook shows the agent at work, with no new prompt. */
  private goOn({ at, turnKey: key }: HeardHook): void {
    const { latest } = this;
    if (latest && !latest.ended) {
      if (!latest.isHooked) this.run({ ...latest, isHooked: true });
    } else if (latest?.ended?.by === 'status' && (key ?? latest.key) === latest.key)
      this.run({ ...latest, isHooked: true, ended: undefined });
    else {
      const isQueued = at - (latest?.ended?.at ?? 0) < QUEUED_PROMPT_MS;
      this.begin({
        startedAt: at,
        prompts: isQueued && latest ? latest.prompts.slice(1, 2) : [],
        key,
        isHooked: true,
      });
    }
  }

  private begin(span: Omit<Span, 'id'>): void {
    this.previous = this.latest;
    this.run({ id: newStamp(), ...span });
  }

  private run(span: Span): void {
    this.latest = span;
    this.listener.onRunning(span);
    this.save();
  }

  private end(at: number, by: NonNullable<Span['ended']>['by']): Span | undefined {
    const { running } = this;
    if (!running) return undefined;
    this.latest = { ...running, ended: { at, by } };
    this.listener.onEnd(this.latest);
    this.save();
    return this.latest;
  }

  private save(): void {
    stateFormat.write(this.file, { latest: this.latest, previous: this.previous });
  }
}
