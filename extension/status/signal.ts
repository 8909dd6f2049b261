import * as z from 'zod/mini';
import type { AgentReport } from '../../bridge/common/agents/definition';
import type { Trouble } from '../../bridge/common/agents/trouble';
import { REPORTED_STATES } from '../../bridge/common/base/constants';
import { redactSecrets } from '../../bridge/common/base/secrets';
import { headlineOf, oneLine, withBothEnds } from '../../bridge/common/base/text';
import { troubleSchema } from '../../bridge/common/protocol/messages';
import { SCREEN_STATES } from './screen-motion';

export const SOURCES = ['hook', 'file', 'title', 'progress', 'model', 'area', 'screen'] as const;
export type Source = (typeof SOURCES)[number];

export const signalSchema = z.object({
  source: z.enum(SOURCES),
  /** Its place in the order in which the session's signals were heard. */
  sequence: z.number(),
  /** When it happened, for showing. It orders nothing, since a clock can be set back. */
  at: z.number(),
  /** From a title, file, input area or progress sequence, no state takes back what that source said before. */
  state: z.optional(z.enum(REPORTED_STATES)),
  screen: z.optional(z.enum(SCREEN_STATES)),
  ending: z.optional(z.enum(['normal', 'interrupted'])),
  backgroundWork: z.optional(z.boolean()),
  /** The ids of the background tasks that were running then. */
  tasks: z.optional(z.array(z.string())),
  /** The hook's event was cut, or a later one was lost. Its `idle` needs a second witness. */
  unsure: z.optional(z.boolean()),
  prompt: z.optional(z.string()),
  summary: z.optional(z.string()),
  trouble: z.optional(troubleSchema),
  /** The screen shows that a retry has worked. */
  hasGoneOn: z.optional(z.boolean()),
});
export type Signal = z.infer<typeof signalSchema>;
export type NewSignal = Omit<Signal, 'sequence'>;

export const SUMMARY_LENGTH = 120;
const PROMPT_LENGTH = 4000;

const shortened = (prompt: string): string =>
  prompt.length <= PROMPT_LENGTH ? prompt : withBothEnds(redactSecrets(prompt), PROMPT_LENGTH);

/** An API can quote the key that it refuses. */
export const withoutSecrets = (trouble: Trouble | undefined): Trouble | undefined =>
  trouble?.message === undefined ? trouble : { ...trouble, message: redactSecrets(trouble.message) };

/** Other agents can read such a line, in status://agents. */
export const summaryLine = (line = ''): string | undefined =>
  oneLine(redactSecrets(line), SUMMARY_LENGTH) || undefined;

export function signalOf(source: Source, at: number, report: AgentReport): NewSignal {
  const { state, ending, backgroundTasks: tasks, prompt, activity, reply } = report;
  const summary = summaryLine(activity ?? headlineOf(reply) ?? headlineOf(prompt));
  const backgroundWork = tasks && tasks.length > 0;
  return {
    ...{ source, at, state, ending, backgroundWork, tasks, summary },
    prompt: prompt && shortened(prompt),
    trouble: withoutSecrets(report.trouble),
  };
}
