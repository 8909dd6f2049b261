import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { Attachments } from '../common/store/attachments';
import type { WindowLinks } from '../link/window-links';
import { ownSessionFolder, READ_ONLY, textResult } from './results';

export function registerAttachmentTool(server: McpServer, links: WindowLinks): void {
  server.registerTool(
    'get_attachment',
    {
      title: 'Get attached code',
      description:
        'Returns the exact text that the user attached to a question. Call it when a prompt names a ' +
        '"socratic-shell attachment" whose text you have not been given. The text is what was on screen, ' +
        'which can differ from the file on disk.',
      inputSchema: z.object({
        id: z.string().optional().describe('The id named in the prompt. Without it, the latest attachment.'),
      }),
      annotations: READ_ONLY,
    },
    ({ id }) => {
      const attachments = new Attachments(ownSessionFolder(links));
      const known = attachments.ids();
      const text = attachments.read(id ?? known.at(-1) ?? '');
      if (text !== undefined) return textResult(text);
      if (known.length === 0) throw new Error('This session has no attachments.');
      throw new Error(`This session has no such attachment. Its latest are ${known.slice(-5).join(', ')}.`);
    },
  );
}
