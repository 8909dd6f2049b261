import type { AgentProcess } from '../../bridge/common/agents/agent-process';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import type { Disposable, Event } from '../../bridge/common/base/events';
import type { ProcessInfo } from '../../bridge/common/platform/processes';

/** What a channel needs to know of its session. */
export interface ChannelOwner {
  readonly id: string;
  readonly storage: string;
  readonly definition?: AgentDefinition;
  readonly process: AgentProcess;
  readonly family: readonly ProcessInfo[];
  /** Whether this window still serves the session, checked now. */
  isOwned(): boolean;
  toString(): string;
}

export type Receipt =
  /** The agent has it as a prompt. */
  | { readonly kind: 'taken' }
  /** The agent does not have it and never will, so it may go another way. `reason` is for the log. */
  | { readonly kind: 'notTaken'; readonly reason: string }
  /** The agent may have it, or get it yet, so it must not be sent again. */
  | { readonly kind: 'silent' };

/** The agent's own way in for a prompt, which needs no keystroke. */
export interface Channel extends Disposable {
  /** Whether the agent's end is there and would take a prompt. It reads no disk. */
  readonly isReady: boolean;
  readonly onChange: Event<void>;
  /** Call it only while the agent is at rest. It never rejects, and settles within seconds. */
  send(text: string): Promise<Receipt>;
  /** Listens again, if the session's folder was replaced or could not be written. */
  restore(): void;
}
