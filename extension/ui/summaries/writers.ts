import type * as vscode from 'vscode';
import { EndpointWriter } from '../../status/summaries/endpoint';
import type { Writer } from '../../status/summaries/writer';
import { EditorWriter } from './editor-writer';
import { KEY_SECRET, type SummarySettings } from './settings';

/** Only for a request that the user has just asked for may the editor open its dialog for consent. */
export function writerFor(
  { provider, endpoint, model }: SummarySettings,
  { secrets, languageModelAccessInformation: access }: vscode.ExtensionContext,
  origin: 'user' | 'background',
): Writer {
  return provider === 'endpoint'
    ? new EndpointWriter(endpoint, model, () => secrets.get(KEY_SECRET))
    : new EditorWriter(model, (found) => origin === 'user' || access.canSendRequest(found) === true);
}
