import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { PROMPT_LIMIT_BYTES } from '../../../bridge/common/setup/launch';
import type { Attachments } from '../../../bridge/common/store/attachments';
import type { Ask } from '../../asks/ask';
import { compose, type Message } from '../../asks/compose';
import { recipientIn } from '../../asks/recipient';

/** A whole command line on Windows has 32,767 characters at most. */
const LIMIT_BYTES = process.platform === 'win32' ? 12_000 : PROMPT_LIMIT_BYTES;
/** Code past this size stays out of the argument, where `ps` shows it. */
const MAX_INLINE_BYTES = 8000;

export interface NewAgent {
  readonly agent: AgentDefinition;
  readonly program: string;
  readonly folder: string;
  readonly connected: boolean;
  /** Where an agent with no bridge will find the attachments. */
  readonly copies: Attachments;
}

/** cmd.exe reads the arguments of a batch file as commands, whatever their quotes. */
export function takesPrompt({ promptArgs }: AgentDefinition, program: string): boolean {
  return promptArgs !== undefined && !/\.(cmd|bat)$/i.test(program);
}

/** The ask as an opening prompt, or why it cannot be one. An agent submits its opening prompt by itself. */
export function openingPrompt(ask: Ask, to: NewAgent): Message | { readonly obstacle: string } {
  if (ask.origin === 'socket')
    return { obstacle: 'an ask from outside the editor is never submitted for you' };
  if (ask.question.trim() === '') return { obstacle: 'an ask with no question is not submitted for you' };
  if (!takesPrompt(to.agent, to.program)) return { obstacle: 'it takes no opening prompt' };
  // An argument passes no input box, which is what changes tabs. Mentions are expanded all the same.
  const paste = { keepsTabs: true, expandsMentions: to.agent.paste?.expandsMentions ?? true };
  const recipient = recipientIn(to.folder, { paste, connected: to.connected }, to.copies);
  const message = compose(ask, { ...recipient, maxPasteBytes: MAX_INLINE_BYTES }, ask.id);
  return Buffer.byteLength(message.text) > LIMIT_BYTES
    ? { obstacle: 'the question is too long for an opening prompt' }
    : message;
}
