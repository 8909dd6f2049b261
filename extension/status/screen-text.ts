import type { ScreenView } from '../../bridge/common/agents/screen';
import { redactFragments } from '../../bridge/common/base/secrets';

/** The words on a screen as a model may get them: with no frames, no empty rows and no secrets. */
export function textOnScreen({ lines }: ScreenView): string {
  const rows = lines
    .map((row) => row.replace(/[\s\u2500-\u259f]+/g, ' ').trim())
    .filter((row) => /[\p{L}\p{N}]/u.test(row));
  return redactFragments(rows.join('\n'));
}
