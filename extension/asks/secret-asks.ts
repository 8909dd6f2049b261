import path from 'node:path';
import { realPathOf } from '../../bridge/common/base/files';
import { secretNamesBy } from '../../bridge/common/base/secret-files';
import { findSecrets, redactSecrets } from '../../bridge/common/base/secrets';
import { listOf } from '../../bridge/common/base/text';
import { hasContent, type Ask, type Excerpt } from './ask';
import { shortLocation } from './compose';

const MAX_NAMES = 3;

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
  return isSecretFile(source)
    ? `${path.basename(source)} is listed as a file with secrets (setting socraticShell.secretFiles).`
    : secret;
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

const hasWords = (redacted: string): boolean => redacted.replaceAll('[redacted]', '').trim() !== '';

/** The ask with keys and tokens redacted, and secret files left out. Their names would invite a look. */
export function withoutSecrets(ask: Ask, isSecretFile: SecretFiles): Ask {
  const excerpts = ask.excerpts.flatMap((excerpt) => {
    if (whyWhollySecret(excerpt, isSecretFile) !== undefined) return [];
    const { text = '' } = excerpt;
    if (findSecrets(text).length === 0) return excerpt;
    const redacted = redactSecrets(text);
    return hasWords(redacted) ? { ...excerpt, text: redacted, onDisk: false } : [];
  });
  const question = findSecrets(ask.question).length > 0 ? redactSecrets(ask.question) : ask.question;
  return { ...ask, excerpts, question };
}

/** A sentence on what Send Without Secrets would do, and the ask that it would send, unless nothing is left. */
export function leftWithoutSecrets(ask: Ask, isSecretFile: SecretFiles): { sentence: string; left?: Ask } {
  const left = withoutSecrets(ask, isSecretFile);
  if (!left.excerpts.some(hasContent)) {
    if (!hasWords(left.question))
      return { sentence: 'Without the secrets, no code and no question are left to send.' };
    if (ask.excerpts.some(hasContent))
      return { sentence: 'Without the secrets no code is left, so only your question would be sent.', left };
  }
  const placesOf = ({ excerpts }: Ask): Set<string> => new Set(excerpts.map((each) => shortLocation(each)));
  const kept = placesOf(left);
  const dropped = [...placesOf(ask)].filter((place) => !kept.has(place));
  const does = dropped.length > 0 ? `leaves out ${listOf(dropped, MAX_NAMES)}, and puts` : 'puts';
  return { sentence: `Send Without Secrets ${does} [redacted] in place of any key or token.`, left };
}
