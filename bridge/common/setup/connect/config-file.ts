import type { OwnFile, SharedFile } from '../../agents/connection';
import { OWN_FILE_MARK } from '../../base/constants';
import {
  addEntries,
  differsOnlyInSpace,
  holdsEntry,
  inheritServer,
  lineEnding,
  recognisableEntries,
  removeEntries,
  ShapeFault,
  SyntaxFault,
  type Syntax,
} from './entries';
import { SetupError } from './files';
import { fold, type Folded } from './folding';
import { jsonFolds } from './json-folds';
import { jsonSyntax } from './json-syntax';
import type { FileReceipt } from './receipt';
import { tomlFolds } from './toml-folds';
import { tomlSyntax } from './toml-syntax';

/** What Connect and Disconnect do to the text of one file. Undefined text stands for no file. */

export type ConfigFile = SharedFile | OwnFile;
type Undo = Omit<FileReceipt, 'folders'>;

const SYNTAXES = { json: jsonSyntax, toml: tomlSyntax };
const FOLDS = { json: jsonFolds, toml: tomlFolds };

/** Hands `work` the text apart from its byte order mark, and names the file in any fault. */
function withSyntax<T>(
  { path, format }: Pick<SharedFile, 'path' | 'format'>,
  text: string | undefined,
  work: (syntax: Syntax, body: string, mark: string) => T,
): T {
  const mark = text?.startsWith('\uFEFF') ? '\uFEFF' : '';
  try {
    return work(SYNTAXES[format], (text ?? '').slice(mark.length), mark);
  } catch (error) {
    const remedy = 'It was left as it is. Correct it, then try again.';
    if (error instanceof ShapeFault) throw new SetupError(path, `In ${path}, ${error.message}. ${remedy}`);
    if (!(error instanceof SyntaxFault)) throw error;
    const message = `${path}, line ${error.line}, is not valid ${format.toUpperCase()}: ${error.message}. ${remedy}`;
    throw new SetupError(path, message, error.line);
  }
}

/** Leaves of the text what edits to these entries need. */
export function foldAround(file: Omit<SharedFile, 'alternatives'>, text: string): Folded {
  return withSyntax(file, text, (_, body, mark) =>
    fold(mark, body, () => FOLDS[file.format](body, file.entries)),
  );
}

/** A file of only comments or space gets a document after them. */
function withDocument(syntax: Syntax, body: string): string {
  if (syntax.parse(body) !== undefined) return body;
  const eol = lineEnding(body);
  return body + (body === '' || body.endsWith('\n') ? '' : eol) + syntax.empty.replace('\n', eol);
}

export function dataOf(file: SharedFile, text: string | undefined): unknown {
  return withSyntax(file, text, (syntax, body) => syntax.parse(body));
}

/** The parts of `file` that the text has, and those that it lacks. */
export function survey(file: ConfigFile, text: string | undefined) {
  if ('text' in file) return [{ purpose: file.purpose, held: text === file.text }];
  const data = dataOf(file, text);
  return file.entries.map((entry) => ({ purpose: entry.purpose, held: holdsEntry(data, entry) }));
}

function isOurs(text: string, launcher: string): boolean {
  return text.includes(OWN_FILE_MARK) || text.includes(launcher);
}

export function connectText(
  file: ConfigFile,
  text: string | undefined,
  launcher: string,
): { text: string; undo: Undo } {
  const { path } = file;
  if ('text' in file) {
    const origin = text === undefined || isOurs(text, launcher) ? null : text;
    return { text: file.text, undo: { path, format: 'own', added: [], origin } };
  }
  return withSyntax(file, text, (syntax, body, mark) => {
    const edited = addEntries(syntax, withDocument(syntax, body), file.entries);
    const heldNothing = body === '' || syntax.parse(body) === undefined;
    const origin = heldNothing ? (text ?? null) : undefined;
    return { text: mark + edited.text, undo: { path, format: file.format, added: edited.added, origin } };
  });
}

/** What the text lacks of `file`, as a document of its own. Undefined if it lacks nothing. */
export function lackingText(
  file: ConfigFile,
  text: string | undefined,
  launcher: string,
): string | undefined {
  const parts = survey(file, text);
  if (parts.every(({ held }) => held)) return undefined;
  if ('text' in file) return file.text;
  const entries = file.entries.filter((_, index) => !parts[index]?.held);
  return connectText({ ...file, entries }, undefined, launcher).text;
}

export function disconnectText(
  { path, format, added, origin }: Undo,
  text: string | undefined,
  keepServer = false,
): string | undefined {
  if (text === undefined) return undefined;
  if (format === 'own') return origin ?? undefined;
  return withSyntax({ path, format }, text, (syntax, body, mark) => {
    const rest = removeEntries(syntax, body, added, keepServer);
    if (origin === undefined) return mark + rest;
    const blank = withDocument(syntax, (origin ?? '').replace(/^\uFEFF/, ''));
    return differsOnlyInSpace(rest, blank) ? (origin ?? undefined) : mark + rest;
  });
}

/** Connects a file anew. What the user has added to the server's entry, such as a ban on a tool, stays. */
export function reconnectText(
  file: ConfigFile,
  text: string | undefined,
  launcher: string,
  earlier: Undo,
): { text: string; undo: Undo } {
  const { text: connected, undo } = connectText(file, disconnectText(earlier, text, true), launcher);
  const origin = undo.origin === undefined ? earlier.origin : undo.origin;
  return { text: connected, undo: { ...undo, origin, added: inheritServer(undo.added, earlier.added) } };
}

/** Disconnects a file that has no receipt, such as one synced from another machine. */
export function disconnectUnrecorded(
  file: ConfigFile,
  text: string | undefined,
  launcher: string,
): string | undefined {
  if (text === undefined) return undefined;
  if ('text' in file) return isOurs(text, launcher) ? undefined : text;
  return withSyntax(file, text, (syntax, body, mark) => {
    return mark + removeEntries(syntax, body, recognisableEntries(syntax.parse(body), file.entries));
  });
}
