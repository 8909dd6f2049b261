/** The terms in which an agent's folder says how to bring a conversation back. */
import type { UserPlace } from './connection';

export interface Conversation {
  readonly id: string;
  /** The file that the agent's hooks named for it. */
  readonly transcript?: string;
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
  readonly kept: { readonly flags: readonly string[]; readonly valued: readonly string[] };
  /** Whether the agent still has the conversation. It says "no" only when it is sure, and calls no model. */
  exists(conversation: Conversation, place: RunPlace): Promise<'yes' | 'no' | 'unknown'>;
  /** The conversation of a run that has no hooks, from the agent's own files. `pids` are the run's. */
  find?(pids: readonly number[], place: RunPlace): Promise<Conversation | undefined>;
}
