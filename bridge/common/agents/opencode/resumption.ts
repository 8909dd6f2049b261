import { existsSync } from 'node:fs';
import type { UserPlace } from '../connection';
import type { Answer } from '../definition';
import type { Conversation, Resumption } from '../resumption';
import { databasesOf, dataFolderOf, readEach } from './database';

function isStored(id: string, place: UserPlace): Answer {
  const answers = databasesOf(place).map((file) =>
    readEach(file, ({ table }, rows) => rows(`SELECT 1 FROM ${table} WHERE id = ?`, id).length > 0),
  );
  // Its earliest releases had no database.
  if (answers.length === 0) return existsSync(dataFolderOf(place)) ? 'unknown' : 'no';
  if (answers.flat().includes(true)) return 'yes';
  return answers.some(({ length }) => length === 0) ? 'unknown' : 'no';
}

function writtenSince(since: number, place: UserPlace): Conversation[] {
  const found = databasesOf(place).flatMap((file) =>
    readEach(file, (layout, rows) =>
      rows(layout.since, since).map(({ id }): Conversation => ({
        id: String(id),
        latest: rows(layout.latest, String(id))
          .map(
            ({ role, text }) =>
              ({ role: role === 'user' ? 'user' : 'assistant', text: String(text) }) as const,
          )
          .reverse(),
      })),
    ),
  );
  // opencode 2 copies those of opencode 1.
  return [...new Map(found.flat().map((conversation) => [conversation.id, conversation])).values()];
}

export const resumption: Resumption = {
  args: (id) => [`--session=${id}`],
  idArguments: ['--session', '-s'],
  // A conversation keeps its own agent and model, and opencode 2 would not start with the options for them.
  kept: { flags: ['--auto', '--standalone'], valued: [], permissive: ['--auto'] },
  latestFlags: ['--continue', '-c'],
  exists: ({ id }, place) => Promise.resolve(isStored(id, place)),
  writtenSince: (since, place) => Promise.resolve(writtenSince(since, place)),
};
