import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listFolder } from '../../base/files';
import { folderFrom, type UserPlace } from '../connection';
import type { Answer } from '../definition';
import type { Resumption } from '../resumption';

/** What is used of `node:sqlite`, which Node has from 22.13 on. */
interface Sqlite {
  DatabaseSync: new (
    file: string,
    options: { readOnly: boolean },
  ) => { prepare(query: string): { get(value: string): unknown }; close(): void };
}

/** opencode 2 has a table of its own in the same database, and takes up the sessions of opencode 1. */
const TABLES = ['session', 'session_v2'];

function isIn(file: string, id: string): Answer {
  try {
    const { DatabaseSync } = process.getBuiltinModule('node:sqlite') as Sqlite;
    const database = new DatabaseSync(file, { readOnly: true });
    try {
      const has = (table: string, column: string, value: string): boolean =>
        database.prepare(`SELECT 1 FROM ${table} WHERE ${column} = ?`).get(value) !== undefined;
      const tables = TABLES.filter((table) => has('sqlite_master', 'name', table));
      if (tables.length === 0) return 'unknown';
      return tables.some((table) => has(table, 'id', id)) ? 'yes' : 'no';
    } finally {
      database.close();
    }
  } catch {
    // This Node has no SQLite, or the file is locked or is no database.
    return 'unknown';
  }
}

function isStored(id: string, { home, environment }: UserPlace): Answer {
  const folder = join(folderFrom(environment.XDG_DATA_HOME, join(home, '.local/share')), 'opencode');
  // Each release channel has its own.
  const names = listFolder(folder).filter((name) => /^opencode(-.+)?\.db$/.test(name));
  if (environment.OPENCODE_DB) names.push(environment.OPENCODE_DB);
  if (names.length === 0) return existsSync(folder) ? 'unknown' : 'no';
  const answers = names.map((name) => isIn(resolve(folder, name), id));
  return (['yes', 'unknown'] as const).find((answer) => answers.includes(answer)) ?? 'no';
}

export const resumption: Resumption = {
  args: (id) => [`--session=${id}`],
  idArguments: ['--session', '-s'],
  // A conversation keeps its own agent and model, and opencode 2 would not start with the options for them.
  kept: { flags: ['--auto', '--standalone'], valued: [] },
  exists: ({ id }, place) => Promise.resolve(isStored(id, place)),
};
