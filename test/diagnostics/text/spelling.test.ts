import { expect, test } from 'vitest';
import { closestSpelling } from '../../../src/diagnostics/text/spelling';

const FIELDS = ['id', 'name', 'port', 'ports', 'replicas', 'imagePullPolicy'];

test.each([
  ['replica', 'replicas'],
  ['nmae', 'name'],
  ['Ports', 'ports'],
  ['imagepullpolcy', 'imagePullPolicy'],
  ['ip', undefined],
  ['image', undefined],
  ['name', undefined],
])('%s is a slip for %s', (word, meant) => {
  expect(closestSpelling(word, FIELDS)).toBe(meant);
});
