import { type Recipe, MADE_UP_KEY, usualKeys, each } from './recipe';

export const gemini: Recipe = {
  id: 'gemini',
  asksForMcpTools: true,
  signedIn: 'yes',
  files: ({ folders }) => ({
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-flash' },
      ide: { hasSeenNudge: true },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    },
    '.gemini/trustedFolders.json': each(folders, 'TRUST_FOLDER'),
    '.gemini/state.json': { terminalSetupPromptShown: true },
  }),
  environment: ({ modelUrl }) => ({ GEMINI_API_KEY: MADE_UP_KEY, GOOGLE_GEMINI_BASE_URL: modelUrl }),
  ready: /Type your message/,
  dialog: /Allow once/,
  keys: usualKeys,
};
