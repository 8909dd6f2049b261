import { spawnSync } from 'node:child_process';

export const ON_WINDOWS = process.platform === 'win32';
export const ON_LINUX = process.platform === 'linux';

/** For what Windows lacks: sh and its scripts, tmux, signals, modes, FIFOs, and links without a privilege. */
export const describeOnPosix = (title: string, body: (this: Mocha.Suite) => void) =>
  (ON_WINDOWS ? describe.skip : describe)(title, body);
export const itOnPosix = (title: string, body: Mocha.AsyncFunc | Mocha.Func) =>
  (ON_WINDOWS ? it.skip : it)(title, body);

/** For what macOS lacks too: /proc, util-linux and GNU's options. */
export const describeOnLinux = (title: string, body: (this: Mocha.Suite) => void) =>
  (ON_LINUX ? describe : describe.skip)(title, body);
export const itOnLinux = (title: string, body: Mocha.AsyncFunc | Mocha.Func) =>
  (ON_LINUX ? it : it.skip)(title, body);

/** Skips the enclosing tests where this user cannot have the namespaces that these options of `unshare` make. */
export function needNamespaces(...options: string[]) {
  before(function () {
    if (spawnSync('unshare', [...options, 'true']).status !== 0) this.skip();
  });
}
