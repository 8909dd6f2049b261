import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AGENT_PROGRAMS } from '../../../scripts/agent-cache';

export interface Stage {
  /** A temporary home. The five agents can share one. */
  home: string;
  /** The real paths of the folders that the agent is to trust. */
  folders: string[];
  modelUrl: string;
}

/** How to run one real agent offline, and how to work its screen. */
export interface Recipe {
  id: string;
  /** Files under the home. An object is written as JSON. */
  files(stage: Stage): Record<string, string | object>;
  environment(stage: Stage): Record<string, string>;
  /** On the screen once the input box takes text. */
  ready: RegExp;
  /** On the screen while a permission dialog is open. */
  dialog: RegExp;
  asksForMcpTools: boolean;
  /** What the sign-in probe makes of this set-up. */
  signedIn: 'yes' | 'unknown';
  /** The dialog about new hooks, where the agent has one. */
  hookTrust?: { dialog: RegExp; accept: string[] };
  /** The lock files that a kill leaves under the home. The name's group is the PID. */
  locks?: { folder: string; name: RegExp };
  /** Each key is a write of its own, KEY_GAP_MS after the last. */
  keys: { approve: string[]; deny: string[]; interrupt: string[] };
}

export const KEY_GAP_MS = 200;
const MADE_UP_KEY = 'made-up-key-for-the-mock-model';
const [ENTER, ESCAPE, DOWN] = ['\r', '\x1b', '\x1b[B'];
const usualKeys = { approve: [ENTER], deny: [ESCAPE], interrupt: [ESCAPE] };
const each = (folders: string[], value: unknown) => Object.fromEntries(folders.map((path) => [path, value]));

const claude: Recipe = {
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

const codex: Recipe = {
  id: 'codex',
  asksForMcpTools: true,
  signedIn: 'unknown',
  files: ({ folders, modelUrl }) => ({
    '.codex/config.toml': [
      'model = "mock"',
      'model_provider = "mock"',
      'check_for_update_on_startup = false',
      'approval_policy = "on-request"',
      'sandbox_mode = "read-only"',
      '\n[analytics]\nenabled = false',
      '\n[feedback]\nenabled = false',
      '\n[features]\ndaemon_updates = false',
      `\n[model_providers.mock]\nname = "mock"\nbase_url = "${modelUrl}/v1"`,
      'wire_api = "responses"\nenv_key = "MOCK_MODEL_KEY"',
      ...folders.map((folder) => `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"`),
      '',
    ].join('\n'),
  }),
  environment: () => ({ MOCK_MODEL_KEY: MADE_UP_KEY }),
  ready: /mock default/,
  dialog: /Would you like to|Allow the .* MCP server/,
  hookTrust: { dialog: /Hooks need review/, accept: [DOWN, ENTER] },
  keys: usualKeys,
};

const gemini: Recipe = {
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

const opencode: Recipe = {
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

const copilot: Recipe = {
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

export const RECIPES = [claude, codex, gemini, opencode, copilot];
export const recipeWithId = (id: string) => RECIPES.find((recipe) => recipe.id === id)!;

export interface PreparedAgent {
  /** The absolute path of the program in the test cache. */
  program: string;
  /** The agent's whole environment. */
  environment: Record<string, string>;
  /** A line for any POSIX shell, which runs the program with that environment and no other. */
  shellLine(args?: readonly string[], extraEnvironment?: Record<string, string>): string;
}

/** Writes the agent's own settings afresh, so call it before Connect. */
export function prepareAgent(recipe: Recipe, stage: Stage): PreparedAgent {
  for (const [name, content] of Object.entries(recipe.files(stage))) {
    const file = join(stage.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
  const program = join(AGENT_PROGRAMS, recipe.id);
  const environment = {
    HOME: stage.home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    TERM_PROGRAM: 'vscode',
    ...recipe.environment(stage),
  };
  const shellLine = (args: readonly string[] = [], extraEnvironment = {}) => {
    const variables = Object.entries({ ...environment, ...extraEnvironment }).map((pair) => pair.join('='));
    const words = [...variables, program, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    return `/usr/bin/env -i ${words.join(' ')}`;
  };
  return { program, environment, shellLine };
}
