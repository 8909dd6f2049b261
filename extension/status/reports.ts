import type { AgentReport } from '../../bridge/common/agents/signals';
import { oneLine, withBothEnds } from '../../bridge/common/base/plain-text';
import { OPENING_WORDS } from '../asks/compose';
import { redactSecrets } from '../asks/secrets';
import type { Signal, Source } from './signal';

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
  const summary = line === undefined ? '' : oneLine(redactSecrets(line), SUMMARY_LENGTH);
  return {
    source,
    at,
    state,
    ending,
    backgroundWork,
    prompt: prompt && shortened(prompt),
    summary: summary === '' ? undefined : summary,
  };
}
