export const EXIT = { ok: 0, failed: 1, usage: 2, noEditor: 3, noSession: 4, cancelled: 5 } as const;

export interface Subcommand {
  /** Printed for `--help`: a usage line, what it does, its options and its exit codes. */
  readonly help: string;
  /** Resolves to the exit code. What it throws is printed on stderr; `parseArgs` errors count as usage. */
  run(args: string[]): Promise<number>;
}

/** A failure with an exit code of its own. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

/** The command line, or the input that it names, is wrong. */
export class UsageError extends CommandError {
  constructor(message: string) {
    super(message, EXIT.usage);
  }
}
