import { type Recipe, MADE_UP_KEY, ESCAPE, usualKeys } from './recipe';

export const copilot: Recipe = {
  id: 'copilot',
  asksForMcpTools: true,
  signedIn: 'yes',
  files: ({ folders }) => ({
    '.copilot/config.json': { trustedFolders: folders, askedSetupTerminals: ['vscode'], banner: 'never' },
  }),
  environment: ({ modelUrl }) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
    COPILOT_MODEL: 'mock',
  }),
  ready: /\/ commands/,
  locks: { folder: '.copilot/session-state', name: /^inuse\.(\d+)\./ },
  dialog: /Do you want to/,
  keys: { ...usualKeys, interrupt: [ESCAPE, ESCAPE] },
};
