import { type Recipe, MADE_UP_KEY, usualKeys, each } from './recipe';

export const claude: Recipe = {
  id: 'claude',
  asksForMcpTools: true,
  signedIn: 'yes',
  files: ({ folders }) => ({
    '.claude.json': {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)] },
      projects: each(folders, { hasTrustDialogAccepted: true }),
    },
    '.claude/settings.json': { permissions: { defaultMode: 'default' } },
  }),
  environment: ({ modelUrl }) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    // Otherwise it looks for an editor to install its own extension into.
    CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL: '1',
  }),
  ready: /manual mode on/,
  dialog: /Do you want to/,
  keys: usualKeys,
};
