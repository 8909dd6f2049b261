import path from 'node:path';
import { realPathOf } from '../../bridge/common/base/files';
import { secretNamesBy } from '../../bridge/common/base/secret-files';
import { findSecrets, redactSecrets } from '../../bridge/common/base/secrets';
import type { Ask, Excerpt } from './ask';
import { shortLocation } from './compose';

export type SecretFiles = (source: string) => boolean;

/** A link is secret if its own name or its target's is. */
export function secretFilesBy(user: readonly string[], workspace: readonly string[] = []): SecretFiles {
  const matches = secretNamesBy({ user, workspace });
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
