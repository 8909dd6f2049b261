import assert from 'node:assert/strict';
import { HeadlessEditor } from '../support/headless/editor';
import { startRelayAgent } from '../support/relay-agent';
import { eventually } from '../support/wait';

const CALLS = { get_selection: {}, get_diagnostics: {}, show_code: { path: 'a.ts', startLine: 1 } };

describe('the editor tools once the window has gone', function () {
  this.timeout(120_000);
  let editor: HeadlessEditor;
  before(async () => (editor = await HeadlessEditor.start()));
  after(() => editor.close());

  for (const protocol of ['2025', '2026-07-28'] as const) {
    it(`are still listed, and say why they cannot answer, on protocol ${protocol}`, async () => {
      const window = await editor.openWindow();
      const { client } = await startRelayAgent(editor, window, 'agent', protocol);
      await window.stop();
      const { tools } = await client.listTools();
      const { inputSchema } = tools.find(({ name }) => name === 'show_code')!;
      assert.deepEqual(inputSchema.required, ['path', 'startLine']);
      assert.match(JSON.stringify(inputSchema.properties?.endLine), /"description":"The last line/);
      for (const [name, input] of Object.entries(CALLS)) {
        await eventually(async () => {
          const { isError, content } = await client.callTool({ name, arguments: input });
          assert.ok(isError);
          assert.match(JSON.stringify(content), /No editor is in reach\. No VS Code window/);
        });
      }
    });
  }
});
