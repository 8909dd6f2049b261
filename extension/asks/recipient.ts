import { statSync } from 'node:fs';
import path from 'node:path';
import type { PasteBehaviour } from '../../bridge/common/agents/definition';
import { unlessMissing } from '../../bridge/common/base/errors';
import { platform } from '../../bridge/common/platform/system';
import type { Attachments } from '../../bridge/common/store/attachments';
import { placeOf, realPathOf } from '../routing/folders';
import { pathForAgent } from '../routing/place';
import type { Recipient } from './compose';

/** How an agent that works in `folder` should be told of a source. */
export function nameForAgent(folder: string, source: string): string {
  if (!path.isAbsolute(source)) return source;
  const file = realPathOf(source);
  if (folder === '') return file;
  const isFolder = unlessMissing(() => statSync(file))?.isDirectory() === true;
  return pathForAgent(placeOf(folder), file, placeOf(isFolder ? file : path.dirname(file)));
}

/** The same for many places, most of which share a file. */
export function namerFor(folder: string): (source: string) => string {
  const names = new Map<string, string>();
  return (source) => {
    const name = names.get(source) ?? nameForAgent(folder, source);
    names.set(source, name);
    return name;
  };
}

export function recipientIn(
  folder: string,
  agent: { paste?: PasteBehaviour; connected: boolean },
  attachments: Attachments,
): Recipient {
  return {
    ...agent,
    maxPasteBytes: platform.maxPasteBytes,
    nameOf: namerFor(folder),
    copyPathOf: (id) => attachments.pathOf(id),
  };
}

/** The real path of a file that an agent in `folder` has named. */
export function resolveAgentPath(folder: string, given: string): string {
  if (folder === '' && !path.isAbsolute(given))
    throw new Error('The editor does not know your working folder. Give an absolute path.');
  return realPathOf(path.resolve(folder, given));
}
