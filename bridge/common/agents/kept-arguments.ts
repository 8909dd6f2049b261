import { findSecrets } from '../base/secrets';
import { programOf } from './catalog';
import { SERVER_NAME } from './connection';
import type { AgentDefinition } from './definition';

/** What a run's command line says about resuming it. It holds no prompt and no secret. */
export interface KeptArguments {
  /** The options that a resumed run gets again. */
  readonly options: string[];
  /** The names of the user's other options that had a value. */
  readonly dropped: string[];
  /** What the run was told to resume, which may be a name or a search and no id. */
  readonly resumed?: string;
}

/** In a command as it was typed, the shell would have made something else of such a value. */
const UNEXPANDED = /^~|[$`]/;
const OPTION = /^(--[a-z][\w-]{0,40}|-[a-z])(?:=(.*))?$/is;

/** `dataFolder` tells a launch's own options, which the next launch brings again, from the user's. */
export function keptArguments(
  { resumption, promptArgs = [], args: usual = [] }: AgentDefinition,
  commandLine: readonly string[],
  dataFolder: string,
): KeptArguments {
  const { kept = { flags: [], valued: [] }, idArguments = [], needsSeparateValues } = resumption ?? {};
  const { args } = programOf(commandLine);
  const promptOpener = promptArgs[0]?.split('=')[0];
  const [options, dropped] = [[] as string[], new Set<string>()];
  let resumed: string | undefined;
  for (const [index, arg] of args.entries()) {
    const [, name = arg, joined] = OPTION.exec(arg) ?? [];
    // macOS gives a command line as one text, where a prompt's words would pass for options.
    if (arg === '--' || (name === promptOpener && joined !== undefined)) break;
    const next = args[index + 1];
    const value = joined ?? (next?.startsWith('-') ? undefined : next);
    if (kept.flags.includes(arg)) options.push(arg);
    else if (value === undefined || name === promptOpener || usual.includes(arg)) continue;
    else if (idArguments.includes(name)) resumed = value;
    else if (kept.valued.includes(name) && findSecrets(value).length === 0 && !UNEXPANDED.test(value))
      options.push(...(name.startsWith('--') && !needsSeparateValues ? [`${name}=${value}`] : [name, value]));
    else if (OPTION.test(arg) && !value.includes(dataFolder) && !value.includes(SERVER_NAME))
      dropped.add(name);
  }
  return { options, dropped: [...dropped], resumed };
}
