import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { folderCycles } from './scripts/lint/folder-cycles.mjs';

const folders = (...names) => ({
  regex: `^(\\.\\.?/)+(${names.join('|')})(/|$)`,
  message: 'Imports run one way: see docs/development.md#architecture.',
});
const packages = (regex, message, allowTypeImports = false) => ({ regex, message, allowTypeImports });

const editorApi = packages('^vscode(-languageclient.*)?$', 'Only the editor layer talks to VS Code.');
const lsp = packages('^vscode-(languageserver|jsonrpc)', 'Only the server speaks LSP.');
const clientLibrary = packages('^@kubernetes/client-node', 'Only cluster/ runs the client library.', true);
const io = packages(
  '^(node:)?(fs|net|tls|dns|https?|http2|child_process|os|process|worker_threads)(/|$)',
  'The core does no I/O.',
);

// Each list names the layers above the folder that it is named for.
const ABOVE_STATE = ['extension', 'editor', 'protocol', 'server', 'cli'];
const ABOVE_IO = [...ABOVE_STATE, 'state', 'jobs'];
const ABOVE_CORE = [...ABOVE_IO, 'cluster', 'sources'];
const BELOW_EDITOR = ['server', 'cli', 'state', 'jobs', 'cluster', 'sources', 'assist', 'diagnostics', 'model', 'yaml'];
const PURE = [editorApi, lsp, clientLibrary, io];

const layer = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    plugins: { layout: { rules: { 'folder-cycles': folderCycles } } },
    rules: { 'layout/folder-cycles': ['error', { root: 'src' }] },
  },
  { files: ['test/**/*.ts'], extends: [ts.configs.recommended] },
  layer(['src/extension.ts', 'src/editor/**'], folders(...BELOW_EDITOR), clientLibrary),
  layer(['src/protocol.ts'], { ...folders(...BELOW_EDITOR), allowTypeImports: true }, editorApi),
  layer(['src/cli/**'], folders('extension', 'editor'), editorApi, lsp, clientLibrary),
  layer(['src/server/**'], folders('extension', 'editor', 'cli'), editorApi, clientLibrary),
  layer(['src/state/**'], folders(...ABOVE_STATE), editorApi, lsp, clientLibrary),
  layer(['src/jobs/**'], folders(...ABOVE_STATE, 'state'), editorApi, lsp, clientLibrary),
  layer(['src/cluster/**'], folders(...ABOVE_IO, 'sources'), editorApi, lsp),
  layer(['src/sources/**'], folders(...ABOVE_IO, 'cluster'), editorApi, lsp, clientLibrary),
  layer(['src/assist/**'], folders(...ABOVE_CORE), ...PURE),
  layer(['src/diagnostics/**'], folders(...ABOVE_CORE, 'assist'), ...PURE),
  layer(['src/model/**'], folders(...ABOVE_CORE, 'assist', 'diagnostics'), ...PURE),
  layer(['src/yaml/**'], folders(...ABOVE_CORE, 'assist', 'diagnostics', 'model'), ...PURE),
);
