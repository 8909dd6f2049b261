import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '..');

/** Editors, browsers and whatever else can be fetched or made again. Git ignores it. */
export const cacheFolder = path.join(projectRoot, '.cache');
