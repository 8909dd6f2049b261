/** Reads the conversations in opencode's SQLite files. Each version has tables of its own there. */
import { join, resolve } from 'node:path';
import { listFolder } from '../../base/files';
import { folderFrom, type UserPlace } from '../connection';

type Rows = (query: string, value: string | number) => Record<string, unknown>[];

/** What is used of `node:sqlite`, which Node has from 22.13 on. */
interface Sqlite {
  DatabaseSync: new (
    file: string,
    options: { readOnly: boolean },
  ) => { prepare(query: string): { all(value: string | number): ReturnType<Rows> }; close(): void };
}

/** Each query takes one value. */
export interface Layout {
  readonly table: string;
  /** The `id` of each of the user's sessions that has had a prompt or a reply since a time. */
  readonly since: string;
  /** The `role` and `text` of a session's last prompts and replies, newest first. */
  readonly latest: string;
}

const LAYOUTS: readonly Layout[] = [
  {
    table: 'session',
    since: 'SELECT id FROM session WHERE parent_id IS NULL AND time_updated >= ?',
    latest: `SELECT message.data ->> 'role' AS role, part.data ->> 'text' AS text
      FROM message JOIN part ON part.message_id = message.id
      WHERE message.session_id = ? AND part.data ->> 'type' = 'text' AND part.data ->> 'synthetic' IS NULL
      ORDER BY message.time_created DESC, part.id DESC LIMIT 20`,
  },
  {
    table: 'session_v2',
    since: `SELECT id FROM session_v2
      WHERE parent_id IS NULL AND id IN (SELECT session_id FROM session_message WHERE time_created >= ?)`,
    latest: `SELECT message.type AS role, coalesce(part.value, message.data) ->> 'text' AS text
      FROM session_message AS message
        LEFT JOIN json_each(message.data, '$.content') AS part ON part.value ->> 'type' = 'text'
      WHERE message.session_id = ? AND message.type IN ('user', 'assistant') AND text IS NOT NULL
      ORDER BY message.seq DESC, part.key DESC LIMIT 20`,
  },
];

export const dataFolderOf = ({ home, environment }: UserPlace): string =>
  join(folderFrom(environment.XDG_DATA_HOME, join(home, '.local/share')), 'opencode');

/** Each release channel has its own. */
export function databasesOf(place: UserPlace): string[] {
  const folder = dataFolderOf(place);
  const names = listFolder(folder).filter((name) => /^opencode(-.+)?\.db$/.test(name));
  if (place.environment.OPENCODE_DB) names.push(place.environment.OPENCODE_DB);
  return [...new Set(names.map((name) => resolve(folder, name)))];
}

/** One result for each version that has used the file. None if it is locked or no database, or this Node has no SQLite. */
export function readEach<Result>(file: string, read: (layout: Layout, rows: Rows) => Result): Result[] {
  try {
    const { DatabaseSync } = process.getBuiltinModule('node:sqlite') as Sqlite;
    const database = new DatabaseSync(file, { readOnly: true });
    try {
      const rows: Rows = (query, value) => database.prepare(query).all(value);
      const isThere = ({ table }: Layout) =>
        rows('SELECT 1 FROM sqlite_master WHERE name = ?', table).length > 0;
      return LAYOUTS.filter(isThere).map((layout) => read(layout, rows));
    } finally {
      database.close();
    }
  } catch {
    return [];
  }
}
