import { isInside } from '../../../bridge/common/base/files';
import { secretNamesBy } from '../../../bridge/common/base/secret-files';
import { Keeper, type Entry } from '../../../bridge/common/turns/checkpoint';
import { findingsIn } from '../../../bridge/common/turns/compare';
import { newStepId, Steps, USER, type Step } from '../../../bridge/common/turns/steps';
import type { TurnStore } from '../../../bridge/common/turns/store';
import { pathsBehind, statusOf } from '../../../bridge/common/turns/versions';
import type { TurnSettings } from './turns';

/** A save that the editor did not announce has happened within this time. */
const SAVE_MS = 2000;

/** Records what the user changes in the editor while an agent is in a turn, so that no turn takes it for its own. */
export class UserEdits {
  private readonly steps: Steps;
  private readonly begun = new Map<string, { at: number; entry: Entry }>();

  constructor(
    private readonly store: TurnStore,
    private readonly settings: () => TurnSettings,
  ) {
    this.steps = new Steps(store);
  }

  /** The editor is about to write, delete or rename this file or folder. */
  before(given: string): void {
    for (const file of pathsBehind(given)) {
      const entry = statusOf(file)?.isDirectory() ? undefined : this.keeperFor(file)?.look('', file);
      if (entry && !entry.why) this.begun.set(file, { at: Date.now(), entry });
      else this.begun.delete(file);
    }
  }

  after(given: string): void {
    for (const file of pathsBehind(given)) {
      const [begun, keeper] = [this.begun.get(file), this.keeperFor(file)];
      this.begun.delete(file);
      if (!keeper) continue;
      if (!begun || statusOf(file)?.isDirectory())
        this.add(Date.now() - SAVE_MS, { doubt: { under: [file] } });
      else {
        const { changes } = findingsIn('', begun.at, [[begun.entry, keeper.look('', file)]]);
        this.add(begun.at, { changes: changes.map((change) => ({ ...change, isAimed: true })) });
      }
    }
  }

  /** A command of the user's has ended, which may have changed any file. */
  ranCommand(startedAt: number): void {
    if (this.settings().isOn && this.steps.opened().length > 0) this.add(startedAt, { doubt: {} });
  }

  private add(startedAt: number, facts: Partial<Step>): void {
    this.steps.add({
      id: newStepId(),
      owner: USER,
      startedAt,
      endedAt: Date.now(),
      changes: [],
      leftOut: [],
      ...facts,
    });
  }

  /** Undefined for a file that no step is watching. */
  private keeperFor(file: string): Keeper | undefined {
    const { isOn, maxBytes, secrets } = this.settings();
    const isWatched = (isOn ? this.steps.opened() : []).some(
      ({ root, entries = [] }) =>
        (root !== undefined && isInside(root, file)) || entries.some(({ path }) => path === file),
    );
    return isWatched ? new Keeper(this.store.blobs, maxBytes, secretNamesBy(secrets)) : undefined;
  }
}
