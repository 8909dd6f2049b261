import { NODE_22_PROGRAMS } from '../../../../scripts/agent-cache';
import { type Recipe, MADE_UP_KEY, usualKeys } from './recipe';

/** pi asks for no permission by itself. Its users add an extension such as this one. */
const PERMISSION_GATE = `export default (pi) => {
  pi.on('tool_call', async ({ toolName, input }, context) => {
    if (toolName !== 'bash' || (await context.ui.confirm('Run this command?', input.command))) return;
    context.abort();
    return { block: true, reason: 'The user said no.' };
  });
};
`;

export const pi: Recipe = {
  id: 'pi',
  nodeFolder: NODE_22_PROGRAMS,
  asksForMcpTools: false,
  signedIn: 'yes',
  files: ({ modelUrl }) => ({
    '.pi/agent/models.json': {
      providers: {
        mock: {
          baseUrl: `${modelUrl}/v1`,
          api: 'openai-completions',
          apiKey: MADE_UP_KEY,
          models: [{ id: 'mock' }],
        },
      },
    },
    '.pi/agent/settings.json': { defaultProvider: 'mock', defaultModel: 'mock' },
    '.pi/agent/extensions/gate.js': PERMISSION_GATE,
  }),
  environment: () => ({ PI_OFFLINE: '1' }),
  ready: /%\/\d+k/,
  dialog: /Run this command\?/,
  keys: usualKeys,
};
