import { ANSWER_TIMEOUT_MS } from '../base/constants';
import { messageOf } from '../base/errors';
import { oneLine } from '../base/text';
import { withTimeLimit } from '../base/time';
import { dial, isAbandoned, listEndpoints, type Endpoint } from './endpoints';
import { listSessions, open, PROTOCOL_VERSION, type Request, type SessionListing } from './messages';
import type { SocketLocations } from './socket-folders';

export interface WindowAnswers<Result> {
  readonly answers: { endpoint: Endpoint; result: Result }[];
  /** Windows that exist and did not answer. Stale sockets are in neither list. */
  readonly faults: { endpoint: Endpoint; fault: string }[];
}

/** Sends one command to one window. */
export async function queryWindow<Params, Result>(
  endpoint: Endpoint,
  type: Request<Params, Result>,
  params: Params,
  timeoutMs = ANSWER_TIMEOUT_MS,
): Promise<Result> {
  // The extension imports this file, and leaves the messaging library out of its activation.
  const { Peer } = await import('./peer');
  const { socket, secret } = await dial(endpoint);
  const peer = new Peer(socket);
  try {
    const greeted = peer.request(open, { protocol: PROTOCOL_VERSION, secret });
    const answered = greeted.then(() => peer.request(type, params, timeoutMs));
    return await withTimeLimit(answered, timeoutMs, `It did not answer within ${timeoutMs} ms.`);
  } finally {
    peer.close();
  }
}

/** Sends one command to several windows side by side. */
export async function queryWindows<Params, Result>(
  endpoints: readonly Endpoint[],
  type: Request<Params, Result>,
  params: Params,
  timeoutMs?: number,
): Promise<WindowAnswers<Result>> {
  const outcome: WindowAnswers<Result> = { answers: [], faults: [] };
  await Promise.all(
    endpoints.map(async (endpoint) => {
      try {
        outcome.answers.push({ endpoint, result: await queryWindow(endpoint, type, params, timeoutMs) });
      } catch (error) {
        if (!isAbandoned(error)) outcome.faults.push({ endpoint, fault: messageOf(error) });
      }
    }),
  );
  outcome.answers.sort((first, second) => first.endpoint.pid - second.endpoint.pid);
  return outcome;
}

/** `gaps` has a sentence for each window whose sessions may be missing. */
export async function listAllSessions(
  locations: SocketLocations,
  timeoutMs?: number,
): Promise<{ sessions: SessionListing[]; gaps: string[] }> {
  const { answers, faults } = await queryWindows(listEndpoints(locations), listSessions, {}, timeoutMs);
  // While a terminal moves, two windows can list its session.
  const byId = new Map(answers.flatMap(({ result }) => result.sessions.map((row) => [row.id, row] as const)));
  const gaps = [
    ...faults.map(({ endpoint, fault }) => `The window with PID ${endpoint.pid} is left out. ${fault}`),
    ...answers
      .filter(({ result }) => result.isStarting)
      .map(({ endpoint }) => `The window with PID ${endpoint.pid} is still finding its sessions.`),
  ];
  return { sessions: [...byId.values()], gaps };
}

type Named = Pick<SessionListing, 'id' | 'agent' | 'terminal' | 'name'>;

/**
 * The sessions that a word names: by id, else by terminal or shown name, else by agent. An agent's id is never
 * taken for a shown name. Case plays no part.
 */
export function sessionsNamed<T extends Named>(sessions: readonly T[], word: string): T[] {
  const by = (...fields: (keyof Named)[]): T[] =>
    sessions.filter((row) => fields.some((field) => row[field]?.toLowerCase() === word.toLowerCase()));
  const ofAgent = by('agent');
  // One session can be shown by the title of another's terminal, and then either may be meant.
  const called = ofAgent.length > 0 ? by('terminal') : by('terminal', 'name');
  return [by('id'), called, ofAgent].find(({ length }) => length > 0) ?? [];
}

export function describeSession({ id, agent, terminal, name = terminal }: Named): string {
  return `${oneLine(agent, 60)} in ${JSON.stringify(oneLine(name, 80))} (${id})`;
}

/** Why `word` does not name exactly one of these sessions, with the ones that could be meant. */
export function whyNotOne(sessions: readonly Named[], word: string): string {
  const matches = sessionsNamed(sessions, word);
  const quoted = JSON.stringify(oneLine(word, 80));
  const list = (rows: readonly Named[]): string => rows.map((row) => `\n  ${describeSession(row)}`).join('');
  if (matches.length > 1) return `${quoted} names ${matches.length} sessions. Give one's id:${list(matches)}`;
  return `No session is named ${quoted}. ${sessions.length > 0 ? `There are:${list(sessions)}` : 'There are none.'}`;
}
