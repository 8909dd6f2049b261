export interface Disposable {
  dispose(): void;
}

export type Event<T> = (listener: (value: T) => unknown) => Disposable;

/** Events in the editor's style. */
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

/** Owns resources. Disposing twice is harmless, and what is added afterwards is disposed of at once. */
export class Disposables implements Disposable {
  private readonly owned: Disposable[];
  private ended = false;

  constructor(...resources: Disposable[]) {
    this.owned = resources;
  }

  add<T extends Disposable>(resource: T): T {
    if (this.ended) resource.dispose();
    else this.owned.push(resource);
    return resource;
  }

  /** The latest goes first, since it may use the earlier ones. */
  dispose(): void {
    this.ended = true;
    for (const resource of this.owned.splice(0).reverse()) resource.dispose();
  }
}
