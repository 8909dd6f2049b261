import type { McpRequestContext, McpServer } from '@modelcontextprotocol/server';
import { listAgents } from '../common/protocol/mail-messages';
import type { WindowLinks } from '../link/window-links';

const URI = 'status://agents';
const MIME_TYPE = 'application/json';

/** Gives the function that tells subscribers of an update. */
export function registerAgentsResource(
  server: McpServer,
  links: WindowLinks,
  { era }: McpRequestContext,
): () => void {
  server.server.registerCapabilities({ resources: { subscribe: true, listChanged: false } });
  server.registerResource(
    'agents',
    URI,
    {
      title: 'Agent sessions',
      description:
        'The agent sessions in your editor window, each with its id, folder, status and summary. Yours has ' +
        '"self": true. Subscribers hear when a session finishes, when all are done and when a message arrives.',
      mimeType: MIME_TYPE,
    },
    async () => {
      const text = JSON.stringify(await links.request(listAgents, {}), undefined, 2);
      return { contents: [{ uri: URI, mimeType: MIME_TYPE, text }] };
    },
  );

  // On the 2026 protocol the SDK keeps the subscriptions, and drops an update that has none.
  let wanted = era === 'modern';
  if (era === 'legacy') {
    const setWanted = (uri: string, value: boolean): object => {
      if (uri !== URI) throw new Error(`The only resource is ${URI}.`);
      wanted = value;
      return {};
    };
    server.server.setRequestHandler('resources/subscribe', ({ params }) => setWanted(params.uri, true));
    server.server.setRequestHandler('resources/unsubscribe', ({ params }) => setWanted(params.uri, false));
  }
  return () => {
    // A client that has gone ends this process through stdin.
    if (wanted) server.server.sendResourceUpdated({ uri: URI }).catch(() => undefined);
  };
}
