export interface Disposable {
  dispose(): void;
}

export type Event<T> = (listener: (value: T) => unknown) => Disposable;

/** Events in the editor's style. vscode-jsonrpc has the same, and would have to load at activation. */
export class Emitter<T> {
  private readonly subscriptions = new Set<{ listener: (value: T) => unknown }>();

  readonly event: Event<T> = (listener) => {
    const subscription = { listener };
    this.subscriptions.add(subscription);
    return { dispose: () => void this.subscriptions.delete(subscription) };
  };

  /** A listener that throws stops neither the others nor the caller. */
  fire(value: T): void {
    for (const { listener } of [...this.subscriptions]) {
      try {
        listener(value);
      } catch (error) {
        console.error(error);
      }
    }
  }
}
