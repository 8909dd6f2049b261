import { parse, TomlError } from 'smol-toml';
import type { ConfigEntry } from '../../agents/connection';
import { SERVER_NAME } from '../../base/constants';
import { isRecord } from '../../base/values';
import { startsWith, SyntaxFault, type KeyPath } from './entries';
import type { Stretch } from './folding';

// The parser that gives positions takes seconds and gigabytes for a large file. This one only checks it.
function check(text: string): void {
  try {
    parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The further lines quote the file, which may hold keys.
    throw new SyntaxFault(error.line, error.message.replace(/^Invalid TOML document: |\n.*/gs, ''));
  }
}

const STRING =
  /"""[^"\\]*(?:(?:\\[^]|"(?!""))[^"\\]*)*"{3,5}|'''[^]*?'{3,5}|"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'/;
const TOKEN = `${STRING.source}|#[^\\r\\n]*|[[\\]{}\\r\\n]|$`;
const KEY = /^\[*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=\]])+)/;

/** Each header, key with its value, and line of comment in valid TOML, up to the end of its last line. */
function* statementsOf(text: string): Generator<{ start: number; end: number }> {
  const [visible, tokens] = [/\S/g, new RegExp(TOKEN, 'g')];
  for (let first = visible.exec(text); first; first = visible.exec(text)) {
    let [depth, end] = [0, text.length];
    tokens.lastIndex = first.index;
    for (let token = tokens.exec(text); token?.[0]; token = tokens.exec(text)) {
      const sign = text[token.index];
      if (sign === '[' || sign === '{') depth++;
      else if (sign === ']' || sign === '}') depth--;
      else if (depth === 0 && (sign === '\r' || sign === '\n')) {
        end = token.index;
        break;
      }
    }
    yield { start: first.index, end };
    visible.lastIndex = end;
  }
}

function keyOf(statement: string): KeyPath {
  const source = KEY.exec(statement)?.[1] ?? '';
  if (!source.includes('\\')) return source.match(/"[^"]*"|'[^']*'|[\w-]+/g)?.map(withoutQuotes) ?? [];
  const pathIn = (data: unknown): string[] =>
    Object.entries(isRecord(data) ? data : {}).flatMap(([key, value]) => [key, ...pathIn(value)]);
  return pathIn(parse(`${source} = 0`));
}

const withoutQuotes = (key: string): string => (/^["']/.test(key) ? key.slice(1, -1) : key);

const asTable = (label: string): string => `["${label}"]`;
const asKey = (label: string): string => `"${label}" = "…"`;
const asComment = (label: string): string => `# ${label}`;

/** The tables, keys and comments that edits to these entries do not look at. Throws a SyntaxFault as `parse` does. */
export function tomlFolds(text: string, entries: readonly ConfigEntry[]): Stretch[] {
  check(text);
  // The server's entry is removed as one, so all of it counts.
  const targets = entries.map(({ path }) => path.slice(0, path.indexOf(SERVER_NAME) + 1 || undefined));
  const isOnTheWay = (path: KeyPath): boolean => targets.some((target) => startsWith(target, path));
  const isInTarget = (path: KeyPath): boolean => targets.some((target) => startsWith(path, target));
  const parents = new Set<string>();
  /** Of the user's things in a parent of an entry, one has to stay, to show that the parent is there. */
  const isFirstInParent = (path: KeyPath, known: number): boolean => {
    const depth = path.findIndex((_, index) => !isOnTheWay(path.slice(0, index + 1)));
    return depth > known && parents.size < parents.add(JSON.stringify(path.slice(0, depth))).size;
  };

  const stretches: Stretch[] = [];
  /** How many of them lie before a statement that stays, and can grow no more. */
  let closed = 0;
  const lastOpen = (back = 1): Stretch | undefined =>
    stretches.length - back >= closed ? stretches.at(-back) : undefined;
  let table: KeyPath | undefined = [];
  for (const { start, end } of statementsOf(text)) {
    const standIn = text[start] === '[' ? asTable : text[start] === '#' ? asComment : asKey;
    const parent: KeyPath | undefined = standIn === asTable ? [] : standIn === asKey ? table : undefined;
    if (parent) {
      const path: KeyPath = [...parent, ...keyOf(text.slice(start, end))];
      const isNeeded = isOnTheWay(path) || isInTarget(path);
      if (standIn === asTable) table = isNeeded ? path : undefined;
      if (isNeeded || isFirstInParent(path, parent.length)) {
        closed = stretches.length;
        continue;
      }
    } else if (table && isInTarget(table)) continue;
    if (standIn === asKey && lastOpen(2)?.standIn === asKey && lastOpen()?.standIn === asComment)
      stretches.pop();
    const last = lastOpen();
    if (last && (last.standIn === asTable || last.standIn === standIn)) last.end = end;
    else stretches.push({ start, end, standIn });
    // The first line break stays, since new lines get the same.
    closed = Math.max(closed, Math.min(stretches.length, 1));
  }
  return stretches;
}
