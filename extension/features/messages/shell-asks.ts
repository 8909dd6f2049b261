import { readFileSync, statSync } from 'node:fs';
import { findSecrets, hiddenSecretIn } from '../../../bridge/common/base/secrets';
import type { AskedFile, askFromShell } from '../../../bridge/common/protocol/agent-messages';
import type { ParamsOf } from '../../../bridge/common/protocol/messages';
import type { Excerpt, Subject } from '../../asks/ask';
import { withoutSequences } from '../../asks/paste-safety';

const LARGEST_SEARCHED_BYTES = 8 * 1024 * 1024;

/** The middle lines of a key do not look like one, so the file around them is searched. */
function whyHiddenSecret({ path, part }: AskedFile): string | undefined {
  const status = part && statSync(path, { throwIfNoEntry: false });
  if (!part || !status?.isFile() || status.size > LARGEST_SEARCHED_BYTES) return undefined;
  const whole = readFileSync(path, 'utf8');
  const offset = whole.split('\n', part.from - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const hidden = hiddenSecretIn(part.text, offset, findSecrets(whole));
  return hidden && `The lines are part of a ${hidden.kind}.`;
}

/** Colour codes would hide a token from the check, so input that holds one loses them. */
function pipedExcerpt(input: string): Excerpt {
  const plain = withoutSequences(input);
  return { source: 'piped input', text: findSecrets(plain).length > 0 ? plain : input, onDisk: false };
}

/** What `socratic-shell ask` asks about. */
export function subjectFromShell({ files, input, folder }: ParamsOf<typeof askFromShell>): Subject {
  const excerpts: Excerpt[] = files.map((file) => ({
    source: file.path,
    lines: file.part && { from: file.part.from, to: file.part.to },
    text: file.part?.text,
    onDisk: true,
    secret: whyHiddenSecret(file),
  }));
  return { excerpts: input === undefined ? excerpts : [...excerpts, pipedExcerpt(input)], folder };
}
