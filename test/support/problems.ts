import path from 'node:path';
import type { EditorWindow } from './editor-window';

export interface TestProblem {
  message: string;
  line?: number;
  /** From 1, and inclusive. */
  columns?: [number, number];
  severity?: 'Error' | 'Warning' | 'Information' | 'Hint';
  code?: string;
}

/** Replaces all that the linter "testlint" reports. Files are named from the window's folder. */
export function reportProblems(window: EditorWindow, byFile: Record<string, TestProblem[]>) {
  return window.evaluate(
    (vscode, files, state) => {
      state.problems ??= vscode.languages.createDiagnosticCollection('testlint');
      state.disposables.push({ dispose: () => state.problems.clear() });
      state.problems.clear();
      for (const { file, problems } of files) {
        const diagnostics = problems.map(
          ({ message, line = 1, columns = [1, 3], severity = 'Error', code }) => {
            const range = new vscode.Range(line - 1, columns[0] - 1, line - 1, columns[1]);
            const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity[severity]);
            const target = vscode.Uri.parse('https://example.invalid/rule');
            return Object.assign(diagnostic, { source: 'testlint', code: code && { value: code, target } });
          },
        );
        state.problems.set(vscode.Uri.file(file), diagnostics);
      }
    },
    Object.entries(byFile).map(([file, problems]) => ({ file: path.resolve(window.folder, file), problems })),
  );
}
