import { readFile } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import * as z from 'zod/mini';
import { codeOf, messageOf } from '../base/errors';
import { isShell } from '../platform/processes';
import { StoredFormat } from '../store/formats';
import { agentOfCommandLine, builtInAgents, type Catalog } from './catalog';
import { PROMPT_PLACEHOLDER, type AgentDefinition } from './definition';

const TEXT = 'must be text';
const word = z.string(TEXT).check(z.regex(/^\P{Cc}*$/u, 'must hold no control character'));
const filledWord = word.check(z.regex(/\S/, 'must not be empty'));
const words = z.array(word, 'must be a list of texts');
const fields = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject(shape, `must be an object with no keys but ${Object.keys(shape).join(', ')}`);

/** One item of the setting `socraticShell.agents`. */
const userAgent = fields({
  id: z
    .string(TEXT)
    .check(z.regex(/^[a-z][a-z0-9-]{0,39}$/, 'must be a lower-case word, such as "my-agent"')),
  name: filledWord,
  command: filledWord.check(
    z.refine(
      (command) => isAbsolute(command) || /^~[\\/]/.test(command) || !/[\s\\/]/.test(command),
      'must be the name of a program or its absolute path, with any arguments in "args"',
    ),
    z.refine((command) => !isShell(command), 'cannot be a shell, which would run a question as a command'),
  ),
  args: z.optional(words),
  promptArgs: z.optional(
    words.check(
      z.refine(
        (args) => args.some((arg) => arg.includes(PROMPT_PLACEHOLDER)),
        `must hold ${PROMPT_PLACEHOLDER}`,
      ),
    ),
  ),
  headless: z.optional(fields({ flags: z.optional(words), subcommands: z.optional(words) })),
});

const agentsFormat = new StoredFormat(1, z.object({ agents: z.unknown() }));

export interface UserCatalog {
  /** The built-in agents and the user's valid ones. Of two that a process could be, it is the earlier. */
  readonly catalog: Catalog;
  /** One sentence for each item that was left out. */
  readonly problems: readonly string[];
}

const withoutOwn = (problem: string): UserCatalog => ({ catalog: builtInAgents, problems: [problem] });

/** The ids that the setting has never allowed. An agent that was built in later gives way to the user's entry. */
const RESERVED_IDS = ['claude', 'codex', 'gemini', 'opencode', 'copilot'];
const reservedAgents = builtInAgents.filter(({ id }) => RESERVED_IDS.includes(id));
const laterAgents = builtInAgents.filter(({ id }) => !RESERVED_IDS.includes(id));

/**
 * An entry that runs one of `laterAgents` gains what is known of that agent. It is still started as the entry
 * says, and never run for a probe.
 */
function definitionOf(entry: z.infer<typeof userAgent>): AgentDefinition {
  const { id, command, args = [], headless: { flags = [], subcommands = [] } = {} } = entry;
  const own = { ...entry, mcpClientNames: [], headless: { flags, subcommands } };
  const run = agentOfCommandLine(laterAgents, [command, ...args]);
  // A script such as qwen-work, or a package for npx.
  const words = [basename(command), ...args].join(' ').split(/[^a-z0-9]+/);
  const base = run ?? laterAgents.find((agent) => agent.id === id && words.includes(id));
  if (!base) return own;

  // Settings are connected once, under the built-in id.
  const { mcpClientNames, connection } = base.id === id ? base : { ...own, connection: undefined };
  const known = {
    ...base,
    ...own,
    mcpClientNames,
    basedOn: base.id,
    probe: undefined,
    isUntested: undefined,
  };
  // Another program's options are its own, and it may not pass ours on.
  if (!run) {
    const withoutLaunch = connection && { ...connection, launch: undefined };
    return { ...known, promptArgs: entry.promptArgs, resumption: undefined, connection: withoutLaunch };
  }
  const headless = {
    ...run.headless,
    flags: [...flags, ...run.headless.flags],
    subcommands: [...subcommands, ...run.headless.subcommands],
  };
  return { ...known, headless, connection };
}

/** Builds the catalog from the value of the setting. A bad item costs only itself. */
export function catalogWith(setting: unknown): UserCatalog {
  const items: unknown = setting ?? [];
  if (!Array.isArray(items)) return withoutOwn('socraticShell.agents must be a list.');
  const catalog: AgentDefinition[] = [...reservedAgents];
  const problems: string[] = [];
  for (const [index, item] of items.entries()) {
    const { data, error } = userAgent.safeParse(item);
    const where = `socraticShell.agents, item ${index + 1}`;
    if (!data) {
      const faults = error.issues.map(({ path, message }) =>
        [path.join('.'), message].filter(Boolean).join(' '),
      );
      problems.push(`${where}: ${faults.join('; ')}.`);
    } else if (catalog.some(({ id }) => id === data.id)) {
      problems.push(`${where}: the id "${data.id}" is taken.`);
    } else {
      catalog.push(definitionOf(data));
    }
  }
  const others = laterAgents.filter((agent) => !catalog.some(({ id }) => id === agent.id));
  return { catalog: [...catalog, ...others], problems };
}

const storePath = (dataFolder: string): string => join(dataFolder, 'agents.json');

/** Mirrors the setting to where the command line and the bridge read it. */
export function saveUserAgents(dataFolder: string, setting: unknown): void {
  agentsFormat.write(storePath(dataFolder), { agents: setting ?? [] });
}

/** The catalog as last mirrored. A damaged file is one of the problems, and leaves the built-in agents. */
export async function loadCatalog(dataFolder: string): Promise<UserCatalog> {
  const path = storePath(dataFolder);
  try {
    const stored = agentsFormat.parse(await readFile(path, 'utf8'));
    if (stored) return catalogWith(stored.agents);
    return withoutOwn(`${path} is damaged or from a newer version. Reload the editor to write it again.`);
  } catch (error) {
    return codeOf(error) === 'ENOENT'
      ? catalogWith([])
      : withoutOwn(`${path} cannot be read. ${messageOf(error)}`);
  }
}
