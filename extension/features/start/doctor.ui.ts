import * as vscode from 'vscode';
import { openProcessTable } from '../../../bridge/common/platform/system-table';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { examine } from '../../../bridge/common/setup/doctor/examine';
import { formatReport } from '../../../bridge/common/setup/doctor/report';
import { Documents } from './documents.ui';
import type { AgentTools } from './tools.ui';

export async function showDoctor({ context, catalog, prober }: AgentTools): Promise<void> {
  prober.forget();
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Checking Socratic Shell…' };
  const report = await vscode.window.withProgress(progress, () =>
    examine({
      pid: process.pid,
      table: openProcessTable(),
      locations: systemLocations(),
      launcher: context.launcher,
      agents: catalog.loaded,
      prober,
    }),
  );
  const documents = new Documents();
  try {
    await vscode.window.showTextDocument(
      documents.add('/Socratic Shell Doctor', `${formatReport(report)}\n`),
    );
    // Reasons and remedies are at the ends of long lines.
    if (vscode.workspace.getConfiguration('editor', { languageId: 'plaintext' }).get('wordWrap') === 'off')
      await vscode.commands.executeCommand('editor.action.toggleWordWrap');
  } finally {
    documents.dispose();
  }
}
