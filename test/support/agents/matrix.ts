import { isFullRun } from '../full-run';
import { RECIPES, recipeWithId } from './recipes';

/** The agents that a test runs on: all with `--full`, and otherwise those named. */
export function allOrJust(...ids: string[]) {
  return isFullRun ? RECIPES : ids.map(recipeWithId);
}

/** An agent's second version is left to `--full`. */
export const USUAL_RECIPES = RECIPES.filter(({ agentId }) => isFullRun || !agentId);
