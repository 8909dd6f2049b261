import { isFullRun } from '../full-run';
import { RECIPES, recipeWithId } from './recipes';

/** The agents that a test runs on: all with `--full`, and otherwise those named. */
export function allOrJust(...ids: string[]) {
  return isFullRun ? RECIPES : ids.map(recipeWithId);
}
