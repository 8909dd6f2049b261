import { visit } from 'jsonc-parser';
import type { ConfigEntry } from '../../agents/connection';
import { SERVER_NAME } from '../../base/constants';
import { startsWith, textsIn, type KeyPath } from './entries';
import type { Stretch } from './folding';
import { faultIn, LENIENCY } from './json-syntax';

interface Member {
  readonly start: number;
  end: number;
  isNeeded: boolean;
}

/** An object on the way to an entry, or a list that one joins. */
interface Container {
  readonly path: KeyPath;
  /** For a list, a text of each entry for it. An item with none of them is not ours. */
  readonly signs?: readonly string[];
  readonly members: Member[];
  readonly comments: Stretch[];
  /** Whether something of the user's lies in it, at any depth, so that no edit can leave it empty. */
  holdsOthers?: boolean;
}

const asProperty = (label: string): string => `"${label}": "…"`;
const asItem = (label: string): string => `"${label}"`;
const asLineComment = (label: string): string => `// ${label}`;
const asBlockComment = (label: string): string => `/* ${label} */`;

/** A hook's longest text is its command, while its shorter ones are those of any hook. */
const signOf = ({ value }: ConfigEntry): string | undefined =>
  textsIn(value).sort((one, other) => other.length - one.length)[0];

/** Undefined where a value must stay whole: an entry's own, or the server's, which is removed as one. */
function containerAt(path: KeyPath, isList: boolean, entries: readonly ConfigEntry[]): Container | undefined {
  const own = entries.filter((entry) => entry.path.length === path.length && startsWith(entry.path, path));
  const signs = own.flatMap((entry) => (entry.append ? (signOf(entry) ?? []) : []));
  const canFold = isList ? own.length > 0 && signs.length === own.length : own.length === 0;
  if (!canFold || path.includes(SERVER_NAME)) return undefined;
  return { path, signs: isList ? signs : undefined, members: [], comments: [] };
}

/**
 * The last member joins no other, since a new one takes its layout from it. A container that can become empty keeps
 * its comments, since receipts hold its text.
 */
function stretchesOf({ signs, members, comments, holdsOthers }: Container): Stretch[] {
  if (!holdsOthers && members.every(({ isNeeded }) => isNeeded)) return [];
  const runs: Stretch[] = [];
  members.forEach(({ start, end, isNeeded }, index) => {
    if (isNeeded) return;
    const run =
      members[index - 1]?.isNeeded === false && index < members.length - 1 ? runs.at(-1) : undefined;
    if (run) run.end = end;
    else runs.push({ start, end, standIn: signs ? asItem : asProperty });
  });
  const isApart = ({ start }: Stretch): boolean => !runs.some((run) => run.start < start && start < run.end);
  return [...runs, ...comments.filter(isApart)];
}

/** The members and comments that edits to these entries do not look at. Throws a SyntaxFault as `parse` does. */
export function jsonFolds(text: string, entries: readonly ConfigEntry[]): Stretch[] {
  const outermost: Container = { path: [], members: [], comments: [] };
  const open = [outermost];
  const found: Stretch[][] = [];
  let [container, key] = [outermost, ''];
  /** How deep the parser is inside a value that is not taken apart. */
  let depth = 0;

  const beginValue = (start: number): void => {
    if (container.signs || container === outermost)
      container.members.push({ start, end: start, isNeeded: container === outermost });
  };
  const endValue = (end: number): void => {
    const member = container.members.at(-1);
    if (member) member.end = end;
  };
  const begin = (isList: boolean) => (start: number) => {
    if (depth > 0) {
      depth++;
      return;
    }
    beginValue(start);
    const path = container === outermost ? [] : [...container.path, key];
    const inner = container.members.at(-1)?.isNeeded ? containerAt(path, isList, entries) : undefined;
    if (inner) open.push((container = inner));
    else depth = 1;
  };
  const end = (offset: number): void => {
    if (depth > 0) depth--;
    else {
      const stretches = stretchesOf(container);
      found.push(stretches);
      open.pop();
      if (stretches.length > 0) for (const outer of open) outer.holdsOthers = true;
      container = open.at(-1) ?? outermost;
    }
    if (depth === 0) endValue(offset + 1);
  };
  const visitor: Parameters<typeof visit>[1] = {
    onObjectBegin: begin(false),
    onArrayBegin: begin(true),
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(name, start) {
      if (depth > 0) return;
      key = name;
      const { path, members } = container;
      const isNeeded = entries.some(
        (entry) => entry.path[path.length] === name && startsWith(entry.path, path),
      );
      members.push({ start, end: start, isNeeded });
    },
    onLiteralValue(value: unknown, start, length) {
      if (depth === 0) {
        beginValue(start);
        endValue(start + length);
      }
      const item = container.signs?.some((sign) => sign === value) ? container.members.at(-1) : undefined;
      if (item) item.isNeeded = true;
    },
    onComment(start, length) {
      if (depth > 0) return;
      const last = container.comments.at(-1);
      const comment = {
        end: start + length,
        standIn: text[start + 1] === '/' ? asLineComment : asBlockComment,
      };
      if (last && text.slice(last.end, start).trim() === '') Object.assign(last, comment);
      else container.comments.push({ start, ...comment });
    },
    onError(error, offset) {
      throw faultIn(text, { error, offset });
    },
  };
  visit(text, visitor, LENIENCY);
  return [...found, stretchesOf(outermost)].flat();
}
