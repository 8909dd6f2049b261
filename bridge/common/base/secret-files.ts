import os from 'node:os';
import path from 'node:path';
import type picomatch from 'picomatch';

/** The setting `secretFiles`, at the two levels at which it can be given. */
export interface SecretPatterns {
  readonly user: readonly string[];
  readonly workspace: readonly string[];
}

const withSlashes = (file: string): string => file.split(path.sep).join('/');

/** A pattern that starts at neither the root nor the home matches at any depth. */
function anchored(pattern: string): string {
  if (pattern.startsWith('~/'))
    return withSlashes(os.homedir()).replace(/[^\w/:]/g, '\\$&') + pattern.slice(1);
  return path.isAbsolute(pattern) ? pattern : `**/${pattern.replace(/^\.\//, '')}`;
}

/** Compiling the patterns takes longer than all the rest of an ask. */
const matchers = new Map<string, picomatch.Matcher>();

function matcherOf(patterns: readonly string[]): (file: string) => boolean {
  // What is in a folder that matches is secret too, if the pattern ends with a slash.
  const globs = patterns.filter(Boolean).map((pattern) => anchored(pattern).replace(/\/$/, '/**'));
  const key = JSON.stringify(globs);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Activation does not pay for it.
  const compile = require('picomatch') as typeof picomatch;
  const matches = matchers.get(key) ?? compile(globs, { dot: true, nocase: true });
  matchers.set(key, matches);
  return (file) => matches(withSlashes(file));
}

/** Among the user's patterns, one with a leading "!" makes an exception. A workspace's can only add files. */
export function secretNamesBy({ user, workspace }: SecretPatterns): (file: string) => boolean {
  const isException = (pattern: string): boolean => pattern.startsWith('!');
  const listed = matcherOf(user.filter((pattern) => !isException(pattern)));
  const excepted = matcherOf(user.filter(isException).map((pattern) => pattern.slice(1)));
  const added = matcherOf(workspace.filter((pattern) => !isException(pattern)));
  return (file) => (listed(file) && !excepted(file)) || added(file);
}
