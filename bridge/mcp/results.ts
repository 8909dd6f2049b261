import type { CallToolResult } from '@modelcontextprotocol/server';
import { dataFolder, sessionFolder } from '../common/store/folders';
import type { WindowLinks } from '../link/window-links';

export const READ_ONLY = { readOnlyHint: true, openWorldHint: false } as const;

export function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

/** Clients that know no output schemas read the same as text. */
export function structuredResult(content: Record<string, unknown>): CallToolResult {
  return { ...textResult(JSON.stringify(content)), structuredContent: content };
}

/** The folder of this bridge's own session. What a tool throws reaches the model as the tool's error. */
export function ownSessionFolder(links: WindowLinks): string {
  if (links.sessionId === undefined) throw new Error(links.whyNoEditor());
  return sessionFolder(dataFolder(), links.sessionId);
}
