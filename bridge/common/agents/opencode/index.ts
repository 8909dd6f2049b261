import { PROMPT_PLACEHOLDER, type AgentDefinition, type AgentProbe } from '../definition';
import { connection } from './connection';
import { resumption } from './resumption';
import { screen } from './screen';
import { signals } from './signals';

const probe: AgentProbe = {
  folders: ['.opencode/bin'],
  // It also works with a provider from its config, or with free models, so no credential is not "no".
  async signedIn({ run }) {
    // Without the flag, which opencode 1 refuses, opencode 2 starts its background server. That resumes broken-off turns.
    const isFirst = /^\D*[01]\./.test((await run(['--version']))?.stdout ?? '');
    const listed = await run(isFirst ? ['auth', 'list'] : ['auth', 'list', '--standalone']);
    const credential = /(?<!\d)[1-9]\d* (credential|environment variable)| (stored|environment)$/m;
    return credential.test(listed?.stdout ?? '') ? 'yes' : 'unknown';
  },
};

export const opencode: AgentDefinition = {
  id: 'opencode',
  name: 'opencode',
  command: 'opencode',
  aliases: ['opencode2'],
  npmPackage: 'opencode-ai',
  mcpClientNames: ['opencode'],
  headless: {
    flags: ['-v'],
    subcommands: [
      ...['acp', 'agent', 'auth', 'completion', 'db', 'debug', 'export', 'github', 'import', 'mcp', 'models'],
      ...['plug', 'plugin', 'providers', 'run', 'serve', 'session', 'stats', 'uninstall', 'upgrade', 'web'],
      // opencode 2's `api` and `service` end at once, and in opencode 1 those words name a folder to work in.
      ...['pair', 'reload', 'update'],
    ],
    valued: ['--agent', '-m', '--model', '--prompt', '-s', '--session'],
  },
  paste: { keepsTabs: true, expandsMentions: false },
  screen,
  channelRefuses: 'shell',
  // The animations of opencode 2 can put its screen seconds behind, and its channel takes a prompt during a turn.
  screenLagMs: 5000,
  promptArgs: [`--prompt=${PROMPT_PLACEHOLDER}`],
  accountVariables: ['OPENCODE_CONFIG_DIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME'],
  signals,
  resumption,
  probe,
  connection,
};
