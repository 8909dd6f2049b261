import path from 'node:path';
import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';
import { unlessFailing } from '../../bridge/common/base/errors';
import { oneLine } from '../../bridge/common/base/text';
import { newStamp } from '../asks/ask';
import type * as safe from '../asks/safe-markdown';

const ANSWER_SCHEME = 'socratic-shell-answer';
const ANSWERS_KEPT = 20;

/** A web page, or a file as agents name one: by a path from `folder`, perhaps with `:line` or `#Lline`. */
function linkFrom(folder: string, address: string): string | undefined {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return address;
  const [, name, line] = /^([^:#?]+)(?:(?::|#L)(\d+).*)?$/.exec(address) ?? [];
  // Two slashes would name a host, and opening that gives it the user's credentials on Windows.
  const decoded = name === undefined ? undefined : unlessFailing(() => decodeURIComponent(name));
  if (decoded === undefined || /^[\\/]{2}/.test(decoded)) return undefined;
  return vscode.Uri.file(path.resolve(folder, decoded))
    .with({ fragment: line && `L${line}` })
    .toString();
}

/** An agent's words as Markdown that can run no command and load no image. */
export function answerMarkdown(answer: string, folder: string): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Activation does not pay for it.
  const { safeMarkdown } = require('../asks/safe-markdown') as typeof safe;
  const shown = unlessFailing(() => safeMarkdown(answer, (address) => linkFrom(folder, address)));
  // Nesting that is too deep to parse is shown as code.
  return shown ?? answer.replace(/^/gm, '    ');
}

const opened = new Map<string, string>();

/** Shows an answer in the editor's Markdown preview. */
export async function openAnswer(title: string, answer: string, folder: string): Promise<void> {
  const name = oneLine(title, 40).replace(/[\\/]/g, ' ') || 'Answer';
  const uri = vscode.Uri.from({ scheme: ANSWER_SCHEME, path: `/${name}.md`, query: newStamp() });
  opened.set(uri.query, answerMarkdown(answer, folder));
  for (const key of [...opened.keys()].slice(0, -ANSWERS_KEPT)) opened.delete(key);
  await vscode.commands.executeCommand('markdown.showPreviewToSide', uri);
}

export function registerAnswerDocuments(): Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(ANSWER_SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      opened.get(query) ?? 'Open this answer again from its thread, its turn or Recent Asks.',
  });
}
