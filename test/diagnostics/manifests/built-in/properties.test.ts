import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadBundledCatalog } from '../../../../src/cluster/targets/saved/releases';
import { checkBuiltInValues } from '../../../../src/diagnostics/manifests/built-in/check';
import { nodeAt } from '../../../../src/yaml/tree';
import { applyFix, findingsOf, objectOf, targetOf } from '../../../support/screen';
import { examples, valueAt } from './examples';

const facts = targetOf({ discovery: (await loadBundledCatalog()).discovery });
const EXAMPLES = examples().filter(({ warned }) => !warned);

/** An accepted example, and a path in it. */
const place = fc
  .constantFrom(...EXAMPLES)
  .chain(({ object, slipped }) => fc.constantFrom(...slipped).map(({ paths: [path] }) => ({ object, path })));

function textWith({ object, path }, change) {
  const copy = JSON.parse(JSON.stringify(object));
  valueAt(copy, path.slice(0, -1))[path.at(-1)] = change(valueAt(copy, path));
  return stringify(copy, { version: '1.1', lineWidth: 0 });
}

const problemsIn = (text, options) => findingsOf(checkBuiltInValues, facts, text, options);

test('any value at any place gives problems whose paths lead to a node', () => {
  fc.assert(
    fc.property(place, fc.jsonValue({ maxDepth: 2 }), (at, value) => {
      const manifest = objectOf(textWith(at, () => value));
      const outside = checkBuiltInValues(manifest, facts).filter(({ path }) => !nodeAt(manifest.root, ...path));
      expect(outside).toEqual([]);
    }),
    { numRuns: 300 },
  );
});

test('an expression at any place of an accepted manifest brings no problem', () => {
  fc.assert(
    fc.property(place, (at) => {
      const text = textWith(at, () => 'EXPRESSION').replace('EXPRESSION', '{{ .Values.any }}');
      expect(problemsIn(text, { template: true })).toEqual([]);
    }),
    { numRuns: 300 },
  );
});

test('a patch may leave out any part of an accepted manifest', () => {
  fc.assert(
    fc.property(place, (at) => {
      expect(
        problemsIn(
          textWith(at, () => undefined),
          { partial: true },
        ),
      ).toEqual([]);
    }),
    { numRuns: 300 },
  );
});

test('the fix for a value in the wrong case restores it', () => {
  let fixed = 0;
  fc.assert(
    fc.property(place, (at) => {
      const text = textWith(at, (value) => (typeof value === 'string' ? value.toUpperCase() : value));
      const fixes = problemsIn(text).flatMap(({ fixes }) => fixes);
      const fix = fixes.find(({ title }) => title === `Change to ${valueAt(at.object, at.path)}`);
      if (!fix) return;
      fixed++;
      expect(problemsIn(applyFix(text, fix))).toEqual([]);
    }),
    { numRuns: 300 },
  );
  expect(fixed).toBeGreaterThan(10);
});
