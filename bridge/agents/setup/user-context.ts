import { homedir } from 'node:os';
import { dataFolder, launcherPath } from '../../protocol/data-folder';
import { type SearchPlace, SYSTEM_FOLDERS } from '../probes/locate';
import type { SetupContext } from './wanted';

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
