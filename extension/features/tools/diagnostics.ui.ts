import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { isInside, realPathOf } from '../../../bridge/common/base/files';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import {
  DEFAULT_DIAGNOSTICS,
  SEVERITIES,
  type getDiagnostics,
} from '../../../bridge/common/protocol/editor-messages';
import type { ParamsOf, ResultOf } from '../../../bridge/common/protocol/messages';
import { namerFor, resolveAgentPath } from '../../asks/compose';
import type { SecretFiles } from '../../asks/secret-asks';
import { linesOf } from '../../ui/document-excerpts';
import { originOf, type Origin } from '../../ui/document-origin';
import { secretFiles, secretsAround } from '../../ui/secret-guard';
import { codeOf, severityOf } from '../sources/problems.ui';

type Answer = ResultOf<typeof getDiagnostics>;

const MAX_MESSAGE_CHARACTERS = 1000;
const MAX_LABEL_CHARACTERS = 100;
/** About 15,000 tokens. Agents refuse much more from one tool call. */
const MAX_ANSWER_CHARACTERS = 50_000;

interface Found {
  readonly uri: vscode.Uri;
  readonly origin: Origin;
  readonly diagnostic: vscode.Diagnostic;
}

function find(within: string | undefined, mildest: number): Found[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, all]) => {
    const diagnostics = all.filter((diagnostic) => SEVERITIES.indexOf(severityOf(diagnostic)) <= mildest);
    if (diagnostics.length === 0) return [];
    const origin = originOf(uri);
    // The problems of an old revision would pass for the file's own.
    if (origin.revision !== undefined) return [];
    const inScope =
      within === undefined || (path.isAbsolute(origin.source) && isInside(within, realPathOf(origin.source)));
    return inScope ? diagnostics.map((diagnostic) => ({ uri, origin, diagnostic })) : [];
  });
}

function worstFirst(first: Found, second: Found): number {
  return (
    first.diagnostic.severity - second.diagnostic.severity ||
    first.origin.source.localeCompare(second.origin.source) ||
    (first.origin.cell ?? 0) - (second.origin.cell ?? 0) ||
    first.diagnostic.range.start.compareTo(second.diagnostic.range.start)
  );
}

/** A message can quote what it is about, even a piece too short to be known for a secret. */
function whyWithheld(
  { uri, origin, diagnostic: { range } }: Found,
  isSecretFile: SecretFiles,
): string | undefined {
  if (isSecretFile(origin.source)) return 'The file matches socraticShell.secretFiles.';
  const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
  if (!document) return undefined;
  const [from, to] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  const secret = secretsAround(document, [range]).find(({ start, end }) => start <= to && end >= from);
  return secret && `It is about a ${secret.kind}.`;
}

/** Secrets go first, since one that is cut in two can no longer be found. */
function bounded(text: string | undefined, length: number): string | undefined {
  if (!text) return undefined;
  const redacted = redactSecrets(text);
  return redacted.length <= length ? redacted : `${redacted.slice(0, length).replace(/\p{Cs}$/u, '')}… [cut]`;
}

function wordsOf(diagnostic: vscode.Diagnostic) {
  return {
    source: bounded(diagnostic.source, MAX_LABEL_CHARACTERS),
    code: bounded(codeOf(diagnostic), MAX_LABEL_CHARACTERS),
    message: bounded(diagnostic.message, MAX_MESSAGE_CHARACTERS),
  };
}

/** The window's problems, for an agent that works in `folder`. */
export function diagnosticsFor(folder: string, query: ParamsOf<typeof getDiagnostics>): Answer {
  const { severity = 'information', limit = DEFAULT_DIAGNOSTICS } = query;
  const within = query.path === undefined ? undefined : resolveAgentPath(folder, query.path);
  const all = find(within, SEVERITIES.indexOf(severity)).sort(worstFirst);
  if (all.length === 0 && within !== undefined && !existsSync(within))
    throw new Error(`${within} does not exist.`);

  const [nameOf, isSecretFile] = [namerFor(folder), secretFiles()];
  const diagnostics: Answer['diagnostics'] = [];
  let room = MAX_ANSWER_CHARACTERS;
  for (const found of all.slice(0, limit)) {
    const { origin, diagnostic } = found;
    const { from, to } = linesOf(diagnostic.range);
    const withheld = whyWithheld(found, isSecretFile);
    const entry = {
      path: nameOf(origin.source),
      cell: origin.cell,
      line: from,
      column: diagnostic.range.start.character + 1,
      endLine: to,
      severity: severityOf(diagnostic),
      ...(withheld === undefined ? wordsOf(diagnostic) : { withheld }),
    };
    room -= JSON.stringify(entry).length;
    if (room < 0) break;
    diagnostics.push(entry);
  }
  const truncated = diagnostics.length < all.length;
  const cut = `The list is cut: these are the first ${diagnostics.length} of ${all.length}. Narrow it with path or severity.`;
  return { diagnostics, total: all.length, truncated, notice: truncated ? cut : undefined };
}
