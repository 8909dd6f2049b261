import manifest from '../../package.json';
import { excess, median, type Figure } from './figures';
import { calm, type Stage } from './stage';
import { withVariant } from './variants';

const ACTIVATIONS = 7;

const ID = `${manifest.publisher}.${manifest.name}`;

/** The editor's own marks around loading the bundle and around `activate`. */
async function activationTime(stage: Stage) {
  const { window, editor } = stage;
  const times = [];
  for (let round = 0; round < ACTIVATIONS; round++) {
    await window.reload();
    if (!editor.activatesByItself) {
      await calm();
      await window.evaluate(
        async (vscode, id) => void (await vscode.extensions.getExtension(id)!.activate()),
        ID,
      );
    }
    const marks = await window.evaluate(() => globalThis['MonacoPerformanceMarks'].getMarks());
    const at = (event: string) => marks.find(({ name }) => name === `code/extHost/${event}/${ID}`).startTime;
    const spans = ['LoadExtensionCode', 'ActivateExtension'].map(
      (step) => at(`did${step}`) - at(`will${step}`),
    );
    times.push(spans);
  }
  console.log(`  loading + activating: ${times.map((spans) => spans.join(' + ')).join(', ')} ms`);
  return median(times.map(([loading, activating]) => loading + activating));
}

export async function activation(stage: Stage): Promise<Figure[]> {
  const busy = await activationTime(stage);
  const emptyBusy = await withVariant(stage, { empty: true }, activationTime);
  const calm = await withVariant(stage, { onDemand: true }, activationTime);
  const emptyCalm = await withVariant(stage, { empty: true, onDemand: true }, activationTime);
  return [
    excess('Activation with loading, in a window at rest', calm, emptyCalm, 70),
    excess('Activation with loading, while the window starts', busy, emptyBusy, 70),
  ];
}
