import * as vscode from 'vscode';
import { setting } from '../../ui/settings';

export const SECTION = 'socraticShell.summaries';
export const KEY_SECRET = `${SECTION}.key`;

export interface SummarySettings {
  readonly provider: 'none' | 'editor' | 'endpoint';
  readonly model: string;
  readonly endpoint: string;
}

/** All of these have application scope, so a workspace cannot send transcripts anywhere. */
export function summarySettings(): SummarySettings {
  const provider = setting('summaries.provider', 'none');
  return {
    provider: provider === 'editor' || provider === 'endpoint' ? provider : 'none',
    model: setting('summaries.model', '').trim(),
    endpoint: setting('summaries.endpoint', '').trim(),
  };
}

export function timeLimitMs(): number {
  return Math.min(Math.max(setting('summaries.timeoutSeconds', 30), 1), 600) * 1000;
}

/** Writes them one at a time, in the order given. */
export async function saveSettings(values: Partial<SummarySettings>): Promise<void> {
  for (const [name, value] of Object.entries(values))
    await vscode.workspace.getConfiguration(SECTION).update(name, value, vscode.ConfigurationTarget.Global);
}
