import { version } from '../../../package.json';

export const PRODUCT_VERSION: string = version;

/** A leading "!" or "/" would make an agent run a command, so a message never starts with the user's text. */
export const OPENING_WORDS = 'From the editor';

/** The launcher sets this itself, so the bridge finds the folder whatever an agent does to HOME. */
export const DATA_FOLDER_VARIABLE = 'SOCRATIC_SHELL_DATA';

/** The states that an agent can report. */
export const REPORTED_STATES = ['working', 'waiting', 'idle', 'failed'] as const;
export type ReportedState = (typeof REPORTED_STATES)[number];

export const SESSION_STATES = [...REPORTED_STATES, 'quiet', 'unknown'] as const;
export type SessionState = (typeof SESSION_STATES)[number];

/** The states of an agent that is in the middle of something. */
export const isBusy = (state: SessionState | undefined): boolean =>
  state === 'working' || state === 'waiting';

const MEBIBYTE = 1024 * 1024;

export const MAX_SELECTION_BYTES = MEBIBYTE;
export const MAX_MESSAGE_BYTES = 8 * MEBIBYTE;
export const MAX_MESSAGE_DEPTH = 32;
/** Messages that one connection may have waiting, to be handled or to be read by the peer. */
export const MAX_BACKLOG = 2048;
export const MAX_CONNECTIONS = 256;
export const MAX_ATTACHMENTS = 128;
/** How long a window has to answer a one-off command. */
export const ANSWER_TIMEOUT_MS = 2000;
/** How long a connection may stay open without greeting. */
export const GREETING_TIMEOUT_MS = 3000;
export const MAX_HELD_ASKS = 32;
/** Hook events that the spool keeps while no window reads it. */
export const MAX_SPOOLED_EVENTS = 512;
/** A hook's payload is cut here. What status needs comes before a tool's output. */
export const MAX_PAYLOAD_BYTES = 64 * 1024;
/** The same for a payload that holds a prompt or a reply, which are shown whole. */
export const MAX_SPEECH_BYTES = MEBIBYTE;

/** What our entries and files are known by in an agent's settings. */
export const SERVER_NAME = 'socratic-shell';
export const OWN_FILE_MARK = 'Written by Socratic Shell, and removed by its Disconnect command.';
