import * as vscode from 'vscode';
import { describePlan, type SetupPlan } from '../../../bridge/common/setup/connect/plan';
import { Documents } from './documents.ui';

const SHOW_DIFF = 'Show Diff';

/** Shows what the plan will change, and gives whether the user agrees. `verb` is the button. */
export async function askConsent(plan: SetupPlan, verb: string, agentName: string): Promise<boolean> {
  const title = `${verb} ${agentName}`;
  const detail = describePlan(plan);
  const chosen = await vscode.window.showInformationMessage(
    `${title}?`,
    { modal: true, detail },
    verb,
    SHOW_DIFF,
  );
  if (chosen !== SHOW_DIFF) return chosen === verb;

  const documents = new Documents();
  try {
    const files = plan.changes.map(({ path, before = '', after = '' }) => [
      vscode.Uri.file(path),
      documents.add(path, before),
      documents.add(path, after),
    ]);
    await vscode.commands.executeCommand('vscode.changes', title, files);
    // A dialog would keep the user from scrolling through the diff, and a notification hides itself.
    const question = { placeHolder: `${title} with these changes?`, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick([verb, 'Cancel'], question)) === verb;
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter(({ label }) => label.startsWith(`${title} (`)));
    documents.dispose();
  }
}
