import { RECIPES, recipeWithId } from './recipes';

/** The agents that a test runs on: all five with `--full`, and otherwise those named. */
export function allOrJust(...ids: string[]) {
  return process.env.SOCRATIC_SHELL_FULL === '1' ? RECIPES : ids.map(recipeWithId);
}
