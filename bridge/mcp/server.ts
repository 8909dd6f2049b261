import { McpServer, type McpRequestContext } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { PRODUCT_VERSION } from '../common/base/version';
import type { WindowLinks } from '../link/window-links';
import { registerAgentsResource } from './agents-resource';
import { registerAttachmentTool } from './attachment-tool';
import { clientNameIn } from './client-name';
import { registerEditorTools } from './editor-tools';
import { registerMailTools } from './mail-tools';
import { registerStatusTool } from './status-tool';

const INSTRUCTIONS =
  'Socratic Shell links you to the VS Code window that has your terminal. Prompts that begin with ' +
  '"From the editor" are the user\'s questions about code there.';

function createServer(links: WindowLinks, context: McpRequestContext): McpServer {
  const server = new McpServer(
    { name: 'socratic-shell', version: PRODUCT_VERSION },
    { instructions: INSTRUCTIONS },
  );
  registerAttachmentTool(server, links);
  registerEditorTools(server, links);
  registerStatusTool(server, links);
  registerMailTools(server, links);
  links.onAgentsUpdate(registerAgentsResource(server, links, context));
  return server;
}

/** Serves MCP on stdin and stdout. Resolves when stdin ends. */
export function serve(links: WindowLinks): Promise<void> {
  const transport = new StdioServerTransport();
  serveStdio((context) => createServer(links, context), { transport });

  // The two protocol versions name the client in different places, and both pass through here.
  const forward = transport.onmessage;
  transport.onmessage = (message) => {
    const name = clientNameIn(message);
    if (name !== undefined) {
      links.identify(name);
      transport.onmessage = forward;
    }
    forward?.(message);
  };
  return new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve));
}
