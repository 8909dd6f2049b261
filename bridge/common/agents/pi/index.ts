import { access, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../base/errors';
import { isRecord, parseJson, textAt, valueAt } from '../../base/values';
import { bridgeEntries, folderFrom, SERVER_NAME, type UserPlace } from '../connection';
import { PROMPT_PLACEHOLDER, type AgentDefinition, type Answer, type ProbeTools } from '../definition';
import type { Conversation, RunPlace } from '../resumption';
import { bridgeExtension, channelExtension, hooksExtension, server } from './extensions';
import { screen } from './screen';
import { signals } from './signals';

const EXTENSIONS = { bridge: bridgeExtension, hooks: hooksExtension, channel: channelExtension };
type Part = keyof typeof EXTENSIONS;
const fileOf = (part: Part): string => `${SERVER_NAME}-${part}.js`;

/** What Node runs, for the moment before pi replaces its whole command line with "pi". */
const OWN_SCRIPT = /[\\/](\.?bin[\\/]pi$|pi-coding-agent[\\/])/;

function agentFolder({ home, environment }: UserPlace): string {
  return folderFrom(environment.PI_CODING_AGENT_DIR, '~/.pi/agent').replace(/^~(?=$|[\\/])/, () => home);
}

/** Dozens of variables can hold a key too, so no credential in its files is not "no". */
async function signedIn(tools: ProbeTools): Promise<Answer> {
  const read = async (name: string) => parseJson((await tools.read(join(agentFolder(tools), name))) ?? '');
  const valuesOf = (value: unknown) => (isRecord(value) ? Object.values(value) : []);
  const providers = valuesOf(valueAt(await read('models.json'), ['providers']));
  const hasKey = providers.some((provider) => textAt(provider, 'apiKey') !== undefined);
  return hasKey || valuesOf(await read('auth.json')).length > 0 ? 'yes' : 'unknown';
}

/** A conversation has no file before its first message. A setting can move the files, so only a hook's path is sure. */
async function exists({ id, transcript }: Conversation, place: RunPlace): Promise<Answer> {
  if (transcript !== undefined) {
    return access(transcript).then(
      () => 'yes',
      (error: unknown) => (codeOf(error) === 'ENOENT' ? 'no' : 'unknown'),
    );
  }
  const project = `--${place.folder.replace(/^[\\/]/, '').replace(/[\\/:]/g, '-')}--`;
  const names = await readdir(join(agentFolder(place), 'sessions', project)).catch(() => []);
  return names.some((name) => name.endsWith(`_${id}.jsonl`)) ? 'yes' : 'unknown';
}

export const pi: AgentDefinition = {
  id: 'pi',
  name: 'pi',
  command: 'pi',
  npmPackage: '@earendil-works/pi-coding-agent',
  mcpClientNames: ['pi'],
  headless: {
    flags: ['-p', '--print', '--mode', '--export', '--list-models', '-v'],
    subcommands: ['auth', 'config', 'install', 'list', 'mcp', 'remove', 'uninstall', 'update'],
  },
  isInDoubt: ([, script = '']) => !OWN_SCRIPT.test(script),
  paste: { keepsTabs: false, expandsMentions: false },
  screen,
  signals,
  promptArgs: ['--', PROMPT_PLACEHOLDER],
  accountVariables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  probe: { ownVersion: /^v?\d\S*\s*$/m, signedIn },

  resumption: {
    args: (id) => ['--session', id],
    pickerArgs: ['--resume'],
    idArguments: ['--session', '--session-id'],
    // The conversation itself keeps its model and thinking level.
    kept: {
      flags: [
        ...['--no-tools', '-nt', '--no-builtin-tools', '-nbt', '--no-extensions', '-ne', '--no-mcp'],
        ...['--no-skills', '-ns', '--no-context-files', '-nc', '--no-approve', '-na', '--offline'],
      ],
      valued: ['--agent-dir', '--session-dir', '--tools', '-t', '--exclude-tools', '-xt', '--tui-mode'],
    },
    exists,
  },

  connection: {
    files(context) {
      const [folder, { launcher }] = [agentFolder(context), context];
      return [
        {
          path: join(folder, 'mcp.json'),
          format: 'json',
          entries: bridgeEntries('mcpServers', server(launcher)),
        },
        ...(['hooks', 'channel'] as const).map((purpose) => ({
          path: join(folder, 'extensions', fileOf(purpose)),
          purpose,
          text: EXTENSIONS[purpose](launcher),
        })),
      ];
    },
    notices: { bridge: 'pi runs MCP tools without asking, send_message too, unless an extension stops it.' },
    launch({ launcher, needs, addFiles }) {
      const parts = (['bridge', 'hooks', 'channel'] as const).filter((part) => needs.has(part));
      const folder = addFiles(
        Object.fromEntries(parts.map((part) => [fileOf(part), EXTENSIONS[part](launcher)])),
      );
      return { args: parts.flatMap((part) => ['--extension', join(folder, fileOf(part))]) };
    },
  },
};
