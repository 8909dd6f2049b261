import * as vscode from 'vscode';
import { findSecrets, hiddenSecretIn, type SecretSpan } from '../../bridge/common/base/secrets';
import { inert } from '../../bridge/common/base/text';
import { textsIn } from '../../bridge/common/base/values';
import type { Ask } from '../asks/ask';
import { leftWithoutSecrets, secretFilesBy, secretsIn, type SecretFiles } from '../asks/secret-asks';

const MAX_REASONS = 5;
/** More characters than the longest private key has. */
const REACH = 16 * 1024;

/** The setting as it is now. It is read level by level, since a workspace's value would replace the user's. */
export function secretPatterns(): { user: string[]; workspace: string[] } {
  const levels = vscode.workspace.getConfiguration('socraticShell').inspect('secretFiles');
  const user = textsIn(levels?.globalValue) ?? textsIn(levels?.defaultValue) ?? [];
  return { user, workspace: textsIn(levels?.workspaceValue) ?? [] };
}

export function secretFiles(): SecretFiles {
  const { user, workspace } = secretPatterns();
  return secretFilesBy(user, workspace);
}

/** The keys and tokens in and near the ranges, by their offsets in the document. */
export function secretsAround(document: vscode.TextDocument, ranges: readonly vscode.Range[]): SecretSpan[] {
  const whole = ranges.reduce((union, range) => union.union(range));
  const from = document.positionAt(Math.max(0, document.offsetAt(whole.start) - REACH));
  const to = document.positionAt(document.offsetAt(whole.end) + REACH);
  const offset = document.offsetAt(from);
  return findSecrets(document.getText(new vscode.Range(from, to))).map(({ start, end, kind }) => ({
    start: start + offset,
    end: end + offset,
    kind,
  }));
}

/** The `secret` of an excerpt that was taken from a document at `offset`. */
export function whyHiddenSecret(text: string, offset: number, around: SecretSpan[]): string | undefined {
  const hidden = hiddenSecretIn(text, offset, around);
  return hidden && `The selection is part of a ${hidden.kind}.`;
}

/** Gives the ask as the user agrees to send it, or undefined if they do not. One without secrets just passes. */
export async function confirmSecrets(ask: Ask, recipient: string): Promise<Ask | undefined> {
  const isSecretFile = secretFiles();
  const reasons = secretsIn(ask, isSecretFile);
  if (reasons.length === 0) return ask;
  const shown = reasons.slice(0, MAX_REASONS).map((reason) => inert(reason));
  if (reasons.length > MAX_REASONS) shown.push(`And ${reasons.length - MAX_REASONS} more.`);
  const { sentence, left } = leftWithoutSecrets(ask, isSecretFile);
  const detail = [
    shown.join('\n'),
    'The agent passes what it gets to its model’s provider.',
    inert(sentence),
  ];
  const chosen = await vscode.window.showWarningMessage(
    `Send a secret to ${inert(recipient)}?`,
    { modal: true, detail: detail.join('\n\n') },
    // Enter presses the first button, and an Enter meant for the question box must not send a secret.
    { title: left ? 'Send Without Secrets' : 'Send Nothing', ask: left },
    { title: 'Send Anyway', ask },
  );
  return chosen?.ask;
}
