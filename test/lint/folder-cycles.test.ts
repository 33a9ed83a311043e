import { join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { folderCycles } from '../../scripts/lint/folder-cycles.mjs';
import { folderWith } from '../support/command';

async function cyclesIn(files) {
  const cwd = folderWith(
    Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [join('src', path), text])),
  );
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: ts.parser },
    plugins: { layout: { rules: { cycles: folderCycles } } },
    rules: { 'layout/cycles': ['error', { root: 'src' }] },
  };
  const results = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig: config }).lintFiles('src');
  return results.flatMap(({ messages }) => messages.map(({ message }) => message.replace(/.*: /, ''))).sort();
}

const uses = (path) => `import { x } from '${path}';`;

test.each([
  ['two folders', { 'a/x.ts': uses('../b/x'), 'a/y.ts': '', 'b/x.ts': uses('../a/y') }, 'a/ → b/ → a/.'],
  [
    'three folders',
    { 'a/x.ts': uses('../b/x'), 'b/x.ts': uses('../c/x'), 'c/x.ts': uses('../a/x') },
    'a/ → b/ → c/ → a/.',
  ],
  ['deep folders', { 'p/q/a/x.ts': uses('../b/x'), 'p/q/b/x.ts': uses('../a/x') }, 'p/q/a/ → p/q/b/ → p/q/a/.'],
  [
    'folders, by way of different subfolders',
    { 'a/m/x.ts': uses('../../b/x'), 'a/n/x.ts': '', 'b/x.ts': uses('../a/n/x') },
    'a/ → b/ → a/.',
  ],
  [
    'a folder and its parent',
    { 'p/x.ts': uses('./a'), 'p/y.ts': '', 'p/a/index.ts': uses('../y') },
    'p/*.ts → p/a/ → p/*.ts.',
  ],
  [
    'a type and a late import',
    { 'a/x.ts': "import type { X } from '../b/x';", 'b/x.ts': "void import('../a/x');" },
    'a/ → b/ → a/.',
  ],
])('refuses a cycle between %s', async (_, files, cycle) => {
  expect((await cyclesIn(files))[0]).toBe(cycle);
});

test('allows imports that run one way, and between the files of one folder', async () => {
  const files = {
    'main.ts': uses('./a/x'),
    'shared.ts': '',
    'a/x.ts': uses('./y') + uses('../shared'),
    'a/y.ts': uses('./x'),
  };
  expect(await cyclesIn(files)).toEqual([]);
});
