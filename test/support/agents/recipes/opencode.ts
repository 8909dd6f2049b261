import { type Recipe, MADE_UP_KEY, ESCAPE, usualKeys } from './recipe';

export const opencode: Recipe = {
  id: 'opencode',
  asksForMcpTools: false,
  signedIn: 'unknown',
  files: ({ modelUrl }) => ({
    '.config/opencode/opencode.json': {
      $schema: 'https://opencode.ai/config.json',
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${modelUrl}/v1`, apiKey: MADE_UP_KEY },
          models: { mock: { name: 'mock' } },
        },
      },
      model: 'mock/mock',
      permission: { bash: 'ask' },
    },
  }),
  environment: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  }),
  ready: /ctrl\+p commands/,
  dialog: /Permission required/,
  keys: { ...usualKeys, interrupt: [ESCAPE, ESCAPE] },
};
