import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CODES } from '../../src/model/codes';

const entries = readFileSync('docs/codes.md', 'utf8').split(/^### /m).slice(1);

test('docs/codes.md has one entry for each code, and no other', () => {
  expect(entries.map((entry) => entry.split('\n', 1)[0]).sort()).toEqual([...CODES].sort());
});

test('each entry says what it means and what to do', () => {
  for (const entry of entries) expect(entry).toMatch(/^\S+\n\n\S.+\n\n- \*\*What to do:\*\* \S/);
});
