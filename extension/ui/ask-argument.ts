import * as z from 'zod/mini';

const askArgument = z.optional(
  z.nullable(z.object({ question: z.optional(z.string()), whenDone: z.optional(z.boolean()) })),
);

/** What a program or a key binding passed to a command. What a menu passes, such as a URI, sets nothing. */
export function askOptionsIn(argument: unknown): { question?: string; whenDone?: boolean } {
  const parsed = askArgument.safeParse(argument);
  if (parsed.success) return parsed.data ?? {};
  throw new Error('The argument must be { question?: string, whenDone?: boolean }, or be left out.');
}
