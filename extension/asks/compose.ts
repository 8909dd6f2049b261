import { statSync } from 'node:fs';
import path from 'node:path';
import type { PasteBehaviour } from '../../bridge/common/agents/definition';
import { OPENING_WORDS } from '../../bridge/common/base/constants';
import { unlessMissing } from '../../bridge/common/base/errors';
import { realPathOf } from '../../bridge/common/base/files';
import { platform } from '../../bridge/common/platform/system';
import { mentionAttachment, type Attachment, type Attachments } from '../../bridge/common/store/attachments';
import { placeOf } from '../routing/folders';
import { pathForAgent } from '../routing/place';
import type { Ask, Excerpt } from './ask';
import { fidelityOf, printable, printableLine, safeName } from './paste-safety';

/**
 * A redirection with no target, before any text of the user's. A message that lands in an agent's shell mode is
 * then a syntax error, and none of its lines runs.
 */
const SHELL_STOPPER = '>>>';
const OPENING = `${OPENING_WORDS} ${SHELL_STOPPER}`;
/** Past this many excerpts, their texts share one attachment. */
const MAX_SEPARATE_EXCERPTS = 16;

export interface Recipient {
  /** Absent for an agent that gets a single line. */
  readonly paste?: PasteBehaviour;
  /** Whether a bridge can hand it attachments. */
  readonly connected: boolean;
  /** The size past which code stays out of the paste. */
  readonly maxPasteBytes: number;
  /** How the agent should be told of a source. */
  readonly nameOf: (source: string) => string;
  /** Where an attachment will be on disk. */
  readonly copyPathOf: (attachmentId: string) => string;
}

export interface Message {
  readonly text: string;
  /** These must be stored before the text is typed. */
  readonly attachments: readonly Attachment[];
}

/** Turns an ask into text that is safe to paste. `stamp` makes its attachments' ids unique. */
export function compose(ask: Ask, recipient: Recipient, stamp: string): Message {
  const excerpts =
    ask.excerpts.length > MAX_SEPARATE_EXCERPTS ? [merge(ask.excerpts, recipient)] : ask.excerpts;
  const { paste } = recipient;
  const attachments: Attachment[] = [];
  const attach = (text: string): string => {
    const id = `${stamp}-${String(attachments.length + 1).padStart(2, '0')}`;
    attachments.push({ id, text });
    return recipient.connected
      ? `The exact text is ${mentionAttachment(id)}; call get_attachment if you do not have it.`
      : `The exact text is in the file ${safeName(recipient.copyPathOf(id), paste)}`;
  };
  const question = (paste ? printable : printableLine)(ask.question).trim();
  const locations = excerpts.map((excerpt) => locationOf(excerpt, recipient));
  let room = recipient.maxPasteBytes - Buffer.byteLength(OPENING + question + locations.join(''));

  const parts = excerpts.map(({ text, language, onDisk }, index) => {
    const location = locations[index] ?? '';
    if (text === undefined) return `${location}.`;
    const fidelity = paste && text.length <= room ? fidelityOf(text, language, paste) : 'lossy';
    if (fidelity === 'exact' || (fidelity === 'equivalent' && !recipient.connected)) {
      const block = fenced(printable(text), language);
      if (Buffer.byteLength(block) <= room) {
        room -= Buffer.byteLength(block);
        return `${location}:\n${block}`;
      }
    }
    return `${location}. ${onDisk && !recipient.connected ? 'Read it there.' : attach(text)}`;
  });

  const separator = paste ? '\n' : ' ';
  const about = parts.length > 0 ? ` about ${parts.join(`${separator}And about `)}` : '';
  // The last space keeps a final "@x", "$x" or backslash from opening a menu or escaping Enter.
  const ending = question === '' && !paste ? ' ' : `${separator}${question} `;
  return { text: `${OPENING}${about}${ending}`, attachments };
}

/** The ask with nothing left out or changed, for the clipboard. It is not safe to type. */
export function wholeText({ excerpts, question }: Ask): string {
  const parts = excerpts.map(({ source, lines, note, text, language }) => {
    const location = source + rangeSuffix(lines) + (note === undefined ? '' : ` (${note})`);
    return text === undefined ? location : `${location}\n${fenced(text, language)}`;
  });
  return [...parts, question].join('\n');
}

/** The same, for the user to paste into an agent's box: it opens and ends as a typed message does. */
export const messageToCopy = (ask: Ask): string =>
  `${OPENING}${ask.excerpts.length > 0 ? ' about ' : '\n'}${printable(wholeText(ask))} `;

export function rangeSuffix(lines: Excerpt['lines']): string {
  if (!lines) return '';
  return lines.from === lines.to ? `:${lines.from}` : `:${lines.from}-${lines.to}`;
}

/** Names that say nothing without their folder. */
const COMMON_NAME = /^(index|__init__|mod|\+?page|\+?layout|route)\./;

/** A place as a person is shown it: a file by its name, and by as many folders as tell it from those `among`. */
export function shortLocation(
  { source, lines }: Pick<Excerpt, 'source' | 'lines'>,
  among: readonly Pick<Excerpt, 'source'>[] = [],
): string {
  if (!path.isAbsolute(source)) return source + rangeSuffix(lines);
  const parts = source.split(path.sep).filter(Boolean);
  let count = COMMON_NAME.test(path.basename(source)) ? 2 : 1;
  const tail = (): string => parts.slice(-count).join(path.sep);
  const isShared = (end: string): boolean =>
    among.some((other) => other.source !== source && other.source.endsWith(path.sep + end));
  while (count < parts.length && isShared(tail())) count++;
  return tail() + rangeSuffix(lines);
}

function locationOf({ source, lines, note }: Excerpt, { nameOf, paste }: Recipient): string {
  const range = rangeSuffix(lines);
  return `${safeName(nameOf(source), paste)}${range}${note === undefined ? '' : ` (${safeName(note, paste)})`}`;
}

function fenced(text: string, language = ''): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const tag = /^[\w+#-]+$/.test(language) && language !== 'plaintext' ? language : '';
  return `${fence}${tag}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}

function merge(excerpts: readonly Excerpt[], recipient: Recipient): Excerpt {
  const sections = excerpts.map((excerpt) =>
    [locationOf(excerpt, recipient), excerpt.text ?? []].flat().join('\n'),
  );
  return { source: `${excerpts.length} places`, text: sections.join('\n\n'), onDisk: false };
}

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
