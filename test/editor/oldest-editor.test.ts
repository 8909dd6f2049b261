import assert from 'node:assert/strict';
import manifest from '../../package.json';
import { OLDEST_RELEASE } from '../../scripts/editors/code-server-cache';
import { assertNothingTyped, attachmentOf, receive } from '../support/assertions';
import { useEditor } from '../support/editor';

describe('the oldest supported editor [slow]', () => {
  const editor = useEditor({ release: OLDEST_RELEASE });

  it('takes an ask from the palette to the right one of two agents', async () => {
    editor.writeFiles({ 'project/api/orders.txt': '\torders\n' });
    const window = await editor.openWindow('project');
    const version = await window.evaluate((vscode) => vscode.version);
    assert.equal(`^${version.replace(/\d+$/, '0')}`, manifest.engines.vscode);

    const api = await window.startAgent({ name: 'api', cwd: 'api' });
    const web = await window.startAgent({ name: 'web', cwd: 'web' });
    await window.openFile('api/orders.txt', [1, 1]);
    await window.runFromPalette('Ask Socratic Shell');
    await window.quickInput.answer('Old enough?');
    assert.equal(await attachmentOf(api, await receive(api, 'Old enough?')), '\torders');
    await assertNothingTyped(api, web);
  });
});
