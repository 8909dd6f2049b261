import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { listOf } from '../../../bridge/common/base/text';
import type { Resumable } from '../../../bridge/common/store/resumable';
import { isDefaultTitle, plainName } from '../../sessions/naming';
import type { Way } from './way-back';

/** What it was called while it ran. Its record has the agent's name where its terminal had none. */
export function nameOfEnded(ended: Resumable, agent?: AgentDefinition): string {
  const { name, isRenamed, task, folder } = ended;
  const agentName = agent?.name ?? ended.agent;
  const isGiven = isRenamed === true || !isDefaultTitle(name, [ended.agent, agentName]);
  return plainName({ given: isGiven ? name : undefined, task, folder, agentName });
}

export function whyNoWayBack(
  ended: Resumable,
  agent: AgentDefinition,
  way: Exclude<Way, { args: unknown }>,
): string {
  const [name, { startFolder }] = [nameOfEnded(ended, agent), ended];
  switch (way.kind) {
    case 'running':
      return way.pid === undefined
        ? `The conversation of “${name}” is still running, so it was not resumed.`
        : `The conversation of “${name}” is open in another ${agent.name} (PID ${way.pid}). Quit that one, then resume it here.`;
    case 'mayBeRunning':
      return `Another ${agent.name} (PID ${way.pid}) has resumed a conversation${way.isFolderUnknown ? ', perhaps' : ''} in the folder of “${name}”, and does not say which. Two runs in one conversation write over each other.`;
    case 'folderGone':
      return `The folder of “${name}” has gone: ${startFolder}. Put it back to resume, or start afresh in another.`;
    case 'conversationGone':
      return `${agent.name} no longer has the conversation of “${name}”, so it cannot be resumed.`;
    case 'conversationUnknown':
      return `${agent.name} did not say which conversation “${name}” was in. Start it afresh, and open the conversation there.`;
  }
}

export const pickerNotice = (ended: Resumable, agent: AgentDefinition): string =>
  `“${nameOfEnded(ended, agent)}” was not connected, so its conversation is not known. Choose it from the list in ${agent.name}.`;

export function droppedOptionsNotice(ended: Resumable, agent: AgentDefinition): string[] {
  const { droppedOptions } = ended;
  if (droppedOptions.length === 0) return [];
  return [
    `“${nameOfEnded(ended, agent)}” comes back without ${listOf(droppedOptions)}, which it was started with. If it needs that, resume it by hand in a terminal.`,
  ];
}
