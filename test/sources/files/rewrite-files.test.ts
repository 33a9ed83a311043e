import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rewriteTextFiles } from '../../../src/sources/files/rewrite-files';
import { readTextFile } from '../../../src/sources/files/text-file';
import { folderWith } from '../../support/command';

function twoFiles() {
  const folder = folderWith({ 'a.yaml': 'a: 100\n', 'b.yaml': 'b: 100\n' });
  const [a, b] = ['a.yaml', 'b.yaml'].map((name) => join(folder, name));
  return { folder, a, b };
}

const rewrite = (path, text) => ({ file: readTextFile(path), text });
const textOf = (path) => readFileSync(path, 'utf8');

test.each([
  ['changed after it was read', (path) => writeFileSync(path, 'b: 2\n')],
  ['read-only', (path) => chmodSync(path, 0o444)],
])('writes no file of a fix if one is %s', async (reason, spoil) => {
  const { folder, a, b } = twoFiles();
  const rewrites = [rewrite(a, 'a: 3\n'), rewrite(b, 'b: 3\n')];
  spoil(b);
  const before = textOf(b);
  await expect(rewriteTextFiles(rewrites)).rejects.toThrow(reason);
  expect([textOf(a), textOf(b)]).toEqual(['a: 100\n', before]);
  expect(readdirSync(folder)).toEqual(['a.yaml', 'b.yaml']);
});

test('of several runs that read the same text, one writes and the others say so', async () => {
  const { a } = twoFiles();
  const runs = [1, 2, 3, 4].map((number) => rewrite(a, `a: ${number}\n`));
  const results = await Promise.allSettled(runs.map((one) => rewriteTextFiles([one])));
  expect(runs.filter((_, at) => results[at].status === 'fulfilled').map(({ text }) => text)).toEqual([textOf(a)]);
  expect(results.filter(({ reason }) => /run the command again/.test(reason?.message))).toHaveLength(3);
});

test("writes another user's file in place, since a new file would be our own", async () => {
  const { a } = twoFiles();
  const { ino, uid } = statSync(a);
  const user = vi.spyOn(process, 'geteuid').mockReturnValue(uid + 1);
  onTestFinished(() => user.mockRestore());
  await rewriteTextFiles([rewrite(a, 'a: 3\n')]);
  expect([textOf(a), statSync(a).ino]).toEqual(['a: 3\n', ino]);
});

test('keeps hard and symbolic links', async () => {
  const { folder, a, b } = twoFiles();
  const [hard, symbolic] = [join(folder, 'hard.yaml'), join(folder, 'symbolic.yaml')];
  linkSync(a, hard);
  symlinkSync(b, symbolic);
  await rewriteTextFiles([rewrite(hard, 'a: 3\n'), rewrite(symbolic, 'b: 3\n')]);
  expect([textOf(a), textOf(b), lstatSync(symbolic).isSymbolicLink()]).toEqual(['a: 3\n', 'b: 3\n', true]);
});
