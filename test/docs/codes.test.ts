import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/log-classes/generated';
import { CODES } from '../../src/model/codes';

const entries = readFileSync('docs/codes.md', 'utf8').split(/^### /m).slice(1);

test('docs/codes.md has one entry for each code, and no other', () => {
  expect(entries.map((entry) => entry.split('\n', 1)[0]).sort()).toEqual([...CODES].sort());
});

test('what is generated from the log classes is up to date', async () => {
  for (const [path, text] of await generatedFiles()) {
    expect(readFileSync(path, 'utf8'), `${path}: run npm run generate:codes`).toBe(text);
  }
});

test('each entry says what it means and what to do', () => {
  for (const entry of entries) expect(entry).toMatch(/^\S+\n\n[^#\n].+\n\n(?!Facts:|Symptom of|Routine|_In a log|#)\S/);
});
