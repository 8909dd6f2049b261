import { type Recipe, MADE_UP_KEY, ENTER, DOWN, usualKeys } from './recipe';

export const codex: Recipe = {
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
