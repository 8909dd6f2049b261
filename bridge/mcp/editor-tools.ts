import type { McpServer, StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import * as z from 'zod/mini';
import {
  codeToShow,
  diagnosticsAnswer,
  diagnosticsQuery,
  getDiagnostics,
  getSelection,
  selectionAnswer,
  showCode,
  shownCode,
} from '../common/protocol/editor-messages';
import { nothing } from '../common/protocol/messages';
import type { WindowLinks } from '../link/window-links';
import { READ_ONLY, structuredResult } from './results';

/** The protocol's schemas are zod/mini, which does not describe itself in JSON Schema as the SDK needs. */
function toolSchema<T>(schema: z.ZodMiniType<T>): StandardSchemaWithJSON<unknown, T> {
  const described = (io: 'input' | 'output') => () => ({ ...z.toJSONSchema(schema, { io }) });
  const jsonSchema = { input: described('input'), output: described('output') };
  return { '~standard': { ...schema['~standard'], jsonSchema } };
}

/** The tools that look at, and point into, the window that has the session. */
export function registerEditorTools(server: McpServer, links: WindowLinks): void {
  server.registerTool(
    'get_selection',
    {
      title: 'Get the editor selection',
      description:
        'Returns what the user last selected in VS Code, with file and lines, even while they type to you in ' +
        'the terminal. Call it when they say "this", "here" or "the selected code" and give no code. Lines ' +
        'count from 1. The text of secrets is withheld: do not read it by other means.',
      inputSchema: toolSchema(nothing),
      outputSchema: toolSchema(selectionAnswer),
      annotations: READ_ONLY,
    },
    async () => structuredResult(await links.request(getSelection, {})),
  );
  server.registerTool(
    'get_diagnostics',
    {
      title: 'Get the editor’s problems',
      description:
        "Returns the errors and warnings that VS Code's language servers and linters show now, worst first. " +
        'Call it when the user mentions a problem in the editor, or for a quick check after an edit. Many ' +
        'languages check only open files, a moment after a change, so an empty list does not replace a build.',
      inputSchema: toolSchema(diagnosticsQuery),
      outputSchema: toolSchema(diagnosticsAnswer),
      annotations: READ_ONLY,
    },
    async (query) => structuredResult(await links.request(getDiagnostics, query)),
  );
  server.registerTool(
    'show_code',
    {
      title: 'Show code to the user',
      description:
        "Reveals and highlights lines of a file in the user's VS Code, without taking their keyboard or " +
        'changing their selection. Call it to point at the one place that your answer is about; each call ' +
        'replaces the last highlight. It changes no file and returns no code.',
      inputSchema: toolSchema(codeToShow),
      outputSchema: toolSchema(shownCode),
      annotations: {
        readOnlyHint: false,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: false,
      },
    },
    async (place) => structuredResult(await links.request(showCode, place)),
  );
}
