import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const editorApi = { regex: '^vscode$', message: 'Only extension/ui and the entry file import vscode.' };
const userInterface = { regex: '(^|/)ui/', message: 'Logic does not depend on the interface.' };
const extension = { regex: '(^|/)extension/', message: 'The bridge needs only Node and the OS.' };
const bridgeInternals = {
  regex: '(^|/)bridge/(?!common/)',
  message: 'The extension imports only bridge/common.',
};
const inputOutput = {
  regex: '^(node:)?(fs|net|child_process|os)(/|$)',
  message: 'Routing is pure: pass it what it needs to know.',
};

const forbid = (files, ...patterns) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['dist', '.cache', 'test/**/fixtures'] },
  js.configs.recommended,
  {
    files: ['{bridge,extension,scripts}/**/*.{ts,mjs}'],
    extends: [tseslint.configs.strictTypeChecked, tseslint.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  forbid(['bridge/**'], editorApi, extension),
  forbid(['extension/**'], editorApi, userInterface, bridgeInternals),
  forbid(['extension/routing/{route,choices,place}.ts'], editorApi, userInterface, bridgeInternals, inputOutput),
  forbid(['extension/ui/**', 'extension/**/*.ui.ts', 'extension/extension.ts'], bridgeInternals),
  {
    files: ['extension/**'],
    ignores: ['extension/ui/terminals.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'sendText', message: 'Text reaches an agent only through deliver().' },
      ],
    },
  },
);
