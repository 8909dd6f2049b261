import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { inlineToml, tomlKey, valueAt, type Json } from '../../base/values';
import { lineEnding, splice, startsWith, SyntaxFault, type KeyPath, type Syntax } from './entries';

type Table = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;
interface Placed {
  readonly path: KeyPath;
  readonly node: Table | AST.TOMLKeyValue;
}

function tree(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxFault(error.lineNumber, error.message) : error;
  }
}

/** Every table and key of the text with its full path, each before its contents. */
function outline(text: string): Placed[] {
  const within = (path: KeyPath, node: Table): Placed[] => [
    { path, node },
    ...node.body.flatMap((child) => {
      if (child.type === 'TOMLTable') return within(child.resolvedKey.map(String), child);
      const full = [...path, ...getStaticTOMLValue(child.key)];
      const inner = child.value.type === 'TOMLInlineTable' ? within(full, child.value) : [];
      return [{ path: full, node: child }, ...inner];
    }),
  ];
  return within([], tree(text).body[0]);
}

function valueRange(text: string, path: KeyPath): AST.Range | undefined {
  const node = outline(text).find(
    (each) => each.path.length === path.length && startsWith(each.path, path),
  )?.node;
  return node?.type === 'TOMLKeyValue' ? node.value.range : undefined;
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

function addKey(text: string, table: Table, line: string): string {
  const last = table.body.findLast(({ type }) => type === 'TOMLKeyValue');
  if (table.type === 'TOMLInlineTable') {
    const at = last?.range[1] ?? table.range[0] + 1;
    return splice(text, at, at, last ? `, ${line}` : line);
  }
  if (!last && table.type === 'TOMLTopLevelTable') return line + lineEnding(text) + text;
  const at = endOfLine(text, (last ?? table).range[1]);
  return splice(text, at, at, lineEnding(text) + line);
}

function addTable(text: string, path: KeyPath, line: string): string {
  const eol = lineEnding(text);
  const table = `[${tomlKey(path)}]${eol}${line}`;
  if (text === '') return table + eol;
  const at = text.search(/(\r?\n)?$/);
  return splice(text, at, at, eol + eol + table);
}

function set(text: string, path: KeyPath, value: Json): string {
  const range = valueRange(text, path);
  if (range) return splice(text, ...range, inlineToml(value));
  const parent = path.slice(0, -1);
  const host = outline(text)
    .filter((each) => each.node.type !== 'TOMLKeyValue' && startsWith(parent, each.path))
    .reduce((deepest, each) => (each.path.length > deepest.path.length ? each : deepest));
  const line = (from: number) => `${tomlKey(path.slice(from))} = ${inlineToml(value)}`;
  // TOML lets a table be opened once, so one that exists in any form is extended with a dotted key.
  const extend =
    host.node.type === 'TOMLInlineTable' || valueAt(tomlSyntax.parse(text), parent) !== undefined;
  return extend
    ? addKey(text, host.node as Table, line(host.path.length))
    : addTable(text, parent, line(parent.length));
}

function removeNode(text: string, node: Placed['node']): string {
  const [start, end] = node.range;
  if (node.type === 'TOMLKeyValue' && node.parent.type === 'TOMLInlineTable') {
    const index = node.parent.body.indexOf(node);
    const [previous, next] = [node.parent.body[index - 1], node.parent.body[index + 1]];
    return previous ? splice(text, previous.range[1], end) : splice(text, start, next?.range[0] ?? end);
  }
  const lead = node.type === 'TOMLTable' ? /(\r?\n){0,2}(?<![ \t])[ \t]*$/ : /(\r?\n)?(?<![ \t])[ \t]*$/;
  const from = text.slice(0, start).search(lead);
  const rest = text.slice(endOfLine(text, end));
  return start === 0 ? rest.replace(/^\r?\n/, '') : text.slice(0, from) + rest;
}

function remove(text: string, path: KeyPath): string {
  const found = outline(text).find((each) => startsWith(each.path, path));
  return found ? remove(removeNode(text, found.node), path) : text;
}

export const tomlSyntax: Syntax = {
  empty: '',
  parse: (text) => getStaticTOMLValue(tree(text)),
  source(text, path) {
    const range = valueRange(text, path);
    return range && text.slice(...range);
  },
  replace(text, path, source) {
    const range = valueRange(text, path);
    return range ? splice(text, ...range, source) : text;
  },
  set,
  remove,
};
