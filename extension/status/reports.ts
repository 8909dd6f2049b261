import type { AgentReport } from '../../bridge/agents/signals';
import { oneLine } from '../../bridge/protocol/plain-text';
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

/** The question of one of our own messages is its last line. Of any other text, the first line says most. */
function headlineOf(text: string | undefined): string | undefined {
  const lines = linesOf(text ?? '');
  const line = lines[0]?.includes(OPENING_WORDS) ? lines.at(-1) : lines[0];
  return line?.replace(/^[#>*\s-]+|\*\*|`/g, '');
}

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
    prompt: prompt?.slice(0, PROMPT_LENGTH),
    summary: summary === '' ? undefined : summary,
  };
}
