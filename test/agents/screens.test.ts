// To record the screens that the unit tests read, as after a new version of an agent is pinned:
//   SOCRATIC_SHELL_RECORD=1 npm run test:agents -- test/agents/screens.test.ts [--grep "codex: busy"]
import { allOrJust } from '../support/agents/matrix';
import { RECIPES, type Recipe } from '../support/agents/recipes';
import { OWN_TOURS } from '../support/screens/own-tours';
import { saveRecordings } from '../support/screens/recordings';
import { Studio } from '../support/screens/studio';
import { SHARED_TOURS } from '../support/screens/tours';

async function inStudio(recipe: Recipe, work: (studio: Studio) => Promise<void>) {
  const studio = await Studio.open(recipe);
  try {
    await work(studio);
    return studio.recordings;
  } finally {
    await studio.close();
  }
}

describe('the screen of a real agent', () => {
  for (const recipe of allOrJust('claude')) {
    it(`reads as empty only once ${recipe.id} submits a paste`, async () => {
      await inStudio(recipe, SHARED_TOURS['start-up']);
    });
  }
});

if (process.env.SOCRATIC_SHELL_RECORD) {
  describe('recording the screens of', function () {
    this.timeout(600_000);
    for (const recipe of RECIPES) {
      for (const [name, tour] of Object.entries({ ...SHARED_TOURS, ...OWN_TOURS[recipe.id] })) {
        it(`${recipe.id}: ${name}`, async () =>
          saveRecordings(recipe.id, name, await inStudio(recipe, tour)));
      }
    }
  });
}
