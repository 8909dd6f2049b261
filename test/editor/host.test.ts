import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { buildHostSuite, parseHostResults } from '../../scripts/testing/host-suite';
import { useSharedEditor } from '../support/shared-editor';

describe('the extension-host suite', () => {
  const { editor, window } = useSharedEditor();

  it('passes in code-server, against the installed VSIX', async () => {
    const suite = await buildHostSuite(editor.path('host'));
    // It rejects if a test fails, and its results say which.
    await Promise.allSettled([
      window.evaluate((_vscode, entry, { require }) => require(entry).run(), suite.entry),
    ]);
    const results = parseHostResults(readFileSync(suite.results, 'utf8'));
    assert.deepEqual(
      results.filter(({ error }) => error),
      [],
    );
    assert.ok(results.length > 0);
    for (const { title } of results) console.log(`      ${title}`);
  });
});
