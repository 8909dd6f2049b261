import type { ReportedState } from '../protocol/status';
import type { TranscriptReader } from './transcript';

/** What one hook event, title or status file says. Text is as the agent gave it, and untrusted. */
export interface AgentReport {
  /** Absent when the event says nothing of the state. */
  readonly state?: ReportedState;
  /** With `idle`, how the turn ended. Absent when the signal cannot tell, or no turn has run. */
  readonly ending?: 'normal' | 'interrupted';
  /** With `idle`: the agent has background tasks, and will go on by itself. */
  readonly backgroundWork?: boolean;
  /** The prompt that began a turn. */
  readonly prompt?: string;
  /** One line on the current tool call, dialog or error, such as "Running npm test". */
  readonly activity?: string;
  /** The turn's last reply. */
  readonly reply?: string;
  readonly folder?: string;
  readonly transcript?: string;
}

/** An agent's screen, row by row. */
export interface ScreenView {
  readonly lines: readonly string[];
  /** The same rows with faint text, such as a placeholder, blanked out. */
  readonly strongLines: readonly string[];
}

/** How an agent says what it is doing. The readers are pure, and never throw whatever they are given. */
export interface AgentSignals {
  /** The hook event that fires when a prompt is submitted, and whose output joins the turn. */
  readonly promptEvent: string;
  /** What the prompt hook prints to add `text` to the turn. */
  addToTurn(text: string): string;
  /** Undefined for an event that means nothing here. `payload` may be cut short, or not an object. */
  readHook(event: string, payload: unknown): AgentReport | undefined;
  readTitle?(title: string): ReportedState | undefined;
  /** Reads the state number of an OSC 9;4 sequence. Its `working` holds through a dialog, so it never clears one. */
  readProgress?(progress: number): ReportedState | undefined;
  /** Whether its input box holds text, or is in a mode that runs commands. Undefined if no box is shown. */
  showsDraft?(screen: ScreenView): boolean | undefined;
  /** Whether Enter would give what is in its box to a shell. */
  showsShellMode?(screen: ScreenView): boolean;
  /** A row that it redraws by itself while idle, so a change there is not the user's doing. */
  readonly restlessRow?: RegExp;
  /** Reads the file that its hooks name. Without it, a summarising model gets the hooks' lines and the screen. */
  readonly readTranscript?: TranscriptReader;
  readonly statusFile?: {
    /** `environment` is the agent's own, where it can be read. */
    path(pid: number, home: string, environment: NodeJS.ProcessEnv): string;
    read(content: unknown): AgentReport | undefined;
  };
}
