import * as z from 'zod/mini';
import { REPORTED_STATES, SESSION_STATES } from '../base/constants';
import { MAX_ANCESTORS } from '../platform/processes';
import { SESSION_ID } from '../store/folders';

/** Raised only for a change that an older peer would misread. New methods and fields do not raise it. */
export const PROTOCOL_VERSION = 1;

export interface Notification<Params> {
  readonly method: string;
  readonly params: z.ZodMiniType<Params>;
}

export interface Request<Params, Result> extends Notification<Params> {
  readonly result: z.ZodMiniType<Result>;
}

export type ParamsOf<T extends Notification<unknown>> = z.infer<T['params']>;
export type ResultOf<T extends Request<unknown, unknown>> = z.infer<T['result']>;

export function notification<Params>(method: string, params: z.ZodMiniType<Params>): Notification<Params> {
  return { method, params };
}

export function request<Params, Result>(
  method: string,
  params: z.ZodMiniType<Params>,
  result: z.ZodMiniType<Result>,
): Request<Params, Result> {
  return { method, params, result };
}

export const nothing = z.object({});
export const textUpTo = (length: number): z.ZodMiniString<string> => z.string().check(z.maxLength(length));
export const pid = z.int().check(z.positive(), z.lte(2 ** 32));
export const filePath = textUpTo(32768);

const identity = z.object({ pid, startTime: textUpTo(32) });
const greeting = { protocol: z.int(), secret: z.optional(textUpTo(128)) };
const welcome = z.object({ protocol: z.int(), version: z.string() });

/** The part of a greeting that every version of the protocol shares. */
export const anyGreeting = z.looseObject(greeting);

/** Bridge to window, first on a connection. */
export const hello = request(
  'hello',
  z.object({
    ...greeting,
    version: textUpTo(64),
    bridge: identity,
    shellPid: z.optional(pid),
    ancestors: z.array(pid).check(z.maxLength(MAX_ANCESTORS)),
    agent: z.optional(identity),
    agentName: z.optional(textUpTo(200)),
    cwd: z.optional(filePath),
  }),
  welcome,
);
export type Hello = ParamsOf<typeof hello>;

/** Bridge to window: the MCP client's name, when it becomes known after the hello. */
export const identify = notification('identify', z.object({ agentName: textUpTo(200) }));

/** Window to bridge. Of several claims, the one with the latest `since` holds. */
export const claim = notification(
  'claim',
  z.object({ sessionId: z.string().check(z.regex(SESSION_ID)), since: z.number() }),
);

/** Window to bridge: this window does not have the session, and why. */
export const release = notification('release', z.object({ reason: z.string() }));

/** Bridge to window: another window has made a later claim. */
export const revoke = notification('revoke', nothing);

/** Bridge to window: what the model says of itself with the report_status tool. */
export const reportStatus = request(
  'reportStatus',
  z.object({ state: z.enum(REPORTED_STATES), summary: z.optional(textUpTo(2000)) }),
  nothing,
);

/** Either way, last on a connection that is being closed for a fault. */
export const refused = notification('refused', z.object({ reason: z.string() }));

/** A one-off command to a window, first on a connection. */
export const open = request('open', z.object(greeting), welcome);

export const troubleSchema = z.object({
  kind: z.enum(['rateLimit', 'error']),
  isRetrying: z.boolean(),
  message: z.optional(z.string()),
});

export const sessionListing = z.object({
  id: z.string(),
  agent: z.string(),
  shellPid: pid,
  /** As the editor shows it. A window of release 0.1 gives none. */
  name: z.optional(z.string()),
  terminal: z.string(),
  cwd: z.string(),
  status: z.enum(SESSION_STATES),
  summary: z.optional(z.string()),
  /** What a waiting agent asks. */
  question: z.optional(z.string()),
  trouble: z.optional(troubleSchema),
});
export type SessionListing = z.infer<typeof sessionListing>;

/** With `isStarting`, sessions that the window had before a reload are still to come back. */
export const listSessions = request(
  'sessions',
  nothing,
  z.object({ sessions: z.array(sessionListing), isStarting: z.optional(z.boolean()) }),
);

/** Shows a session's terminal, for a click on its row in another window. */
export const focusSession = request('focus', z.object({ sessionId: textUpTo(64) }), nothing);

/** What a window knows of terminals and bridges, and why it has not claimed the ones that it has not. */
export const diagnose = request(
  'diagnose',
  nothing,
  z.object({
    terminals: z.array(z.object({ name: z.string(), shellPid: pid })),
    sessions: z.array(z.extend(sessionListing, { connected: z.boolean() })),
    unlinked: z.array(
      z.object({
        bridgePid: pid,
        agent: z.string(),
        reason: z.string(),
        /** False when the bridge is under none of this window's terminals, and may be another window's. */
        underOwnTerminal: z.boolean(),
        /** Its agent descends from one of them, and has left that terminal, as a background server does. */
        offTerminal: z.optional(z.boolean()),
      }),
    ),
    /** What the window fails to save. */
    problems: z.optional(z.array(z.object({ text: z.string(), remedy: z.string() }))),
  }),
);
