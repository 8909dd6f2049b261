import type { AgentSignals } from '../../../bridge/common/agents/definition';
import type { ScreenView } from '../../../bridge/common/agents/screen';
import { isBusy } from '../../../bridge/common/base/constants';
import { redactFragments } from '../../../bridge/common/base/secrets';
import { isAfter } from '../../status/evidence';
import { textOnScreen } from '../../status/screen-text';
import type { SessionStatus } from '../../status/session-status';
import { readTranscriptTail } from '../../status/transcript-tail';
import type { Conversation } from './loop';
import { MESSAGE_LIMIT, type Message } from './prompt';

/** How much of a prompt's start is looked for in the transcript, where agents wrap and reformat it. */
const PROMPT_LETTERS_COMPARED = 80;

/** The parts of a session's monitor that tell of its conversation. */
export interface Sources {
  readonly status: SessionStatus;
  readonly signals: AgentSignals | undefined;
  readonly screen?: { view(): ScreenView };
}

const lettersOf = (text: string): string => text.normalize().replace(/\P{L}/gu, '');

/** Pieces one session's conversation together from its transcript, its hooks and its screen. */
export class ConversationReader {
  /** What the hooks said, for an agent whose transcript cannot be read. */
  private readonly heard: Message[];
  private heardUntil: number;

  constructor(private readonly sources: Sources) {
    const { prompts, evidence } = sources.status;
    this.heard = prompts.map((text) => ({ role: 'user', text }));
    this.heardUntil = evidence.prompt?.sequence ?? 0;
    this.listen();
  }

  /** Call it at each change of the status, which keeps only the latest hook. */
  listen(): void {
    const { prompt, activity } = this.sources.status.evidence;
    if (prompt?.prompt !== undefined && prompt.sequence > this.heardUntil) {
      this.heard.push({ role: 'user', text: prompt.prompt });
      this.heardUntil = prompt.sequence;
    }
    if (activity?.summary !== undefined && activity.sequence > this.heardUntil) {
      const isCall = activity.state !== 'idle' && activity.state !== 'failed';
      // A call that opens a dialog is reported twice.
      if (activity.summary !== this.heard.at(-1)?.text)
        this.heard.push({ role: isCall ? 'tool' : 'assistant', text: activity.summary });
      this.heardUntil = activity.sequence;
    }
    this.heard.splice(0, this.heard.length - MESSAGE_LIMIT);
  }

  async read(): Promise<Conversation> {
    const { status, signals } = this.sources;
    const { prompt, statement, hook } = status.evidence;
    const promptAt = prompt?.at ?? 0;
    // The agent's own statement would hide the model's line, so none is paid for.
    if (isAfter(statement, prompt)) return { messages: [], promptAt };

    const { transcript } = status;
    const reader = signals?.readTranscript;
    const written =
      reader && transcript !== undefined ? await readTranscriptTail(transcript, reader, MESSAGE_LIMIT) : [];
    if (written.length > 0)
      return {
        messages: isBusy(status.state)
          ? [...written, ...this.unwrittenPrompt(written), ...this.screen()]
          : written,
        promptAt,
      };

    const hasNotBegun = hook !== undefined && this.heard.length === 0 && !isBusy(status.state);
    const heard = this.heard.map(({ role, text }) => ({ role, text: redactFragments(text) }));
    return { messages: hasNotBegun ? [] : [...heard, ...this.screen()], promptAt };
  }

  /** The prompt hook runs before the agent writes the prompt down. */
  private unwrittenPrompt(written: readonly Message[]): Message[] {
    const text = this.sources.status.prompts.at(-1);
    if (text === undefined) return [];
    const last = written.findLast(({ role }) => role === 'user')?.text ?? '';
    const isWritten = lettersOf(last).includes(lettersOf(text).slice(0, PROMPT_LETTERS_COMPARED));
    return isWritten ? [] : [{ role: 'user', text: redactFragments(text) }];
  }

  /** No agent writes a reply down until it is complete, so the one in progress is only here. */
  private screen(): Message[] {
    const text = this.sources.screen && textOnScreen(this.sources.screen.view());
    return text ? [{ role: 'screen', text }] : [];
  }
}
