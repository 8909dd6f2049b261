import path from 'node:path';
import * as z from 'zod/mini';
import type { SessionState } from '../../../bridge/common/base/constants';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { runsOn } from '../../../bridge/common/turns/commands';
import { newStamp } from '../../asks/ask';
import type { HeardHook } from '../../status/session-monitor';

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
  /** An end that only the status has shown is not sure, and a hook can take it back. */
  ended: z.optional(z.object({ at: z.number(), isSure: z.boolean() })),
});
/** One turn as it is followed. */
export type Span = z.infer<typeof spanSchema>;

const queuedSchema = z.object({ prompt: z.string(), key: z.string() });
const stateFormat = new StoredFormat(
  1,
  z.object({ latest: z.optional(spanSchema), queued: z.array(queuedSchema) }),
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
  /** Prompts that the agent has told of, and has not been seen to take up. */
  private queued: z.infer<typeof queuedSchema>[];

  constructor(
    storage: string,
    private readonly listener: SpanListener,
  ) {
    this.file = path.join(storage, 'turn.json');
    ({ latest: this.latest, queued: this.queued } = stateFormat.read(this.file) ?? { queued: [] });
  }

  get last(): Span | undefined {
    return this.latest;
  }

  get running(): Span | undefined {
    return this.latest?.ended ? undefined : this.latest;
  }

  hearHook(hook: HeardHook, tellsOfQueuedPrompts = false): void {
    const { state, ending, prompt, call, at } = hook;
    if (prompt !== undefined) this.hearPrompt(prompt, hook, tellsOfQueuedPrompts);
    else if (state === 'failed' || ending !== undefined) this.hearEnd(hook);
    else if (state === 'working' || state === 'waiting') this.hearTool(hook);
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
      this.end(at, false);
  }

  /** Gives a turn that only the status has shown its prompt. */
  nameTurn(prompt: string): void {
    const { running } = this;
    if (running && !running.isHooked && prompt !== '') this.run({ ...running, prompts: [prompt] });
  }

  /** The agent has exited. */
  stop(): void {
    this.end(Date.now(), true);
  }

  private hearPrompt(prompt: string, { at, turnKey: key }: HeardHook, mayBeQueued: boolean): void {
    const { running } = this;
    const fresh = { startedAt: at, prompts: [prompt], key, isHooked: true };
    // The screen can show a first turn before its hook is heard.
    if (running && !running.isHooked) this.run({ id: running.id, ...fresh });
    else if (running && mayBeQueued && key !== undefined) {
      this.queued.push({ prompt, key });
      this.save();
    } else if (running && key === running.key && (mayBeQueued || key !== undefined))
      this.run({ ...running, prompts: [...running.prompts, prompt] });
    else {
      // An interrupt puts what was queued back in the box.
      this.queued = [];
      this.begin(fresh);
    }
  }

  /** What was queued under the turn's own key goes to the model with the tool's result. */
  private hearTool(hook: HeardHook): void {
    const running = this.goOn(hook);
    const joining = this.takeQueued(running.key);
    if (joining.length > 0) this.run({ ...running, prompts: [...running.prompts, ...joining] });
  }

  private hearEnd(hook: HeardHook): void {
    const isNormal = hook.state === 'idle' && hook.ending === 'normal';
    if (isNormal) this.goOn(hook);
    const ended = this.end(hook.at, !hook.trouble?.isRetrying);
    if (ended && isNormal) this.listener.onReply(ended, hook.reply);
  }

  /** A hook shows the agent at work, with no new prompt. Gives the turn that it is in. */
  private goOn({ at, turnKey: key }: HeardHook): Span {
    const { latest } = this;
    const isSame = latest && (key ?? latest.key) === (latest.key ?? key);
    if (isSame && !latest.ended && latest.isHooked) return latest;
    if (isSame && !latest.ended?.isSure)
      return this.run({ ...latest, key: key ?? latest.key, isHooked: true, ended: undefined });
    const prompts = [...this.takeQueued(latest?.key), ...this.takeQueued(key)];
    return this.begin({ startedAt: at, prompts, key, isHooked: true });
  }

  private takeQueued(key: string | undefined): string[] {
    const taken = this.queued.filter((each) => each.key === key);
    this.queued = this.queued.filter((each) => each.key !== key);
    return taken.map(({ prompt }) => prompt);
  }

  private begin(span: Omit<Span, 'id'>): Span {
    this.end(span.startedAt, true);
    return this.run({ id: newStamp(), ...span });
  }

  private run(span: Span): Span {
    this.latest = span;
    this.listener.onRunning(span);
    this.save();
    return span;
  }

  private end(at: number, isSure: boolean): Span | undefined {
    const { running } = this;
    if (!running) return undefined;
    this.latest = { ...running, ended: { at, isSure } };
    this.listener.onEnd(this.latest);
    this.save();
    return this.latest;
  }

  private save(): void {
    stateFormat.write(this.file, { latest: this.latest, queued: this.queued });
  }
}
