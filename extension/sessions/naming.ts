/** What a session is called, wherever the user meets it. */
import path from 'node:path';
import { OPENING_WORDS } from '../../bridge/common/base/constants';
import { redactSecrets } from '../../bridge/common/base/secrets';
import { headlineOf, oneLine } from '../../bridge/common/base/text';
import { isShell, programName } from '../../bridge/common/platform/processes';

/** With a state after it, this fits a side bar of the default width. */
export const NAME_LENGTH = 24;
/** A shorter prompt, such as "hi" or "Go on", names no task. */
const SHORTEST_TASK = 10;
/** What runs an agent, and the editor's own names for shells. */
const HOSTS =
  /^(node|bun|bunx|deno|p?npm|npx|yarn|python[\d.]*|uvx?|tmux.*|sudo|wsl|git bash|command prompt|windows powershell|javascript debug terminal)$/;
/** Titles that programs set: a version, a path, "me@host: ~", or a status glyph and words. */
const PROGRAM_TITLE = /^(v?\d+(\.\d+)+$|[~/]|[a-z]:\\|\S+@\S+:|[\u2800-\u28ff·✢✳✦✶✻✽◇✋] )/i;

/** A terminal that nobody has named takes its title from whatever runs in it, such as one of `programs`. */
export function isDefaultTitle(title: string, programs: readonly string[]): boolean {
  const name = programName(title);
  const isProgram = isShell(title) || HOSTS.test(name) || programs.map(programName).includes(name);
  return title.trim() === '' || PROGRAM_TITLE.test(title) || (isProgram && !title.includes('/'));
}

/** The first words of a prompt, if it sets a task. A command does not, nor does an ask whose question cannot be told apart. */
export function taskIn(prompt: string): string | undefined {
  const line = oneLine(redactSecrets(headlineOf(prompt) ?? ''), 4 * NAME_LENGTH);
  if (line.length < SHORTEST_TASK || /^[/!]/.test(line) || line.includes(OPENING_WORDS)) return undefined;
  if (line.length <= NAME_LENGTH) return line.replace(/\.$/, '');
  const lastSpace = line.lastIndexOf(' ', NAME_LENGTH - 1);
  if (lastSpace < NAME_LENGTH / 2) return oneLine(line, NAME_LENGTH);
  return `${line.slice(0, lastSpace).replace(/[,.:;]$/, '')}…`;
}

export interface NameFacts {
  /** What the user has called the session or its terminal. */
  readonly given?: string;
  readonly task?: string;
  readonly folder: string;
  readonly agentName: string;
  readonly branch?: string;
}

export function plainName({ given, task, folder, agentName }: NameFacts): string {
  return oneLine(given ?? task ?? path.basename(folder), 80) || agentName;
}

export interface Named extends Pick<NameFacts, 'agentName' | 'branch'> {
  readonly name?: string;
}

/**
 * A name that none of the others has. A twin gets its agent, its branch or a number after it, and keeps that when
 * the other has gone: a name that passed from one session to another would mislead an ask.
 */
export function distinctName(
  facts: NameFacts,
  current: string | undefined,
  others: readonly Named[],
): string {
  const plain = plainName(facts);
  const holderOf = (name: string) => others.find((other) => other.name?.toLowerCase() === name.toLowerCase());
  const marked = (['agentName', 'branch'] as const).flatMap((fact) =>
    facts[fact] === undefined ? [] : { fact, name: `${plain} (${facts[fact]})` },
  );
  const isNumbered = current?.replace(/ \(\d+\)$/, '') === plain;
  if (
    current !== undefined &&
    (isNumbered || marked.some(({ name }) => name === current)) &&
    !holderOf(current)
  )
    return current;
  const twin = holderOf(plain);
  if (!twin) return plain;
  const numbered = others.map((_, index) => `${plain} (${index + 2})`);
  const telling = marked.filter(({ fact }) => twin[fact] !== facts[fact]).map(({ name }) => name);
  return [...telling, ...numbered].find((name) => !holderOf(name)) ?? plain;
}
