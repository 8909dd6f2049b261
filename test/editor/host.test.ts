import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { extensionsFolder } from '../../scripts/editors/profile';
import { buildHostSuite, parseHostResults } from '../../scripts/testing/host-suite';
import { useEditor } from '../support/editor';
import { waitFor } from '../support/wait';

describe('the extension-host suite', () => {
  const editor = useEditor();

  it('passes in code-server, against the files of the VSIX', async () => {
    const suite = await buildHostSuite(editor.root);
    const extensions = extensionsFolder(editor.profile);
    const installed = readdirSync(extensions).find((name) =>
      name.startsWith('socratic-shell.socratic-shell'),
    );
    const remote = (file: string) => `vscode-remote://${new URL(editor.server.url).host}${file}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(path.join(extensions, installed!))],
      ['extensionTestsPath', remote(suite.entry)],
    ]);
    editor.writeFiles({ 'workspace/.keep': '' });
    const page = await editor.browser.newPage();
    await page.goto(
      `${editor.server.url}/?${new URLSearchParams({ folder: editor.path('workspace'), payload })}`,
    );

    await waitFor(
      'the results',
      () => existsSync(suite.results) && readFileSync(suite.results).length,
      110_000,
    );
    const results = parseHostResults(readFileSync(suite.results, 'utf8'));
    assert.deepEqual(
      results.filter(({ error }) => error),
      [],
    );
    assert.ok(results.length > 0);
    for (const { title } of results) console.log(`      ${title}`);
  });
});
