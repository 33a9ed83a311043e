import { expect, test } from 'vitest';
import { keepResolved, withHistories } from '../../../src/diagnostics/health/carry-over';
import { finding } from './fixtures';

test('new lines change a count and keep the state', () => {
  const confirmed = [finding('gone', 'active'), finding('known', 'resolved')];
  const fresh = [finding('known', 'unverified', 5), finding('new', 'unverified')];
  expect(withHistories(confirmed, fresh)).toEqual([finding('known', 'resolved', 5)]);
});

test('a resolved finding stays so until the cluster or a new entry says otherwise', () => {
  const seenAt = (lastSeen, state) => ({ ...finding('a', state), history: { lastSeen } });
  const after = (confirmed) => keepResolved([confirmed], [seenAt(1, 'resolved')])[0].state;
  expect([seenAt(1, 'unverified'), seenAt(2, 'unverified'), seenAt(1, 'active')].map(after)).toEqual([
    'resolved',
    'unverified',
    'active',
  ]);
});
