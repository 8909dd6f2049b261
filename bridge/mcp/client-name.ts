import * as z from 'zod/mini';

const META_KEY = 'io.modelcontextprotocol/clientInfo';
const clientInfo = z.optional(z.object({ name: z.string() }));
const opening = z.object({
  params: z.object({ clientInfo, _meta: z.optional(z.object({ [META_KEY]: clientInfo })) }),
});

/** The client's name, from a 2025 `initialize` or from any request of the 2026 protocol. */
export function clientNameIn(message: unknown): string | undefined {
  const params = opening.safeParse(message).data?.params;
  return (params?.clientInfo ?? params?._meta?.[META_KEY])?.name;
}
