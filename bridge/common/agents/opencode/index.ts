import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isRecord, parseJson } from '../../base/values';
import { bridgeCommand, bridgeEntries, folderFrom, SERVER_NAME, type LaunchContext } from '../connection';
import { PROMPT_PLACEHOLDER, type AgentDefinition } from '../definition';
import { opencodePlugin } from './plugin';
import { resumption } from './resumption';
import { screen } from './screen';
import { signals } from './signals';
import { tuiPlugin } from './tui-plugin';

const PLUGIN_FILE = `${SERVER_NAME}.js`;
/** It is not in `plugins`, all of which the server loads. */
const TUI_PLUGIN_FILE = `${SERVER_NAME}-tui.js`;
const TUI_PLUGIN_ENTRY = `./${TUI_PLUGIN_FILE}`;

function server(launcher: string) {
  const { command, args } = bridgeCommand(launcher);
  return { type: 'local', command: [command, ...args] };
}

type Variables = Record<string, string>;

function serverVariables({ environment, launcher, needs, addFiles }: LaunchContext): Variables | undefined {
  if (!needs.has('bridge') && !needs.has('hooks')) return {};
  const config = parseJson(folderFrom(environment.OPENCODE_CONFIG_CONTENT, '{}'));
  // The variable may hold the user's own settings, which must not be lost.
  if (!isRecord(config)) return undefined;
  if (needs.has('bridge'))
    config.mcp = { ...(isRecord(config.mcp) && config.mcp), [SERVER_NAME]: server(launcher) };
  if (needs.has('hooks')) {
    const file = join(addFiles({ [PLUGIN_FILE]: opencodePlugin(launcher) }), PLUGIN_FILE);
    config.plugin = [config.plugin ?? [], pathToFileURL(file).href].flat();
  }
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
}

/** A user who has set the variable keeps their file, and asks are typed. */
function tuiVariables({ environment, launcher, needs, addFiles }: LaunchContext): Variables {
  if (!needs.has('channel') || environment.OPENCODE_TUI_CONFIG) return {};
  const files = { 'tui.json': { plugin: [TUI_PLUGIN_ENTRY] }, [TUI_PLUGIN_FILE]: tuiPlugin(launcher) };
  return { OPENCODE_TUI_CONFIG: join(addFiles(files), 'tui.json') };
}

export const opencode: AgentDefinition = {
  id: 'opencode',
  name: 'opencode',
  command: 'opencode',
  npmPackage: 'opencode-ai',
  mcpClientNames: ['opencode'],
  headless: {
    flags: ['-v'],
    subcommands: [
      ...['acp', 'agent', 'auth', 'completion', 'db', 'debug', 'export', 'github', 'import', 'mcp', 'models'],
      ...['plug', 'plugin', 'providers', 'run', 'serve', 'session', 'stats', 'uninstall', 'upgrade', 'web'],
    ],
    valued: ['--agent', '-m', '--model', '--prompt', '-s', '--session'],
  },
  paste: { keepsTabs: true, expandsMentions: false },
  screen,
  channelRefuses: 'shell',
  promptArgs: [`--prompt=${PROMPT_PLACEHOLDER}`],
  accountVariables: ['OPENCODE_CONFIG_DIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME'],
  signals,
  resumption,

  probe: {
    folders: ['.opencode/bin'],
    // It also works with a provider from its config, or with free models, so no credential is not "no".
    signedIn: async ({ run }) =>
      /(?<!\d)[1-9]\d* (credential|environment variable)/.test((await run(['auth', 'list']))?.stdout ?? '')
        ? 'yes'
        : 'unknown',
  },

  connection: {
    files({ home, environment, launcher }) {
      const usual = join(folderFrom(environment.XDG_CONFIG_HOME, join(home, '.config')), 'opencode');
      const folder = folderFrom(environment.OPENCODE_CONFIG_DIR, usual);
      const path = join(folder, 'opencode.json');
      return [
        {
          path,
          alternatives: [path, `${path}c`],
          format: 'json',
          entries: bridgeEntries('mcp', server(launcher)),
        },
        { path: join(folder, 'plugins', PLUGIN_FILE), purpose: 'hooks', text: opencodePlugin(launcher) },
        { path: join(folder, TUI_PLUGIN_FILE), purpose: 'channel', text: tuiPlugin(launcher) },
        {
          // A new tui.json would keep opencode from moving the user's theme and keys there from opencode.json.
          path: join(folder, 'tui.jsonc'),
          alternatives: [join(folder, 'tui.jsonc'), join(folder, 'tui.json')],
          format: 'json',
          entries: [{ purpose: 'channel', path: ['plugin'], value: TUI_PLUGIN_ENTRY, append: true }],
        },
      ];
    },
    notices: {
      bridge: 'opencode runs MCP tools without asking, send_message too, unless its settings say otherwise.',
    },
    launch(context) {
      const variables = serverVariables(context);
      return variables && { args: [], environment: { ...variables, ...tuiVariables(context) } };
    },
  },
};
