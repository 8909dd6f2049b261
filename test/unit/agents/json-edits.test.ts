import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { ConfigEntry } from '../../../bridge/common/agents/connection';
import { addEntries, removeEntries } from '../../../bridge/common/setup/connect/entries';
import { jsonSyntax } from '../../../bridge/common/setup/connect/json-syntax';

const ENTRIES: ConfigEntry[] = [
  { purpose: 'bridge', path: ['servers', 'socratic-shell', 'command'], value: 'ours' },
  { purpose: 'bridge', path: ['servers', 'socratic-shell', 'args'], value: ['mcp'] },
  { purpose: 'hooks', path: ['hooks', 'Stop'], value: { command: 'ours' }, append: true },
  { purpose: 'daemon', path: ['flag'], value: false },
];

const settings = fc.record(
  {
    flag: fc.boolean(),
    servers: fc.record({ other: fc.constant({ command: '// }' }) }, { requiredKeys: [] }),
    hooks: fc.record(
      { Stop: fc.array(fc.constant({ command: 'theirs' }), { maxLength: 2 }) },
      { requiredKeys: [] },
    ),
  },
  { requiredKeys: [] },
);
const gaps = fc.array(fc.constantFrom('', '', ' ', '\n', '\r\n\t', '\n\n  ', ' // a, }\n', '/* b */'), {
  minLength: 7,
});

describe('edits to JSON', () => {
  it('are undone byte for byte, whatever the spacing, comments and trailing commas', () => {
    const property = fc.property(settings, gaps, fc.boolean(), (value, between, trailing) => {
      const compact = JSON.stringify(value);
      const tokens = compact.match(/"[^"]*"|\w+|./g)!.flatMap((token, index, all) => {
        const closesMembers = '}]'.includes(token) && !'{['.includes(all[index - 1]);
        return trailing && closesMembers ? [',', token] : [token];
      });
      const original = tokens.map((token, index) => token + between[index % between.length]).join('');
      const { text, added } = addEntries(jsonSyntax, original, ENTRIES);
      assert.deepEqual(jsonSyntax.parse(text), {
        flag: false,
        servers: { ...value.servers, 'socratic-shell': { command: 'ours', args: ['mcp'] } },
        hooks: { Stop: [...(value.hooks?.Stop ?? []), { command: 'ours' }] },
      });
      assert.equal(removeEntries(jsonSyntax, text, added), original);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
