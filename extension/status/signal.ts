import * as z from 'zod/mini';
import type { AgentReport } from '../../bridge/common/agents/definition';
import { OPENING_WORDS, REPORTED_STATES } from '../../bridge/common/base/constants';
import { redactSecrets } from '../../bridge/common/base/secrets';
import { oneLine, withBothEnds } from '../../bridge/common/base/text';
import { SCREEN_STATES } from './screen-motion';

export const SOURCES = ['hook', 'file', 'title', 'progress', 'model', 'screen'] as const;
export type Source = (typeof SOURCES)[number];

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
  const caution = CAUTION.indexOf(state ?? '') + 1;
  return JSON.stringify([caution, source, screen, ending, backgroundWork, prompt, summary]);
}

export const SUMMARY_LENGTH = 120;
const PROMPT_LENGTH = 4000;

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^<\/?\w[^>]*>$/.test(line.trim()));
}

/** One of our own messages ends with its question, after any code. Otherwise the first line says most. */
function headlineOf(text = ''): string | undefined {
  const [first] = linesOf(text);
  const afterCode = text.slice(text.lastIndexOf('```') + 1);
  const line = (first?.includes(OPENING_WORDS) ? linesOf(afterCode).at(-1) : undefined) ?? first;
  return line?.replace(/^[#>*\s-]+|\*\*|`/g, '');
}

const shortened = (prompt: string): string =>
  prompt.length <= PROMPT_LENGTH ? prompt : withBothEnds(redactSecrets(prompt), PROMPT_LENGTH);

export function signalOf(source: Source, at: number, report: AgentReport): Signal {
  const { state, ending, backgroundWork, prompt, activity, reply } = report;
  const line = activity ?? headlineOf(reply) ?? headlineOf(prompt);
  // Other agents can read a summary, in status://agents.
  const summary = oneLine(redactSecrets(line ?? ''), SUMMARY_LENGTH) || undefined;
  return { source, at, state, ending, backgroundWork, prompt: prompt && shortened(prompt), summary };
}
