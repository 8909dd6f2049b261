import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import { lineOf } from './prompt';
import { bindKey, completionsUrl, isUsableKey, keyFor, travelsInClear, writeWithin } from './writers';
import {
  KEY_SECRET,
  saveSettings,
  settingOf,
  summarySettings,
  timeLimitMs,
  writerFor,
  type SummarySettings,
} from './writers.ui';

const BOX = { title: 'Set Up Summaries', ignoreFocusOut: true };
const OLLAMA = 'http://localhost:11434/v1';
const SAMPLE = [{ role: 'user', text: 'Fix the failing test of the date parser.' }] as const;
/** The editor's dialog for consent is open during the trial, and a local model may have to be loaded. */
const TRIAL_LIMIT_MS = 120_000;

const PROVIDERS = [
  {
    provider: 'none',
    label: 'No model',
    detail: 'The current tool call, prompt or last reply. It is free, and nothing leaves this machine.',
  },
  {
    provider: 'editor',
    label: 'One of the editor’s models',
    detail: 'Sends it the end of each agent’s conversation and screen, and spends your quota.',
  },
  {
    provider: 'endpoint',
    label: 'An OpenAI-compatible endpoint',
    detail: 'Sends the same to a URL of yours, such as a local Ollama.',
  },
] as const;

interface Choice extends SummarySettings {
  /** For an endpoint. Empty if it needs none. */
  readonly key?: string;
}

/** Asks which model is to write summaries, and turns it on once it has answered a made-up conversation. */
export async function setUpSummaries(context: vscode.ExtensionContext): Promise<void> {
  const choice = await choose(summarySettings(), context.secrets);
  if (!choice) return;
  const { provider, endpoint, model, key } = choice;
  // Off first, so that no transcript goes to a mix of the old settings and the new.
  await saveSettings({ provider: 'none' });
  if (provider === 'none') return;
  await saveSettings({ endpoint, model });
  if (key === '') await context.secrets.delete(KEY_SECRET);
  else if (key !== undefined) await context.secrets.store(KEY_SECRET, bindKey(key, completionsUrl(endpoint)));
  try {
    await tryOut(choice, context);
  } catch (error) {
    void vscode.window
      .showErrorMessage(`Summaries stay local. ${inert(messageOf(error))}`, 'Set Up Again')
      .then((chosen) => chosen && vscode.commands.executeCommand('socraticShell.setUpSummaries'));
    return;
  }
  await saveSettings({ provider });
  void vscode.window.showInformationMessage(`${inert(model)} now writes the summaries.`);
}

async function choose(current: SummarySettings, secrets: vscode.SecretStorage): Promise<Choice | undefined> {
  const picked = await vscode.window.showQuickPick(
    PROVIDERS.map((row) => ({ ...row, description: row.provider === current.provider ? 'in use' : '' })),
    { ...BOX, placeHolder: 'Who writes each session’s one-line summary?' },
  );
  if (picked?.provider === 'editor') return chooseEditorModel(current);
  if (picked?.provider === 'endpoint') return chooseEndpoint(current, secrets);
  return picked && { ...current, provider: 'none' };
}

async function chooseEditorModel(current: SummarySettings): Promise<Choice | undefined> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0) {
    void vscode.window.showWarningMessage(
      'The editor has no language model. Sign in to an extension that provides one, or use an endpoint.',
    );
    return undefined;
  }
  const picked = await vscode.window.showQuickPick(
    models.map((model) => ({ label: inert(model.name), description: inert(model.vendor), model })),
    { ...BOX, placeHolder: 'Which model? A small one is enough.' },
  );
  return picked && { ...current, provider: 'editor', model: settingOf(picked.model) };
}

function problemWithUrl(text: string): string | undefined {
  try {
    completionsUrl(text.trim());
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function chooseEndpoint(
  current: SummarySettings,
  secrets: vscode.SecretStorage,
): Promise<Choice | undefined> {
  const ask = async (options: vscode.InputBoxOptions) =>
    (await vscode.window.showInputBox({ ...BOX, ...options }))?.trim();
  const endpoint = await ask({
    prompt: 'The API’s base URL.',
    value: current.endpoint || OLLAMA,
    validateInput: problemWithUrl,
  });
  if (endpoint === undefined) return undefined;
  const url = completionsUrl(endpoint);
  const model = await ask({
    prompt: 'The model’s name. A small one is enough.',
    value: current.provider === 'editor' ? '' : current.model,
    validateInput: (text) => (text.trim() === '' ? 'The endpoint needs a model’s name.' : undefined),
  });
  if (model === undefined) return undefined;
  const warning = travelsInClear(url)
    ? ' With http://, the key and the conversations travel unencrypted.'
    : '';
  const key = await ask({
    prompt: `The key for ${inert(url.host)}, or nothing if it needs none.${warning}`,
    password: true,
    value: keyFor(url, await secrets.get(KEY_SECRET)),
    validateInput: (text) =>
      isUsableKey(text.trim()) ? undefined : 'A key is printable ASCII, with no spaces.',
  });
  return key === undefined ? undefined : { provider: 'endpoint', endpoint, model, key };
}

async function tryOut(choice: Choice, context: vscode.ExtensionContext): Promise<void> {
  const title = `Trying ${inert(choice.model)}…`;
  const reply = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_progress, token) => {
      const cancellation = new AbortController();
      token.onCancellationRequested(() => cancellation.abort());
      const limitMs = Math.max(TRIAL_LIMIT_MS, timeLimitMs());
      return writeWithin(limitMs, writerFor(choice, context, 'user'), SAMPLE, cancellation.signal);
    },
  );
  if (lineOf(reply) === '') throw new Error('The model’s reply was empty.');
}
