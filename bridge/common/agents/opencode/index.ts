import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isRecord, parseJson, textAt, valueAt } from '../../base/values';
import { bridgeCommand, bridgeEntries, folderFrom, SERVER_NAME, type LaunchContext } from '../connection';
import { PROMPT_PLACEHOLDER, type AgentDefinition, type AgentReport } from '../definition';
import { opencodePlugin } from './plugin';
import {
  activityLine,
  hookReader,
  patchedFile,
  toolActivity,
  toolCall,
  writingTools,
  type HookReaders,
  type ToolPhrases,
} from '../readers';
import { screen } from './screen';
import { tuiPlugin } from './tui-plugin';

const TOOLS: ToolPhrases = {
  bash: ['Running', 'command'],
  edit: ['Editing', 'filePath'],
  write: ['Editing', 'filePath'],
  apply_patch: ['Editing', 'filePath'],
  read: ['Reading', 'filePath'],
  grep: ['Searching for', 'pattern'],
  glob: ['Searching for', 'pattern'],
  webfetch: ['Fetching', 'url'],
  task: ['Delegating:', 'description'],
};
const DIALOGS: ToolPhrases = { bash: ['Running', 'command'], edit: ['Editing', 'filepath'] };

function readError(payload: unknown): AgentReport {
  const name = textAt(payload, 'error', 'name');
  if (name === 'MessageAbortedError') return { state: 'idle', ending: 'interrupted' };
  return { state: 'failed', activity: activityLine(textAt(payload, 'error', 'data', 'message') ?? name) };
}

/** The payloads are those of our plugin. */
const HOOKS: HookReaders = {
  'chat.message': (payload) => ({ state: 'working', prompt: textAt(payload, 'prompt') }),
  'tool.execute.before'(payload) {
    const patched = patchedFile(textAt(payload, 'args', 'patchText'));
    const input = patched === undefined ? valueAt(payload, ['args']) : { filePath: patched };
    return {
      state: 'working',
      activity: toolActivity(TOOLS, textAt(payload, 'tool'), input, textAt(payload, 'cwd')),
    };
  },
  'permission.asked'(payload) {
    const [tool, input] = [textAt(payload, 'permission'), valueAt(payload, ['metadata'])];
    return { state: 'waiting', activity: toolActivity(DIALOGS, tool, input, textAt(payload, 'cwd')) };
  },
  'permission.replied': () => ({ state: 'working' }),
  'question.asked': () => ({ state: 'waiting', activity: 'Asking a question' }),
  'question.replied': () => ({ state: 'working' }),
  'question.rejected': () => ({ state: 'working' }),
  'session.error': readError,
  'session.idle'(payload) {
    if (valueAt(payload, ['error']) !== undefined) return readError(payload);
    if (valueAt(payload, ['denied']) === true) return { state: 'idle', ending: 'interrupted' };
    return { state: 'idle', ending: 'normal', reply: textAt(payload, 'reply') };
  },
};

const readHook = hookReader(HOOKS, (payload) => valueAt(payload, ['subagent']) === true);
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

  signals: {
    promptEvent: 'chat.message',
    tellsOfQueuedPrompts: true,
    replyEvent: 'session.idle',
    tools: {
      before: 'tool.execute.before',
      after: ['tool.execute.after'],
      names: writingTools(TOOLS),
      read(payload) {
        const [tool, input] = [textAt(payload, 'tool'), valueAt(payload, ['args'])];
        const call = toolCall(TOOLS, { tool, input, patch: textAt(input, 'patchText'), serverTools: /_/ });
        // The plugin of an earlier release lets the tool run while its hook does.
        return call && valueAt(payload, ['waits']) !== true ? { kind: 'opaque' } : call;
      },
    },
    addToTurn: (text) => text,
    // The answer to a dialog counts even when a sub-agent opened it, since no other signal would clear it.
    readHook: (event, payload) =>
      /^(permission|question)\.re(plied|jected)$/.test(event)
        ? HOOKS[event]?.(payload)
        : readHook(event, payload),
  },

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
