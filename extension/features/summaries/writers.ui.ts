import type * as vscode from 'vscode';
import { EditorWriter, type Origin } from './editor-writer.ui';
import { EndpointWriter } from './endpoint';
import { KEY_SECRET, type SummarySettings } from './settings.ui';
import type { Writer } from './writer';

export function writerFor(
  { provider, endpoint, model }: SummarySettings,
  context: vscode.ExtensionContext,
  origin: Origin,
): Writer {
  return provider === 'endpoint'
    ? new EndpointWriter(endpoint, model, () => context.secrets.get(KEY_SECRET))
    : new EditorWriter(model, context, origin);
}
