import * as vscode from 'vscode';
import type { Ask } from '../asks/ask';
import { wholeText } from '../asks/compose';

export async function copyAsk(ask: Ask): Promise<void> {
  await vscode.env.clipboard.writeText(wholeText(ask));
}
