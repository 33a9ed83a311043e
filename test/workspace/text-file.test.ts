import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { decodeStream, readTextFile, rewriteTextFile } from '../../src/workspace/text-file';
import { folderWith } from '../support/command';

test('leaves a file alone that changed after it was read', async () => {
  const path = join(folderWith({ 'a.yaml': 'a: 1\n' }), 'a.yaml');
  const file = readTextFile(path);
  writeFileSync(path, 'a: 2\n');
  await expect(rewriteTextFile(file, 'a: 3\n')).rejects.toThrow('changed after it was read');
  expect(readFileSync(path, 'utf8')).toBe('a: 2\n');
});

test.each(['utf8', 'utf16le'])('decodes a %s stream that is cut inside a character', async (encoding) => {
  const bytes = Buffer.from('\uFEFFok 🚀\n', encoding);
  const chunks = Readable.from([bytes.subarray(0, -3), bytes.subarray(-3)]);
  expect((await Readable.from(decodeStream(chunks)).toArray()).join('')).toBe('ok 🚀\n');
});
