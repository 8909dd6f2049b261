import os from 'node:os';
import path from 'node:path';
import type picomatch from 'picomatch';
import { findSecrets, redactSecrets } from '../../bridge/common/base/secrets';
import { realPathOf } from '../routing/folders';
import type { Ask, Excerpt } from './ask';
import { shortLocation } from './compose';

export type SecretFiles = (source: string) => boolean;

const withSlashes = (file: string): string => file.split(path.sep).join('/');

/** A pattern that starts at neither the root nor the home matches at any depth. */
function anchored(pattern: string): string {
  if (pattern.startsWith('~/'))
    return withSlashes(os.homedir()).replace(/[^\w/:]/g, '\\$&') + pattern.slice(1);
  return path.isAbsolute(pattern) ? pattern : `**/${pattern.replace(/^\.\//, '')}`;
}

/** Compiling the patterns takes longer than all the rest of an ask. */
const matchers = new Map<string, picomatch.Matcher>();

function matcherOf(patterns: readonly string[]): (file: string) => boolean {
  // What is in a folder that matches is secret too, if the pattern ends with a slash.
  const globs = patterns.filter(Boolean).map((pattern) => anchored(pattern).replace(/\/$/, '/**'));
  const key = JSON.stringify(globs);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Activation does not pay for it.
  const compile = require('picomatch') as typeof picomatch;
  const matches = matchers.get(key) ?? compile(globs, { dot: true, nocase: true });
  matchers.set(key, matches);
  return (file) => matches(withSlashes(file));
}

/**
 * Among the user's patterns, one with a leading "!" makes an exception. A workspace's can only add files.
 * A link is secret if its own name or its target's is.
 */
export function secretFilesBy(user: readonly string[], workspace: readonly string[] = []): SecretFiles {
  const isException = (pattern: string): boolean => pattern.startsWith('!');
  const listed = matcherOf(user.filter((pattern) => !isException(pattern)));
  const excepted = matcherOf(user.filter(isException).map((pattern) => pattern.slice(1)));
  const added = matcherOf(workspace.filter((pattern) => !isException(pattern)));
  const matches = (file: string): boolean => (listed(file) && !excepted(file)) || added(file);
  const known = new Map<string, boolean>();
  return (source) => {
    const secret =
      known.get(source) ?? (matches(source) || (path.isAbsolute(source) && matches(realPathOf(source))));
    known.set(source, secret);
    return secret;
  };
}

function whyWhollySecret({ source, secret }: Excerpt, isSecretFile: SecretFiles): string | undefined {
  return isSecretFile(source) ? `${path.basename(source)} matches socraticShell.secretFiles.` : secret;
}

function whatItHolds(name: string, text = ''): string | undefined {
  const [found] = findSecrets(text);
  return found && `${name} holds a ${found.kind}.`;
}

/** A sentence on why the excerpt is secret, if it is. It never quotes the secret. */
export function whySecret(excerpt: Excerpt, isSecretFile: SecretFiles): string | undefined {
  return whyWhollySecret(excerpt, isSecretFile) ?? whatItHolds(shortLocation(excerpt), excerpt.text);
}

/** Each reason why the ask needs confirmation. */
export function secretsIn({ excerpts, question }: Ask, isSecretFile: SecretFiles): string[] {
  const reasons = excerpts.map((excerpt) => whySecret(excerpt, isSecretFile));
  return [...new Set([...reasons, whatItHolds('The question', question)].flatMap((reason) => reason ?? []))];
}

/** The ask with keys and tokens redacted, and secret files left out. Their names would invite a look. */
export function withoutSecrets(ask: Ask, isSecretFile: SecretFiles): Ask {
  const excerpts = ask.excerpts.flatMap((excerpt) => {
    if (whyWhollySecret(excerpt, isSecretFile) !== undefined) return [];
    const { text = '' } = excerpt;
    return findSecrets(text).length > 0 ? { ...excerpt, text: redactSecrets(text), onDisk: false } : excerpt;
  });
  const question = findSecrets(ask.question).length > 0 ? redactSecrets(ask.question) : ask.question;
  return { ...ask, excerpts, question };
}
