import * as z from 'zod/mini';
import { compareSignals, signalSchema, type Signal } from './signal';

const latest = z.optional(signalSchema);

/** The latest signal of each kind. It is all that the state is worked out from. */
export const evidenceSchema = z.object({
  hook: latest,
  file: latest,
  title: latest,
  progress: latest,
  model: latest,
  screen: latest,
  /** The last time that the screen began to change. */
  wakening: latest,
  /** The last hook that showed a turn under way. */
  work: latest,
  /** The last hook that said how a turn ended. */
  turnEnd: latest,
  prompt: latest,
  /** The last line from a hook: a prompt, a tool call or a reply. */
  activity: latest,
  /** The last line that the model wrote with report_status. */
  statement: latest,
});
export type Evidence = z.infer<typeof evidenceSchema>;

const KINDS: Record<keyof Evidence, (signal: Signal) => boolean> = {
  hook: ({ source, state }) => source === 'hook' && state !== undefined,
  file: ({ source }) => source === 'file',
  title: ({ source }) => source === 'title',
  progress: ({ source }) => source === 'progress',
  model: ({ source, state }) => source === 'model' && state !== undefined,
  screen: ({ screen }) => screen !== undefined,
  wakening: ({ screen }) => screen === 'changing',
  work: ({ source, state }) => source === 'hook' && (state === 'working' || state === 'waiting'),
  turnEnd: ({ source, state, ending }) => source === 'hook' && (state === 'failed' || ending !== undefined),
  prompt: ({ prompt }) => prompt !== undefined,
  activity: ({ source, summary }) => source === 'hook' && summary !== undefined,
  statement: ({ source, summary }) => source === 'model' && summary !== undefined,
};

/** The reducer. The same signals give the same evidence in any order, however often each one comes. */
export function withSignal(evidence: Evidence, signal: Signal): Evidence {
  const next = { ...evidence };
  for (const kind of Object.keys(KINDS) as (keyof Evidence)[]) {
    const known = evidence[kind];
    if (KINDS[kind](signal) && (!known || compareSignals(signal, known) > 0)) next[kind] = signal;
  }
  return next;
}

export function isAfter(signal: Signal | undefined, other: Signal | undefined): boolean {
  return signal !== undefined && (other === undefined || compareSignals(signal, other) > 0);
}
