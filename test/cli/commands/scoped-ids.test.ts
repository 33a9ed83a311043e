import { expect, test } from 'vitest';
import { withScopedIds } from '../../../src/cli/commands/scoped-ids';
import type { Finding } from '../../../src/model/finding';

const symptom: Finding = { id: 'b', code: 'cache-sync-timeout', severity: 'error', message: '' };
const fixes = [{ id: 'fix', title: '', edits: {}, safe: true }];
const cause: Finding = { ...symptom, id: 'a', code: 'rbac-forbidden', symptoms: [symptom], fixes };
const idsIn = (log) => withScopedIds(log, [cause]).flatMap(({ id, symptoms }) => [id, symptoms[0].id]);

test('the same finding in two logs gets two ids, and so does its symptom', () => {
  expect(new Set([...idsIn('a.log'), ...idsIn('b.log')]).size).toBe(4);
  expect(idsIn('a.log')).toEqual(idsIn('a.log'));
  expect(withScopedIds('a.log', [cause])[0].fixes).toBe(fixes);
});
