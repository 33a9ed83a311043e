import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { decodeStream, readChunks } from '../../../src/sources/files/text-file';
import { folderWith } from '../../support/command';

test.each(['utf8', 'utf16le'])('decodes a %s stream that is cut inside a character', async (encoding) => {
  const bytes = Buffer.from('\uFEFFok 🚀\n', encoding);
  const chunks = Readable.from([bytes.subarray(0, -3), bytes.subarray(-3)]);
  expect((await Readable.from(decodeStream(chunks)).toArray()).join('')).toBe('ok 🚀\n');
});

test('reads a file of many chunks through one buffer, without losing a character between them', async () => {
  const text = '备份 🚀\n'.repeat(200_000);
  let [read, bytes] = ['', 0];
  const chunks = readChunks(join(folderWith({ 'a.log': text }), 'a.log'), (total) => (bytes = total));
  for await (const chunk of decodeStream(chunks)) read += chunk;
  expect(read === text).toBe(true);
  expect(bytes).toBe(Buffer.byteLength(text));
});
