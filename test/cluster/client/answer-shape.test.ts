import { expect, test } from 'vitest';
import { findMismatch } from '../../../src/cluster/client/answer-shape';

const SHAPE = { groups: [{ name: 'string', 'verbs?': ['string'] }], 'status?': { 'code?': 'number' } } as const;

test.each([
  [
    { groups: null, status: null, other: null },
    { groups: [], other: null },
  ],
  [{ groups: [{ name: 'a', verbs: null }] }, { groups: [{ name: 'a' }] }],
])('the nulls that Go writes are read as empty: %j', (answer, read) => {
  expect(findMismatch(answer, SHAPE)).toBeUndefined();
  expect(answer).toStrictEqual(read);
});

test.each([
  [[], 'it is not an object'],
  [{}, 'groups is missing'],
  [{ groups: 'apps' }, 'groups is not a list'],
  [{ groups: [null] }, 'groups[0] is not an object'],
  [{ groups: [{ name: 'a' }, { name: null }] }, 'groups[1].name is not a string'],
  [{ groups: [], status: { code: '404' } }, 'status.code is not a number'],
])('%j is refused: %s', (answer, mismatch) => {
  expect(findMismatch(answer, SHAPE)).toBe(mismatch);
});
