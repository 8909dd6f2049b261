import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { projectRoot } from '../../scripts/project';
import { useHeadlessEditor } from '../support/integration/editor';

describe('docs/protocol.md', () => {
  const editor = useHeadlessEditor();
  const page = readFileSync(path.join(projectRoot, 'docs/protocol.md'), 'utf8');

  it('names every method', async () => {
    const folder = path.join(projectRoot, 'bridge/common/protocol');
    const files = readdirSync(folder).filter((name) => name.endsWith('messages.ts'));
    const modules = await Promise.all(files.map((name) => import(path.join(folder, name))));
    const methods = modules
      .flatMap((exported) => Object.values<{ method?: string }>(exported))
      .flatMap(({ method }) => method ?? []);
    assert.ok(methods.includes('hello'));
    assert.deepEqual(
      methods.filter((method) => !new RegExp(`\`${method}[\` ]`).test(page)),
      [],
    );
  });

  it("has an example that lists a window's sessions", async () => {
    const window = await editor.openWindow();
    const { terminal } = await window.startAgent();
    const args = ['-e', /```js\n(.*?)```/s.exec(page)![1], 'example.js', window.socket];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: projectRoot });
    assert.deepEqual(
      JSON.parse(stdout).map(({ shellPid }) => shellPid),
      [terminal.shellPid],
    );
  });
});
