import { watch, type FSWatcher } from 'node:fs';

const FALLBACK_INTERVAL_MS = 1000;

/**
 * Reports changes in folders that may be deleted and made anew: the owner calls watch() again on each
 * change. It polls only while the system refuses a watch, as when inotify instances run out.
 */
export class FolderWatch {
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly onChange: (name?: string) => void) {}

  watch(folders: readonly string[]): void {
    // The old watchers go last, so that no change falls in a gap.
    const previous = this.watchers;
    this.watchers = [];
    clearTimeout(this.timer);
    if (folders.length === 0) this.pollOnce();
    for (const folder of folders) {
      try {
        const watcher = watch(folder, { persistent: false }, (_, name) => this.onChange(name ?? undefined));
        this.watchers.push(watcher.on('error', () => this.pollOnce()));
      } catch {
        this.pollOnce();
      }
    }
    for (const watcher of previous) watcher.close();
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private pollOnce(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.onChange(), FALLBACK_INTERVAL_MS).unref();
  }
}
