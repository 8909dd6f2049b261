// A thread of its own, since a long answer takes longer to parse than the extension host may stall.
import { parentPort } from 'node:worker_threads';
import { unlessFailing } from '../../bridge/common/base/errors';
import { linkFrom, safeMarkdown } from './safe-markdown';

export interface MarkdownRequest {
  readonly markdown: string;
  /** Where a relative path leads from. Without it, no file is linked to. */
  readonly folder?: string;
}

parentPort?.on('message', ({ markdown, folder }: MarkdownRequest) => {
  const shown = unlessFailing(() => safeMarkdown(markdown, (address) => linkFrom(folder, address)));
  // Nesting that is too deep to parse is shown as code.
  parentPort?.postMessage(shown ?? markdown.replace(/^/gm, '    '));
});
