import { askGit } from '../../../bridge/common/base/git';
import { inSlices } from '../../../bridge/common/base/time';
import type { Hunk } from '../../../bridge/common/turns/store';
import { isSameVersion, LINK_MODE, type Blobs, type Version } from '../../../bridge/common/turns/versions';

export const CONFLICT = Symbol('conflict');

/** How much of a file git looks at to call it binary. */
const SNIFFED_BYTES = 8000;
const LINE_FEED = 10;

function linesOf(content: Buffer): Buffer[] {
  const lines = [];
  for (let start = 0, end = 0; start < content.length; start = end) {
    end = content.indexOf(LINE_FEED, start) + 1 || content.length;
    lines.push(content.subarray(start, end));
  }
  return lines;
}

/** Compares and merges kept contents with git's own programs, which need no repository for it. */
export class Merger {
  constructor(private readonly blobs: Blobs) {}

  /** `current` with the change from `from` to `to` made in it. With `force`, the change wins every conflict. */
  async apply(
    current: Version,
    from: Version,
    to: Version,
    force = false,
  ): Promise<Version | typeof CONFLICT> {
    if (isSameVersion(current, from) || isSameVersion(current, to)) return to;
    if (isSameVersion(from, to)) return current;
    const refusal = force ? to : CONFLICT;
    if (!current || !from || !to) return current?.hash === from?.hash ? to : refusal;
    if ([current, from, to].some(({ mode }) => mode === LINK_MODE)) return refusal;
    const changedBits = from.mode ^ to.mode;
    const mode = (current.mode & ~changedBits) | (to.mode & changedBits);
    if (current.hash === from.hash) return { hash: to.hash, mode };
    if (to.hash === from.hash || to.hash === current.hash) return { hash: current.hash, mode };
    if (!(await this.areText([current, from, to]))) return refusal;

    const files = [current, from, to].map(({ hash }) => this.blobs.pathOf(hash));
    const args = ['merge-file', '--stdout', '--quiet', ...(force ? ['--theirs'] : []), ...files];
    const { exitCode, stdout, stderr } = await askGit(this.blobs.folder, args);
    if (exitCode > 127) throw new Error(`git could not merge the file. ${stderr.toString()}`.trim());
    return exitCode === 0 ? { hash: this.blobs.put(stdout), mode } : CONFLICT;
  }

  /** A file that was added or deleted, or is no text, has none: it is undone whole. */
  async hunksBetween(before: Version, after: Version): Promise<Hunk[]> {
    if (!before || !after || !(await this.areText([before, after]))) return [];
    const options = ['--no-index', '--unified=0', '--inter-hunk-context=0', '--text', '--no-color'];
    const files = [before, after].map(({ hash }) => this.blobs.pathOf(hash));
    const { exitCode, stdout, stderr } = await askGit(
      this.blobs.folder,
      ['diff', ...options, '--no-ext-diff', '--no-textconv', '--', ...files],
      { settings: ['core.autocrlf=false'] },
    );
    if (exitCode > 1) throw new Error(`git could not compare the file. ${stderr.toString()}`.trim());
    const headings = stdout.toString('latin1').matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g);
    return [...headings].map(([, oldLine, oldCount = '1', newLine, newCount = '1']) => ({
      // An empty side is named by the line before it.
      oldStart: Number(oldLine) - (oldCount === '0' ? 0 : 1),
      oldCount: Number(oldCount),
      newStart: Number(newLine) - (newCount === '0' ? 0 : 1),
      newCount: Number(newCount),
    }));
  }

  /** `after` with these hunks as they were in `before`. */
  without(hunks: readonly Hunk[], before: Version, after: Version): Version {
    if (hunks.length === 0 || !before || !after) return after;
    const oldLines = linesOf(this.blobs.read(before.hash));
    let lines = linesOf(this.blobs.read(after.hash));
    for (const { oldStart, oldCount, newStart, newCount } of hunks.toSorted(
      (a, b) => b.newStart - a.newStart,
    ))
      lines = lines
        .slice(0, newStart)
        .concat(oldLines.slice(oldStart, oldStart + oldCount), lines.slice(newStart + newCount));
    return { hash: this.blobs.put(Buffer.concat(lines)), mode: after.mode };
  }

  private async areText(versions: readonly NonNullable<Version>[]): Promise<boolean> {
    for await (const { hash, mode } of inSlices(versions))
      if (mode === LINK_MODE || this.blobs.read(hash).subarray(0, SNIFFED_BYTES).includes(0)) return false;
    return true;
  }
}
