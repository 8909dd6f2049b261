export const EXIT = { ok: 0, failed: 1, usage: 2, noEditor: 3 } as const;

export interface Subcommand {
  /** Printed for `--help`: a usage line, what it does, its options and its exit codes. */
  readonly help: string;
  /** Resolves to the exit code. What it throws is printed on stderr; `parseArgs` errors count as usage. */
  run(args: string[]): Promise<number>;
}

/** The command line is wrong. */
export class UsageError extends Error {}
