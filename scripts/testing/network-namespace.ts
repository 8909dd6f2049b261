import { spawnSync } from 'node:child_process';

/** The start of a command line that runs the rest with only loopback, where this system can do that. */
export function loopbackOnlyWrapper(): string[] | undefined {
  return ['-n', '-rn']
    .map((flags) => [flags, 'sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'])
    .filter((args) => spawnSync('unshare', [...args, 'true']).status === 0)
    .map((args) => ['unshare', ...args])[0];
}
