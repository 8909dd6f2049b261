import { homedir } from 'node:os';
import { dataFolder, launcherPath } from '../store/data-folder';
import type { SetupContext } from './connect/wanted';
import { SYSTEM_FOLDERS, type SearchPlace } from './probe/locate';

/** The real user's context, for the plans and the prober. Tests make their own. */
export function userContext(): SetupContext & SearchPlace {
  return {
    home: homedir(),
    environment: process.env,
    dataFolder: dataFolder(),
    launcher: launcherPath(),
    systemFolders: SYSTEM_FOLDERS,
  };
}
