import { oneLine } from '../base/plain-text';
import type { SessionListing } from './messages';

type Named = Pick<SessionListing, 'id' | 'agent' | 'terminal'>;

/** The sessions that a word names: by id, else by name, else by agent. Case plays no part. */
export function sessionsNamed<T extends Named>(sessions: readonly T[], word: string): T[] {
  const fields = ['id', 'terminal', 'agent'] as const;
  const matches = fields.map((field) =>
    sessions.filter((row) => row[field].toLowerCase() === word.toLowerCase()),
  );
  return matches.find(({ length }) => length > 0) ?? [];
}

export function describeSession({ id, agent, terminal }: Named): string {
  return `${oneLine(agent, 60)} in ${JSON.stringify(oneLine(terminal, 80))} (${id})`;
}

/** Why `word` does not name exactly one of these sessions, with the ones that could be meant. */
export function whyNotOne(sessions: readonly Named[], word: string): string {
  const matches = sessionsNamed(sessions, word);
  const quoted = JSON.stringify(oneLine(word, 80));
  const list = (rows: readonly Named[]): string => rows.map((row) => `\n  ${describeSession(row)}`).join('');
  if (matches.length > 1) return `${quoted} names ${matches.length} sessions. Give one's id:${list(matches)}`;
  return `No session is named ${quoted}. ${sessions.length > 0 ? `There are:${list(sessions)}` : 'There are none.'}`;
}
