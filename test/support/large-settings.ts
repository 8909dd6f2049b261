import { stringify } from 'smol-toml';

const PASTED =
  'export function total(items) {\n  return items.reduce((sum, item) => sum + item["price"], 0);\n}\n';

/** What an agent keeps for each folder that it has run in: about 10 kB, most of it earlier prompts. */
function project(number: number) {
  const history = Array.from({ length: 40 }, (_, index) => ({
    display: `Fix the “failing” test ${index} in module ${number}, and explain why it broke`,
    pastedContents: index % 10 === 0 ? { 1: { id: 1, type: 'text', content: PASTED.repeat(8) } } : {},
  }));
  return { allowedTools: [], history, mcpServers: {}, hasTrustDialogAccepted: true, lastCost: number / 7 };
}

function grownTo(length: number, print: (projects: object) => string) {
  const printed = (count: number) =>
    print(
      Object.fromEntries(Array.from({ length: count }, (_, index) => [`/home/me/p${index}`, project(index)])),
    );
  return printed(Math.ceil((length * 10) / printed(10).length));
}

/** A `.claude.json` of about this length. */
export const largeJson = (length: number) =>
  grownTo(length, (projects) =>
    JSON.stringify(
      { numStartups: 412, mcpServers: { mine: { command: 'x' } }, projects, theme: 'dark' },
      null,
      2,
    ),
  );

/** A `config.toml` of about this length. */
export const largeToml = (length: number) =>
  grownTo(length, (projects) =>
    stringify({ model: 'a', features: { other: true }, mcp_servers: { mine: { command: 'x' } }, projects }),
  );
