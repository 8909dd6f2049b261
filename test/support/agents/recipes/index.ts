import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AGENT_PROGRAMS } from '../../../../scripts/agent-cache';
import type { Stage, Recipe } from './recipe';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { opencode } from './opencode';
import { opencode2 } from './opencode-2';
import { pi } from './pi';
import { qwen } from './qwen';

export * from './recipe';

export const RECIPES = [claude, codex, gemini, opencode, opencode2, copilot, pi, qwen];
export const recipeWithId = (id: string) => RECIPES.find((recipe) => recipe.id === id)!;

export interface PreparedAgent {
  /** The absolute path of the program in the test cache. */
  program: string;
  /** The agent's whole environment. */
  environment: Record<string, string>;
  /** A line for any POSIX shell, which runs the program with that environment and no other. */
  shellLine(args?: readonly string[], extraEnvironment?: Record<string, string>): string;
}

/** Writes the agent's own settings afresh, so call it before Connect. */
export function prepareAgent(recipe: Recipe, stage: Stage): PreparedAgent {
  if (recipe.leftovers) rmSync(join(stage.home, recipe.leftovers), { recursive: true, force: true });
  for (const [name, content] of Object.entries(recipe.files(stage))) {
    const file = join(stage.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
  const program = recipe.program ?? join(AGENT_PROGRAMS, recipe.id);
  const environment = {
    HOME: stage.home,
    PATH: `${recipe.nodeFolder ?? dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    TERM_PROGRAM: 'vscode',
    ...recipe.environment(stage),
  };
  const shellLine = (args: readonly string[] = [], extraEnvironment = {}) => {
    const variables = Object.entries({ ...environment, ...extraEnvironment }).map((pair) => pair.join('='));
    const words = [...variables, program, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    return `/usr/bin/env -i ${words.join(' ')}`;
  };
  return { program, environment, shellLine };
}
