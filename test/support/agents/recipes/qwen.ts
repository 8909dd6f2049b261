import { NODE_22_PROGRAMS } from '../../../../scripts/agent-cache';
import { type Recipe, MADE_UP_KEY, usualKeys, each } from './recipe';

export const qwen: Recipe = {
  id: 'qwen',
  nodeFolder: NODE_22_PROGRAMS,
  asksForMcpTools: true,
  signedIn: 'yes',
  files: ({ folders }) => ({
    '.qwen/settings.json': {
      security: { auth: { selectedType: 'openai' }, folderTrust: { enabled: true } },
      tools: { approvalMode: 'default', useRipgrep: false },
      // Each would ask the model again after a turn, and so take a reply from the script.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ui: { enableFollowupSuggestions: false },
      ide: { hasSeenNudge: true },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    },
    '.qwen/trustedFolders.json': each(folders, 'TRUST_FOLDER'),
  }),
  environment: ({ home, modelUrl }) => ({
    // A killed run leaves its socket there.
    XDG_RUNTIME_DIR: home,
    OPENAI_API_KEY: MADE_UP_KEY,
    OPENAI_BASE_URL: `${modelUrl}/v1`,
    OPENAI_MODEL: 'mock',
  }),
  ready: /Type your message|Press 'i' for/,
  dialog: /Yes, allow once/,
  keys: usualKeys,
};
