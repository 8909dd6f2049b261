export interface TreeRow {
  readonly id?: string;
  readonly children?: readonly this[];
}

const lookOf = (row: TreeRow): string => JSON.stringify({ ...row, children: undefined });

/**
 * Makes `shown` look like `wanted`, in place, since a tree view knows its rows by identity. Gives the rows to
 * redraw with all below them, or undefined, with nothing changed, if the two lists have different members.
 */
export function patchRows<Row extends TreeRow>(
  shown: readonly Row[],
  wanted: readonly Row[],
): Row[] | undefined {
  if (shown.length !== wanted.length || shown.some(({ id }, index) => id !== wanted[index]?.id))
    return undefined;
  return shown.flatMap((row, index) => {
    const fresh = wanted[index] ?? row;
    const below = lookOf(row) === lookOf(fresh) && patchRows(row.children ?? [], fresh.children ?? []);
    if (below) return below;
    for (const key of Object.keys(row)) Reflect.deleteProperty(row, key);
    return Object.assign(row, fresh);
  });
}
