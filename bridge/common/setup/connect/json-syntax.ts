import {
  createScanner,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import type { Json } from '../../base/values';
import { lineEnding, splice, SyntaxFault, type KeyPath, type Syntax } from './entries';

// jsonc-parser's own `modify` reformats neighbouring lines and drops comments on removal, so it only reads here.

export const LENIENCY = { allowTrailingComma: true, allowEmptyContent: true };

export function faultIn(text: string, { error, offset }: Omit<ParseError, 'length'>): SyntaxFault {
  const reason = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  return new SyntaxFault(text.slice(0, offset).split(/\r\n?|\n/).length, reason);
}

function tree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, LENIENCY);
  if (errors[0]) throw faultIn(text, errors[0]);
  return root;
}

/** Of two equal keys the last counts, as it does for the agents. */
function find(root: Node | undefined, path: KeyPath): Node | undefined {
  return path.reduce((node, key) => {
    if (node?.type !== 'object') return undefined;
    return node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  }, root);
}

const endOf = (node: Node) => node.offset + node.length;

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function startOfSpaceBefore(text: string, offset: number): number {
  return text.slice(0, offset).trimEnd().length;
}

/** Adds a last member to an object or array, laid out like its neighbours. */
function addMember(text: string, container: Node, label: string, value: Json): string {
  const last = container.children?.at(-1);
  const closer = endOf(container) - 1;
  const at = startOfSpaceBefore(text, closer);
  const opening = text.slice(container.offset, container.children?.[0]?.offset ?? closer);
  const spansLines = (opening + text.slice(at, closer)).includes('\n');
  const [eol, outer] = [lineEnding(text), indentAt(text, container.offset)];
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indent =
    last && text.slice(container.offset, last.offset).includes('\n')
      ? indentAt(text, last.offset)
      : outer + unit;
  const block = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + indent);
  if (!last) return splice(text, at, at, spansLines ? block : block + eol + outer);

  const member = spansLines ? block : ` ${label}${JSON.stringify(value)}`;
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ',');
}

function removeMember(text: string, member: Node | undefined): string {
  if (!member) return text;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const following = commaAfter(text, member);
  const rest = following === undefined ? text : splice(text, following, following + 1);
  const spaceStart = startOfSpaceBefore(rest, member.offset);
  // The line break that ends a comment must stay, unless the member has one after it.
  const gap = rest.slice(previous ? endOf(previous) : member.parent?.offset, spaceStart);
  const keepsBreak = /\/\/.*$/.test(gap) && !/^[ \t]*[\r\n]/.test(rest.slice(endOf(member)));
  const removed = splice(rest, keepsBreak ? member.offset : spaceStart, endOf(member));
  const preceding = following === undefined && previous ? commaAfter(text, previous) : undefined;
  return preceding === undefined ? removed : splice(removed, preceding, preceding + 1);
}

function set(text: string, path: KeyPath, value: Json): string {
  const root = tree(text);
  const existing = find(root, path);
  if (existing) return splice(text, existing.offset, endOf(existing), JSON.stringify(value));
  const [parentPath, key] = [path.slice(0, -1), path.at(-1)];
  if (key === undefined) throw new Error('The text holds no JSON document.');
  const parent = find(root, parentPath);
  return parent
    ? addMember(text, parent, `${JSON.stringify(key)}: `, value)
    : set(text, parentPath, { [key]: value });
}

/** JSON, with the comments and trailing commas that several agents allow. */
export const jsonSyntax: Syntax = {
  empty: '{}\n',
  parse(text) {
    const root = tree(text);
    // The round trip gives plain objects; the parser's have no prototype.
    return root && (JSON.parse(JSON.stringify(getNodeValue(root))) as unknown);
  },
  source(text, path) {
    const node = find(tree(text), path);
    return node && text.slice(node.offset, endOf(node));
  },
  replace(text, path, source) {
    const node = find(tree(text), path);
    return node ? splice(text, node.offset, endOf(node), source) : text;
  },
  set,
  remove: (text, path) => removeMember(text, find(tree(text), path)?.parent),
  lists: {
    append(text, path, item) {
      const list = find(tree(text), path);
      return list ? addMember(text, list, '', item) : set(text, path, [item]);
    },
    remove: (text, path, index) => removeMember(text, find(tree(text), path)?.children?.[index]),
  },
};
