// One editor with one window serves a whole mocha run, since a window takes longer to load than most files to run.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { settingsFile, writeSettings } from '../../scripts/editors/profile';
import { Editor, setUpWithEvidence, SPARE_SETTING, TEST_SETTINGS } from './editor';
import { EditorWindow } from './editor-window';
import { Programs } from './programs-folder';

export interface Scene {
  /** Named from the temporary folder, in which `shop` is the window's folder. */
  files?: Record<string, string>;
  settings?: Record<string, unknown>;
  /** Written to the workspace's settings file, whether or not a workspace may set them. */
  workspaceSettings?: Record<string, unknown>;
}

/** Awkward on purpose: every test then shows that paths under the home are quoted. */
const HOME_NAME = "a user's $höme";
const WORKSPACE_SETTINGS = 'shop/.vscode/settings.json';

const editor = new Editor();
const window = new EditorWindow(editor, 'shop');
const programs = new Programs();
let started: Promise<void> | undefined;
/** What the temporary folder holds of the editor's own. */
let ownNames: string[] = [];
let appliedSettings = '';

async function start() {
  programs.create();
  await editor.start({ homeName: HOME_NAME, environment: programs.environment });
  editor.writeFiles({ [WORKSPACE_SETTINGS]: '{}' });
  ownNames = readdirSync(editor.root);
  await window.open();
}

after('stop the shared editor', async () => {
  if (!started) return;
  await editor.stop();
  rmSync(programs.folder, { recursive: true, force: true });
});

function emptyFolder(folder: string, kept: string[]) {
  for (const name of readdirSync(folder).filter((name) => !kept.includes(name)))
    rmSync(path.join(folder, name), { recursive: true, force: true, maxRetries: 5 });
}

/** The editor keeps the text of a file that an extension has opened for minutes, unless it deletes the file itself. */
function dropDocuments() {
  return window.evaluate(
    async (vscode, { root, profile }) => {
      const edit = new vscode.WorkspaceEdit();
      for (const { uri } of vscode.workspace.textDocuments) {
        const isScene = uri.fsPath.startsWith(root) && !uri.fsPath.startsWith(profile);
        if (uri.scheme === 'file' && isScene && !uri.path.endsWith('/.vscode/settings.json'))
          edit.deleteFile(uri, { ignoreIfNotExists: true });
      }
      if (edit.size > 0 && !(await vscode.workspace.applyEdit(edit)))
        throw new Error('The editor did not delete its open files.');
    },
    { root: editor.root, profile: editor.profile.folder },
  );
}

async function clearScene() {
  for (const other of editor.windows.filter((each) => each !== window)) {
    await other.reset();
    await other.close();
  }
  await window.reset();
  editor.endAgents();
  for (const command of ['clearRecentAsks', 'forgetChoices', 'clearCollected', 'dismissAllThreads'])
    await window.executeCommand(`socraticShell.${command}`);
  await window.executeCommand('socraticShell.clearTurns', { confirmed: true });
  await window.executeCommand('workbench.action.closePanel');
  await dropDocuments();
  emptyFolder(editor.root, ownNames);
  emptyFolder(window.folder, ['.vscode']);
  emptyFolder(editor.home, ['.socratic-shell']);
  rmSync(path.join(editor.home, '.socratic-shell/connections'), { recursive: true, force: true });
}

/** The editor may still hold the file's text, since it asks of each text where it can be commented on. */
function saveWorkspaceSettings(settings: object) {
  return window.evaluate(
    async (vscode, { file, text }) => {
      const document = await vscode.workspace.openTextDocument(file);
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
      await vscode.workspace.applyEdit(edit);
      await document.save();
    },
    { file: editor.path(WORKSPACE_SETTINGS), text: JSON.stringify(settings) },
  );
}

/** Replaces both settings files. The editor may not notice that, but it reads a file again when it has edited it. */
async function applySettings({ settings, workspaceSettings = {} }: Scene) {
  const files = [settingsFile(editor.profile), editor.path(WORKSPACE_SETTINGS)];
  const wantedAndWritten = () =>
    JSON.stringify([settings, workspaceSettings, files.map((file) => readFileSync(file, 'utf8'))]);
  if (wantedAndWritten() === appliedSettings) return;
  await writeSettings(editor.profile, { ...TEST_SETTINGS, ...settings });
  await saveWorkspaceSettings(workspaceSettings);
  await window.evaluate(async (vscode, key) => {
    for (const isGlobal of [true, false])
      await vscode.workspace.getConfiguration().update(key, Date.now(), isGlobal);
  }, SPARE_SETTING);
  appliedSettings = wantedAndWritten();
}

async function restoreSurroundings(scene: Scene) {
  editor.writeShellStartUp();
  programs.reset();
  await applySettings(scene);
}

/**
 * Gives the enclosing `describe` the shared window, with nothing left of earlier suites but the log and what
 * only a reload clears: the last selection, and the editor's secret storage. Its tests share the scene, and
 * `reset()` takes back the terminals, editors, settings and programs of one.
 */
export function useSharedEditor(scene: Scene = {}, setUp?: () => Promise<unknown>) {
  setUpWithEvidence(editor, async () => {
    await (started ??= start());
    await clearScene();
    editor.writeFiles(scene.files ?? {});
    await restoreSurroundings(scene);
    await window.executeCommand('workbench.files.action.refreshFilesExplorer');
    await window.executeCommand('workbench.action.closeSidebar');
    await window.notifications.clear();
    await setUp?.();
  });
  async function reset() {
    await window.reset();
    await restoreSurroundings(scene);
  }
  return { editor, window, programs, applySettings, reset };
}
