import assert from 'node:assert/strict';
import { useHeadlessEditor } from '../support/integration/editor';
import { eventually } from '../support/wait';

const CALLS = { get_selection: {}, get_diagnostics: {}, show_code: { path: 'a.ts', startLine: 1 } };

describe('the editor tools once the window has gone', () => {
  const editor = useHeadlessEditor();

  for (const protocol of [undefined, '2026-07-28']) {
    it(`are still listed, and say why they cannot answer, on protocol ${protocol ?? 2025}`, async () => {
      const window = await editor.openWindow();
      const agent = await window.startAgent({ protocol });
      await window.stop();
      const tools = await agent.listTools();
      const { inputSchema } = tools.find(({ name }) => name === 'show_code')!;
      assert.deepEqual(inputSchema.required, ['path', 'startLine']);
      assert.match(JSON.stringify(inputSchema.properties?.endLine), /"description":"The last line/);
      for (const [name, input] of Object.entries(CALLS)) {
        await eventually(async () => {
          const { isError, text } = await agent.callTool(name, input);
          assert.ok(isError);
          assert.match(text, /No editor is in reach\. No VS Code window/);
        });
      }
    });
  }
});
