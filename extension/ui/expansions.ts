import { systemClock, Timer } from '../../bridge/common/base/time';

/** After the top rows, the editor asks for the children of each expanded one within this time. */
export const CHILDREN_DUE_MS = 1000;

/**
 * Which rows of a tree are expanded. The editor drops the event of a click that falls into a redraw of the whole
 * tree, so the rows whose children it asks for after such a redraw set the record straight.
 */
export class Expansions {
  private readonly expanded = new Set<string | undefined>();
  private unconfirmed = new Set<string | undefined>();
  private readonly timer: Timer;

  constructor(
    private readonly onChange: () => void,
    clock = systemClock,
  ) {
    this.timer = new Timer(clock);
  }

  has(id: string): boolean {
    return this.expanded.has(id);
  }

  set(id: string | undefined, isExpanded: boolean): void {
    this.unconfirmed.delete(id);
    if (isExpanded === this.expanded.has(id)) return;
    this.expanded[isExpanded ? 'add' : 'delete'](id);
    this.onChange();
  }

  noteTopRowsAsked(): void {
    this.unconfirmed = new Set(this.expanded);
    this.timer.start(CHILDREN_DUE_MS, () => {
      for (const id of this.unconfirmed) this.set(id, false);
    });
  }

  noteChildrenAsked(id: string | undefined): void {
    if (this.timer.isRunning) this.set(id, true);
  }

  dispose(): void {
    this.timer.dispose();
  }
}
