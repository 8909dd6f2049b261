import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The conversation that each real agent is taken through, and that the fixtures hold. */
export const CONVERSATION = [
  { role: 'user', text: 'Make a file' },
  { role: 'tool', text: 'Running touch made' },
  { role: 'assistant', text: 'I made the file.\n\nIt is empty.' },
  { role: 'user', text: 'Is "this" right?\nAnd that?' },
  { role: 'assistant', text: 'Ça dépend: 日本語 🙂' },
] as const;

export const fixtureOf = (agent: string) => join(__dirname, `../../unit/summaries/fixtures/${agent}.jsonl`);

const LEFT_OUT = '[left out]';
const BULKY_KEYS = [
  'systemPrompt',
  'shape',
  'params',
  'tools',
  'toolsAdded',
  'rendered',
  'addedLines',
  'osVersion',
  'resultDisplay',
];

/** Keeps every record of a transcript, without the temporary folder's path and the vendor's own prompts. */
export function recordFixture(agent: string, transcript: string, root: string) {
  const trim = (key: string, value: unknown) => {
    if (BULKY_KEYS.includes(key)) return LEFT_OUT;
    if (typeof value !== 'string' || value.length <= 120) return value;
    return (/^<[\w -]+>/.exec(value)?.[0] ?? '') + LEFT_OUT;
  };
  const lines = readFileSync(transcript, 'utf8').replaceAll(root, '/stage').trimEnd().split('\n');
  writeFileSync(
    fixtureOf(agent),
    lines.map((line) => `${JSON.stringify(JSON.parse(line), trim)}\n`).join(''),
  );
}
