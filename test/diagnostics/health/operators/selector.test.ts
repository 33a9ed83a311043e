import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSelector } from '../../../../src/diagnostics/health/operators/selector';

const LABELS = { app: 'backup', 'example.com/tier': 'glue', shard: '7', empty: '' };

test.each([
  ['app=backup', true],
  [' app == backup ', true],
  ['app=restore', false],
  ['app!=restore', true],
  ['missing!=x', true],
  ['app', true],
  ['!app', false],
  ['! missing', true],
  ['constructor', false],
  ['empty=', true],
  ['missing=', false],
  ['example.com/tier in (tape, glue)', true],
  ['app in(restore)', false],
  ['app notin (backup,restore)', false],
  ['missing notin (a)', true],
  ['shard>6,shard<8', true],
  ['app>6', false],
  ['app in (a,backup), !missing, shard=8', false],
])('%s matches: %s', (text, matches) => {
  expect(parseSelector(text)?.matches(LABELS)).toBe(matches);
});

test.each([
  '',
  ' ',
  'app=a,',
  ',app',
  'app in a',
  'app in (a',
  'app in (a b)',
  'app: a',
  '!app=a',
  'a>b',
  'a=b=c',
  'a b',
])('%j is no selector', (text) => expect(parseSelector(text)).toBeUndefined());

test('no text makes it throw', () => {
  const part = fc.constantFrom('a', 'in', 'notin', '(', ')', ',', '=', '!', '<', ' ', '/', '1', '\n', '__proto__');
  fc.assert(
    fc.property(fc.string({ unit: part }), (text) => {
      expect([true, false, undefined]).toContain(parseSelector(text)?.matches(LABELS));
    }),
  );
});
