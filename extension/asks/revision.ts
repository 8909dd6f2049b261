import * as z from 'zod/mini';
import { parseJson } from '../../bridge/common/store/stored-files';

const gitQuery = z.object({ path: z.string(), ref: z.string() });
const MERGE_STAGES: Record<string, string> = { 1: 'base', 2: 'ours', 3: 'theirs' };

/** The file and the revision that a `git:` document shows, from the query of its URI. */
export function gitRevisionIn(query: string): { file: string; revision: string } | undefined {
  const { data } = gitQuery.safeParse(parseJson(query));
  return data && { file: data.path, revision: describe(data.ref) };
}

function describe(ref: string): string {
  // "~" is the index where the file is staged and HEAD where it is not, which is the same text.
  if (ref === '' || ref === '~') return 'as in the git index';
  const stage = MERGE_STAGES[/^[~:](\d)$/.exec(ref)?.[1] ?? ''];
  return stage === undefined ? `at git revision ${ref}` : `as in the git merge stage "${stage}"`;
}
