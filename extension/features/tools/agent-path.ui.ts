import path from 'node:path';
import { realPathOf } from '../../routing/folders';

/** The real path of a file that an agent in `folder` has named. */
export function resolveAgentPath(folder: string, given: string): string {
  if (folder === '' && !path.isAbsolute(given))
    throw new Error('The editor does not know your working folder. Give an absolute path.');
  return realPathOf(path.resolve(folder, given));
}
