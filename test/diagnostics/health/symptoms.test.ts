import { expect, test } from 'vitest';
import { passStateToSymptoms } from '../../../src/diagnostics/health/symptoms';
import { finding } from './fixtures';

test('a symptom that is confirmed active does not hide below a resolved cause', () => {
  const cause = finding('cause', 'resolved', 1, [finding('follows', 'unverified'), finding('outlives', 'active')]);
  expect(passStateToSymptoms([cause])).toMatchObject([
    { id: 'outlives', severity: 'error' },
    { id: 'cause', symptoms: [{ id: 'follows', severity: 'info', state: 'resolved' }] },
  ]);
});
