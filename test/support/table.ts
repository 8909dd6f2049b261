/** The first row is the heading. */
export function markdownTable([heading, ...body]: readonly (readonly string[])[]) {
  const widths = heading.map((_, column) => Math.max(...[heading, ...body].map((row) => row[column].length)));
  return [heading, widths.map((width) => '-'.repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
