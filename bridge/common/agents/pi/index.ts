import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writtenAt } from '../../base/files';
import { isRecord, parseJson, textAt, valueAt } from '../../base/values';
import { bridgeEntries, folderFrom, SERVER_NAME, type UserPlace } from '../connection';
import { PROMPT_PLACEHOLDER, type AgentDefinition, type Answer, type ProbeTools } from '../definition';
import { inAnyOf, type Conversation, type RunPlace } from '../resumption';
import { bridgeExtension, channelExtension, hooksExtension, server } from './extensions';
import { screen } from './screen';
import { signals } from './signals';

const EXTENSIONS = { bridge: bridgeExtension, hooks: hooksExtension, channel: channelExtension };
type Part = keyof typeof EXTENSIONS;
const fileOf = (part: Part): string => `${SERVER_NAME}-${part}.js`;

/** What Node runs, for the moment before pi replaces its whole command line with "pi". */
const OWN_SCRIPT = /[\\/](\.?bin[\\/]pi$|pi-coding-agent[\\/])/;

const SESSION_FILE = /^[^_]+_(.+)\.jsonl$/;

const underHome = (folder: string, home: string): string => folder.replace(/^~(?=$|[\\/])/, () => home);
const agentFolder = ({ home, environment }: UserPlace): string =>
  underHome(folderFrom(environment.PI_CODING_AGENT_DIR, '~/.pi/agent'), home);

/** Parsing more would stall the editor, for an answer that may as well be "unknown". */
const MAX_PARSED_LENGTH = 2e6;

/** Dozens of variables can hold a key too, so no credential in its files is not "no". */
async function signedIn(tools: ProbeTools): Promise<Answer> {
  const read = async (name: string) => {
    const text = (await tools.read(join(agentFolder(tools), name))) ?? '';
    return text.length > MAX_PARSED_LENGTH ? undefined : parseJson(text);
  };
  const valuesOf = (value: unknown) => (isRecord(value) ? Object.values(value) : []);
  const providers = valuesOf(valueAt(await read('models.json'), ['providers']));
  const hasKey = providers.some((provider) => textAt(provider, 'apiKey') !== undefined);
  return hasKey || valuesOf(await read('auth.json')).length > 0 ? 'yes' : 'unknown';
}

async function conversationsIn(place: RunPlace): Promise<(Conversation & { transcript: string })[]> {
  const project = `--${place.folder.replace(/^[\\/]/, '').replace(/[\\/:]/g, '-')}--`;
  const usual = join(agentFolder(place), 'sessions', project);
  const folder = underHome(folderFrom(place.environment.PI_CODING_AGENT_SESSION_DIR, usual), place.home);
  return (await readdir(folder).catch(() => [])).flatMap((name) => {
    const id = SESSION_FILE.exec(name)?.[1];
    return id === undefined ? [] : { id, transcript: join(folder, name) };
  });
}

/** A conversation has no file before its first message. A setting can move the files, so only a hook's path is sure. */
async function exists({ id, transcript }: Conversation, place: RunPlace): Promise<Answer> {
  if (transcript !== undefined) return inAnyOf([transcript]);
  return (await conversationsIn(place)).some((saved) => saved.id === id) ? 'yes' : 'unknown';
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
    latestFlags: ['--continue', '-c', '--resume', '-r'],
    spentOptions: ['--model', '--provider', '--thinking'],
    needsSeparateValues: true,
    exists,
    writtenSince: async (since, place) =>
      (await conversationsIn(place)).filter(({ transcript }) => writtenAt(transcript) >= since),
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
