import * as z from 'zod/mini';
import { REPORTED_STATES } from '../../bridge/common/protocol/status';

export const SOURCES = ['hook', 'file', 'title', 'progress', 'model', 'screen'] as const;
export type Source = (typeof SOURCES)[number];

/**
 * - `changing`: the text began to change after being still.
 * - `animated`: it has changed at every look for a while, as under a spinner.
 * - `still`: it has not changed, and nothing has been reported, for STILL_AFTER_MS from `at`.
 * - `lost`: it cannot be watched any more.
 * - `silent`: it cannot be watched, and the agent has neither reported nor printed since `at`.
 */
export const SCREEN_STATES = ['changing', 'animated', 'still', 'lost', 'silent'] as const;
export type ScreenState = (typeof SCREEN_STATES)[number];

/** Longer than the longest pause in a working agent's output, which is 1.5 s. */
export const STILL_AFTER_MS = 3000;

export const signalSchema = z.object({
  source: z.enum(SOURCES),
  /** When it happened, in milliseconds. That can be well before it arrives. */
  at: z.number(),
  /** From a title, file or progress sequence, no state takes back what that source said before. */
  state: z.optional(z.enum(REPORTED_STATES)),
  screen: z.optional(z.enum(SCREEN_STATES)),
  ending: z.optional(z.enum(['normal', 'interrupted'])),
  backgroundWork: z.optional(z.boolean()),
  prompt: z.optional(z.string()),
  summary: z.optional(z.string()),
});
export type Signal = z.infer<typeof signalSchema>;

/** Orders by time, and by content where times are equal, so that the order of arrival never matters. */
export function compareSignals(first: Signal, second: Signal): number {
  if (first.at !== second.at) return first.at - second.at;
  const [one, other] = [contentOf(first), contentOf(second)];
  return one === other ? 0 : one < other ? -1 : 1;
}

/** At the same instant, the state that keeps Enter away counts as the later one. */
const CAUTION = ['idle', 'failed', 'working', 'waiting'];

function contentOf({ source, state, screen, ending, backgroundWork, prompt, summary }: Signal): string {
  return JSON.stringify([
    CAUTION.indexOf(state ?? '') + 1,
    source,
    screen,
    ending,
    backgroundWork,
    prompt,
    summary,
  ]);
}
