import * as vscode from 'vscode';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { oneLine } from '../../bridge/common/base/text';
import { Thread } from '../../bridge/common/base/thread';
import { newStamp } from '../asks/ask';
import type { MarkdownRequest } from '../asks/markdown-worker';

const ANSWER_SCHEME = 'socratic-shell-answer';
const ANSWERS_KEPT = 20;

const thread = new Thread<MarkdownRequest, string>('markdown');

/** An agent's words as Markdown that can run no command and load no image. */
export const answerMarkdown = (request: MarkdownRequest): Promise<string> => thread.ask(request);

const opened = new Map<string, string>();
const shown = new Emitter<string>();
/** The user has opened this answer. */
export const onAnswerOpened = shown.event;

/** Shows an answer in the editor's Markdown preview, which takes no link to a file. */
export async function openAnswer(title: string, answer: string): Promise<void> {
  const name = oneLine(title, 40).replace(/[\\/]/g, ' ') || 'Answer';
  const uri = vscode.Uri.from({ scheme: ANSWER_SCHEME, path: `/${name}.md`, query: newStamp() });
  opened.set(uri.query, await answerMarkdown({ markdown: answer }));
  for (const key of [...opened.keys()].slice(0, -ANSWERS_KEPT)) opened.delete(key);
  await vscode.commands.executeCommand('markdown.showPreviewToSide', uri);
  shown.fire(answer);
}

export function registerAnswerDocuments(): Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(ANSWER_SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      opened.get(query) ?? 'Open this answer again from its thread, its turn or Recent Asks.',
  });
}
