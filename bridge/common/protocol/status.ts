/** The states that an agent can report. */
export const REPORTED_STATES = ['working', 'waiting', 'idle', 'failed'] as const;
export type ReportedState = (typeof REPORTED_STATES)[number];

export const SESSION_STATES = [...REPORTED_STATES, 'quiet', 'unknown'] as const;
export type SessionState = (typeof SESSION_STATES)[number];
