import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { oneLine } from '../../../bridge/common/base/text';
import { setting } from '../../ui/editor';
import { delimited, excerptOf, INSTRUCTIONS, TOKEN_LIMIT, type Message } from './prompt';
import { EndpointWriter, Refusal, type Writer } from './writers';

const SECTION = 'socraticShell.summaries';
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

const REPLY_LENGTH = 64_000;
/** Tokens are only estimated, and the instructions need room too. */
const SHARE_OF_INPUT = 0.6;
const JUSTIFICATION = 'Socratic Shell sends the end of each agent’s conversation, for a one-line summary.';
const ALLOWED_MODEL = 'summaries.allowedModel.v1';

/** Only a request that the user has just asked for may open the editor's dialog for consent. */
export type Origin = 'user' | 'background';

/** How the `summaries.model` setting names one of the editor's models. */
export const settingOf = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

/** One of the editor's language models. */
export class EditorWriter implements Writer {
  constructor(
    readonly id: string,
    private readonly context: vscode.ExtensionContext,
    private readonly origin: Origin,
  ) {}

  async write(messages: readonly Message[], signal: AbortSignal): Promise<string> {
    const model = await this.findModel();
    signal.throwIfAborted();
    const tokens = Math.floor(model.maxInputTokens * SHARE_OF_INPUT);
    const fitting = tokens > 0 && tokens < TOKEN_LIMIT ? excerptOf(messages, tokens) : messages;
    const request = [vscode.LanguageModelChatMessage.User(`${INSTRUCTIONS}\n\n${delimited(fitting)}`)];
    const cancellation = new vscode.CancellationTokenSource();
    signal.addEventListener('abort', () => cancellation.cancel());
    try {
      const response = await model.sendRequest(request, { justification: JUSTIFICATION }, cancellation.token);
      let reply = '';
      for await (const text of response.text) {
        reply += text;
        if (reply.length <= REPLY_LENGTH) continue;
        cancellation.cancel();
        break;
      }
      if (this.origin === 'user') await this.context.globalState.update(ALLOWED_MODEL, this.id);
      return reply;
    } catch (error) {
      if (error instanceof vscode.LanguageModelError && error.code === 'NoPermissions')
        await this.context.globalState.update(ALLOWED_MODEL, undefined);
      const problem = `${model.name} failed: ${oneLine(messageOf(error), 200)}`;
      const isRefusal = error instanceof vscode.LanguageModelError && error.code !== 'Unknown';
      throw isRefusal ? new Refusal(problem) : new Error(problem);
    } finally {
      cancellation.dispose();
    }
  }

  private async findModel(): Promise<vscode.LanguageModelChat> {
    // No model is chosen for the user, whose quota it would spend.
    if (this.id === '') throw new Refusal('No model is chosen.');
    const [vendor] = this.id.split('/');
    const model = (await vscode.lm.selectChatModels({ vendor })).find((each) => settingOf(each) === this.id);
    if (!model) throw new Refusal(`The editor has no model ${this.id}.`);
    if (!this.maySend(model)) throw new Refusal(`${model.name} needs your permission. Run Set Up Summaries.`);
    return model;
  }

  /** `canSendRequest` is always true in VS Code 1.114, so the user must also have tried the model once. */
  private maySend(model: vscode.LanguageModelChat): boolean {
    const { globalState, languageModelAccessInformation: access } = this.context;
    if (this.origin === 'user') return true;
    return globalState.get(ALLOWED_MODEL) === this.id && access.canSendRequest(model) === true;
  }
}

export function writerFor(
  { provider, endpoint, model }: SummarySettings,
  context: vscode.ExtensionContext,
  origin: Origin,
): Writer {
  return provider === 'endpoint'
    ? new EndpointWriter(endpoint, model, () => context.secrets.get(KEY_SECRET))
    : new EditorWriter(model, context, origin);
}
