import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { lacksExperimentalMode } from '../../../bridge/common/setup/context';
import type { Editor } from '../editor';
import type { EditorWindow } from '../editor-window';
import { connectInEditor, disconnectInEditor } from '../setup-dialogs';
import { agentIdOf, type Recipe } from './recipes';
import { agentWithId } from './temporary-home';

/** The files that Connect may change. */
export function connectedFiles({ home, launcher }: Editor, recipe: Recipe) {
  const files = agentWithId(agentIdOf(recipe)).connection!.files({ home, launcher, environment: {} });
  return files.map(({ path }) => path);
}

/** Whether all of `part` is in `whole`, which an agent may have added its own state to. */
function assertKept(whole: unknown, part: unknown, where: string) {
  if (typeof part !== 'object' || part === null) return assert.equal(whole, part, where);
  for (const [key, value] of Object.entries(part)) assertKept(whole?.[key], value, `${where}: ${key}`);
}

/** Connects the agent, and gives a function that disconnects it and checks what is left of its settings. */
export async function connect(window: EditorWindow, recipe: Recipe, { isFirstRelease = false } = {}) {
  const settings = () =>
    new Map(
      connectedFiles(window.editor, recipe).map((file) => [
        file,
        existsSync(file) ? readFileSync(file, 'utf8') : undefined,
      ]),
    );
  const id = agentIdOf(recipe);
  const original = settings();
  const tools = recipe.asksForMcpTools ? 'Allow them' : undefined;
  const { home, launcher } = window.editor;
  const context = { home, launcher, environment: {} };
  const isAsked = !isFirstRelease && (await lacksExperimentalMode(agentWithId(id), context));
  assert.equal(await connectInEditor(window, id, tools, isAsked ? 'Switch it on' : undefined), 'changed');
  const connected = settings();
  return async () => {
    const used = settings();
    assert.equal(await disconnectInEditor(window, id), 'changed');
    for (const [file, text] of settings()) {
      const parse = file.endsWith('.toml') ? parseToml : parseJson;
      // A file that the agent has rewritten since cannot come back byte for byte.
      if (used.get(file) === connected.get(file)) assert.equal(text, original.get(file), file);
      else assertKept(parse(text!), parse(original.get(file) ?? ''), file);
      assert.ok(!text?.includes(window.editor.launcher), file);
    }
  };
}
