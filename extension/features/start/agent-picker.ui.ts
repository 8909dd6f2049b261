import * as vscode from 'vscode';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { inert } from '../../../bridge/common/base/inert-text';
import { locate } from '../../../bridge/common/setup/probe/locate';
import type { AgentStatus } from '../../../bridge/common/setup/probe/prober';
import { defaultAgentId } from './settings.ui';
import { detailOf, summaryOf, usableFirst } from './standing';
import type { AgentTools } from './tools.ui';

interface Row extends vscode.QuickPickItem {
  readonly agent: AgentDefinition;
}

export interface AgentPickerOptions {
  readonly title: string;
  readonly placeholder: string;
  readonly agents: readonly AgentDefinition[];
}

function rowOf(status: AgentStatus, probed: boolean): Row {
  const { agent, installation, signedIn, problem } = status;
  const troubled = signedIn === 'no' || problem !== undefined;
  const icon = installation ? (troubled ? 'warning' : 'terminal') : 'circle-slash';
  const summary = probed || !installation ? summaryOf(status) : 'checking…';
  return {
    agent,
    label: `$(${icon}) ${inert(agent.name)}`,
    description: inert(agent.id === defaultAgentId() ? `default · ${summary}` : summary),
    detail: inert(detailOf(status)),
  };
}

/** Opens at once with what is installed. Probes take seconds, so their findings follow. */
export async function pickAgent(
  { context, prober }: AgentTools,
  { title, placeholder, agents }: AgentPickerOptions,
): Promise<AgentDefinition | undefined> {
  const located = await Promise.all(
    agents.map(async (agent): Promise<AgentStatus> => {
      const installation = await locate(agent, context);
      return { agent, installation, signedIn: 'unknown', connected: 'unknown' };
    }),
  );
  const picker = vscode.window.createQuickPick<Row>();
  Object.assign(picker, { title, placeholder, ignoreFocusOut: true });
  const show = (statuses: readonly AgentStatus[], probed: boolean): void => {
    // The highlight stays with its agent when the rows move.
    const active = picker.activeItems[0]?.agent.id ?? defaultAgentId();
    picker.items = usableFirst(statuses).map((status) => rowOf(status, probed));
    const row = picker.items.find(({ agent }) => agent.id === active);
    if (row) picker.activeItems = [row];
    picker.busy = !probed;
  };
  try {
    const picked = new Promise<AgentDefinition | undefined>((resolve) => {
      picker.onDidAccept(() => {
        if (picker.selectedItems[0]) resolve(picker.selectedItems[0].agent);
      });
      picker.onDidHide(() => resolve(undefined));
    });
    show(located, false);
    picker.show();
    const statuses = await Promise.race([prober.probeAll(agents), picked.then(() => undefined)]);
    if (statuses) show(statuses, true);
    return await picked;
  } finally {
    picker.dispose();
  }
}
