/** The terms in which an agent's folder says how to bring a conversation back. */
import { createReadStream, existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { writtenAt } from '../base/files';
import { openProcessTable } from '../platform/system';
import type { UserPlace } from './connection';
import type { TranscriptMessage } from './transcript';

export interface Conversation {
  readonly id: string;
  /** The file that the agent's hooks named for it. */
  readonly transcript?: string;
  /** Its last messages, oldest first, from the `writtenSince` of an agent that has no such file. */
  readonly latest?: readonly TranscriptMessage[];
}

/** A run of the agent, in the folder that it was started in and with its own account variables. */
export interface RunPlace extends UserPlace {
  readonly folder: string;
}

export interface Resumption {
  /** The last arguments of a launch that opens this conversation and submits nothing. */
  args(id: string): readonly string[];
  /** The same for a launch that opens the agent's own list of conversations. */
  readonly pickerArgs?: readonly string[];
  /** The arguments whose value, or next word, is the id of the conversation that a run was started on. */
  readonly idArguments: readonly string[];
  /** Options that a resumed run gets again. None may be able to hold a secret or a prompt. */
  readonly kept: {
    readonly flags: readonly string[];
    readonly valued: readonly string[];
    /** Those of the valued options that take all the words up to the next option. */
    readonly variadic?: readonly string[];
    /** The flags and values that lift its permission checks. They are kept only if all that fenced them in is. */
    readonly permissive?: readonly string[];
  };
  /** Flags that open its latest conversation, or its list. */
  readonly latestFlags?: readonly string[];
  /** Options that have done their job once a run has started, and that a resumed one does not miss. */
  readonly spentOptions?: readonly string[];
  /** It does not know `--name=value`, and needs each value as a word of its own. */
  readonly needsSeparateValues?: boolean;
  /** Whether the agent still has the conversation. It says "no" only when it is sure, and calls no model. */
  exists(conversation: Conversation, place: RunPlace): Promise<'yes' | 'no' | 'unknown'>;
  /** The conversation of a run that has no hooks, from the agent's own files. `pids` are the run's. */
  find?(pids: readonly number[], place: RunPlace): Promise<Conversation | undefined>;
  /** Where a conversation is written, if `find` does not say. The file may not be there yet. */
  transcriptOf?(id: string, place: RunPlace): string | undefined;
  /** Where `find` cannot tell: those written since this time, by any run, each with its transcript. */
  writtenSince?(since: number, place: RunPlace): Promise<Conversation[]>;
}

/** The files that these processes have open and that match, the one that was written last first. */
export function openFilesLike(pattern: RegExp, pids: readonly number[]): string[] {
  const table = openProcessTable();
  return pids
    .flatMap((pid) => table.openFiles?.(pid) ?? [])
    .filter((file) => pattern.test(file))
    .sort((first, second) => writtenAt(second) - writtenAt(first));
}

/** The start of a file, or nothing if it is missing. */
export function headOf(file: string, bytes: number): Promise<string> {
  return text(createReadStream(file, { end: bytes - 1 })).catch(() => '');
}

/** The answer of `exists` for an agent that keeps a conversation in one of these files. */
export function inAnyOf(files: readonly (string | undefined)[]): Promise<'yes' | 'no'> {
  return Promise.resolve(files.some((file) => file !== undefined && existsSync(file)) ? 'yes' : 'no');
}
