import { underAccount, type Account } from '../agents/account';
import type { AgentDefinition } from '../agents/definition';
import { listOf, shellQuote } from '../base/text';
import type { SetupContext } from './context';
import type { SearchPlace } from './locate';

export type UserContext = SetupContext & SearchPlace;

/** What Connect acts on: one agent's settings, in the folder of one account. */
export interface Target {
  readonly agent: AgentDefinition;
  readonly context: UserContext;
  /** The agent's name, with the folder if it is another than this process would use. */
  readonly name: string;
  /** Set for such another folder. */
  readonly account?: Account;
}

function filesOf({ agent, context }: Pick<Target, 'agent' | 'context'>): string {
  return JSON.stringify(agent.connection?.files(context).map(({ path }) => path));
}

export function isSameTarget(one: Target, other: Target): boolean {
  return one.agent.id === other.agent.id && filesOf(one) === filesOf(other);
}

/** `account` is that of a run of the agent, where there is one and it can be read. */
export function targetOf(agent: AgentDefinition, usual: UserContext, account?: Account): Target {
  const own = { agent, context: usual, name: agent.name };
  const context = underAccount(usual, agent, account);
  if (filesOf({ agent, context }) === filesOf(own)) return own;
  const moved = Object.entries(account ?? {}).filter(([name, value]) => usual.environment[name] !== value);
  const place = moved.length > 0 ? listOf(moved.map(([, folder]) => folder)) : 'its default folder';
  return { agent, context, account, name: `${agent.name} in ${place}` };
}

/** A line for a shell, which runs the program under the target's account. */
export function commandFor(
  { agent, account }: Pick<Target, 'agent' | 'account'>,
  ...words: string[]
): string {
  const unset = account && agent.accountVariables?.filter((name) => !(name in account));
  const variables = [
    ...(unset ?? []).flatMap((name) => ['-u', name]),
    ...Object.entries(account ?? {}).map(([name, folder]) => `${name}=${shellQuote(folder)}`),
  ];
  return [...(variables.length > 0 ? ['env', ...variables] : []), ...words].join(' ');
}
