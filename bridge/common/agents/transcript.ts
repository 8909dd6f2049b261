import { isRecord, parseJson, textAt } from '../base/values';
import type { ToolPhrases } from './readers';

/** One step of a conversation. Its text is untrusted, and uncut so that any secret in it can be recognised. */
export interface TranscriptMessage {
  readonly role: 'user' | 'assistant' | 'tool';
  readonly text: string;
}

/**
 * Reads the end of an agent's transcript file, oldest message first: prompts, replies and tool calls, with no
 * tool output, reasoning or context that the agent added. It is pure, and never throws whatever it is given.
 */
export type TranscriptReader = (tail: string) => TranscriptMessage[];

/** The records of a JSON Lines file. A line that is cut off, or is still being written, is left out. */
export function recordsIn(tail: string): unknown[] {
  return tail.split('\n').map(parseJson).filter(isRecord);
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The texts of a content that is one string, or a list of parts of which some have a `text`. */
export function textsOf(content: unknown): string[] {
  return typeof content === 'string'
    ? [content]
    : itemsOf(content).flatMap((part) => textAt(part, 'text') ?? []);
}

export function said(role: 'user' | 'assistant', texts: readonly string[]): TranscriptMessage[] {
  const text = texts.join('\n').trim();
  return text === '' ? [] : [{ role, text }];
}

/** A call as its verb and subject, such as "Running npm test". The rest of its input is left out. */
export function called(phrases: ToolPhrases, tool: string | undefined, input: unknown): TranscriptMessage[] {
  if (tool === undefined) return [];
  const [verb, field] = (Object.hasOwn(phrases, tool) ? phrases[tool] : undefined) ?? [];
  const subject = field && textAt(input, field);
  return [{ role: 'tool', text: verb && subject ? `${verb} ${subject}` : `Using ${tool}` }];
}
