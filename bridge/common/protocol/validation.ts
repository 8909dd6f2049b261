import type * as z from 'zod/mini';

export class InvalidMessage extends Error {}

/** Gives the value as the schema reads it, or throws an InvalidMessage that names the first bad fields. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues
    .slice(0, 3)
    .map(({ path, code }) => `${path.join('.') || 'all'}: ${code}`);
  throw new InvalidMessage(`Invalid ${what} (${fields.join(', ')}).`);
}
