import { join, resolve } from 'node:path';
import { folderFrom, type UserPlace } from '../connection';

/** It expands a leading `~` itself. */
export function configFolder({ home, environment }: UserPlace): string {
  const folder = folderFrom(environment.QWEN_HOME, join(home, '.qwen'));
  return /^~([\\/]|$)/.test(folder) ? resolve(home, `.${folder.slice(1)}`) : folder;
}
