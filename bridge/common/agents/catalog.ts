import { isShell, programName } from '../platform/processes';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { PROMPT_PLACEHOLDER, type AgentDefinition } from './definition';
import { gemini } from './gemini';
import { opencode } from './opencode';

export type Catalog = readonly AgentDefinition[];

export const builtInAgents: Catalog = [claude, codex, gemini, opencode, copilot];

const INTERPRETER = /^(node|nodejs|bun|deno|python[\d.]*)$/;
const ENTRY_FILE = /^(cli|index|main|npm-loader)$/;
const INFORMATION_FLAGS = ['--help', '-h', '--version'];

/** The script or binary that a command line runs, and its arguments, without any interpreter's. */
export function programOf(commandLine: readonly string[]): { file: string; args: readonly string[] } {
  const interpreted = INTERPRETER.test(programName(commandLine[0] ?? ''));
  const index = interpreted ? commandLine.findIndex((word, at) => at > 0 && !word.startsWith('-')) : 0;
  return { file: commandLine[index] ?? '', args: commandLine.slice(index + 1) };
}

export function agentOfCommandLine(
  catalog: Catalog,
  commandLine: readonly string[],
): AgentDefinition | undefined {
  const running = programOf(commandLine);
  const file = running.file.replaceAll('\\', '/');
  const name = programName(file);
  if (name === '' || isShell(name)) return undefined;
  return catalog.find(({ command, args = [], npmPackage }) => {
    // A package also ships helpers such as ripgrep, so only its entry files count.
    if (npmPackage !== undefined && file.includes(`/node_modules/${npmPackage}/`) && ENTRY_FILE.test(name))
      return true;
    // The words before its first option tell `goose session` from any other use of `goose`.
    const own = programOf([command, ...args]);
    const firstOption = own.args.findIndex((arg) => arg.startsWith('-'));
    const words = firstOption < 0 ? own.args : own.args.slice(0, firstOption);
    return name === programName(own.file) && words.every((word) => running.args.includes(word));
  });
}

export function agentOfClientName(catalog: Catalog, clientName: string): AgentDefinition | undefined {
  return catalog.find(({ mcpClientNames }) => mcpClientNames.includes(clientName));
}

/** The argument that makes this run headless, if there is one. Errs towards headless: nothing is typed there. */
export function headlessArgument(agent: AgentDefinition, commandLine: readonly string[]): string | undefined {
  const { args } = programOf(commandLine);
  // macOS gives a command line as one text, where an opening prompt's words would pass for options.
  const [opener = ''] =
    agent.promptArgs?.find((arg) => arg.includes(PROMPT_PLACEHOLDER))?.split(PROMPT_PLACEHOLDER) ?? [];
  const end = args.findIndex((arg) => arg === '--' || (opener !== '' && arg.startsWith(opener)));
  const options = end < 0 ? args : args.slice(0, end);
  const flags = [...agent.headless.flags, ...INFORMATION_FLAGS];
  const flag = flags.find((name) => options.some((arg) => arg === name || arg.startsWith(`${name}=`)));
  if (flag !== undefined) return flag;
  for (const [index, arg] of options.entries()) {
    if (arg.startsWith('-')) continue;
    if (agent.headless.subcommands.includes(arg)) return arg;
    // A word after an option may be that option's value, with the subcommand still to come.
    if (!options[index - 1]?.startsWith('-')) break;
  }
  return undefined;
}
