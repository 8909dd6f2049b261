import type * as vscode from 'vscode';
import { EndpointWriter } from '../../status/summaries/endpoint';
import type { Writer } from '../../status/summaries/writer';
import { EditorWriter, type Origin } from './editor-writer';
import { KEY_SECRET, type SummarySettings } from './settings';

export function writerFor(
  { provider, endpoint, model }: SummarySettings,
  context: vscode.ExtensionContext,
  origin: Origin,
): Writer {
  return provider === 'endpoint'
    ? new EndpointWriter(endpoint, model, () => context.secrets.get(KEY_SECRET))
    : new EditorWriter(model, context, origin);
}
