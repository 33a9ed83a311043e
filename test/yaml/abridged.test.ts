import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseYaml } from '../../src/yaml/parse/parse';
import { nodeAt } from '../../src/yaml/tree';
import { edits, versionsOf } from '../support/typing';

const RUNS = Number(process.env.KUBE_TRIAGE_RUNS ?? 200);
const LONG = 'word'.repeat(500);

const leaf = fc.oneof(
  {
    weight: 20,
    arbitrary: fc.constantFrom('web', 80, '80', null, "it's", '5"', 'a]', 'a: b', 'text\n# hash\n', [], {}),
  },
  { weight: 1, arbitrary: fc.constantFrom('${A}', 'a %AB% c') },
);
const { map } = fc.letrec((tie) => ({
  map: fc
    .tuple(fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value'), { noNullPrototype: true }), fc.boolean())
    .map(([fields, isLongLast]) => (isLongLast ? { ...fields, long: LONG } : { long: `${LONG}\nend`, ...fields })),
  value: fc.oneof({ maxDepth: 1 }, leaf, tie('map'), tie('map'), fc.array(tie('map'), { maxLength: 2 })),
}));
const written = fc
  .tuple(fc.array(map, { minLength: 4, maxLength: 4 }), fc.boolean(), fc.constantFrom('\n', '\r\n', '\n\n'))
  .map(([[first, ...others], indentSeq, eol]) =>
    stringify({ first, others }, { indentSeq, lineWidth: 0, nullStr: '', aliasDuplicateObjects: false }).replaceAll(
      '\n',
      eol,
    ),
  );

const firstOf = (file) => nodeAt(file.documents[0].document.root, 'first');

test('an edited document is read as it would be afresh, with and without errors', () => {
  const reused = { sound: 0, broken: 0 };
  fc.assert(
    fc.property(written, edits, (original, some) => {
      let previous = parseYaml(original);
      for (const text of versionsOf(original, some)) {
        const [file, afresh] = [parseYaml(text, { previous }), parseYaml(text)];
        // Far quicker than `toEqual`, which is left to describe a difference.
        if (JSON.stringify(file) !== JSON.stringify(afresh)) expect(file).toEqual(afresh);
        const { document } = file.documents[0];
        if (document !== previous.documents[0].document && firstOf(file) && firstOf(file) === firstOf(previous)) {
          reused[document.errors.length > 0 ? 'broken' : 'sound']++;
        }
        previous = file;
      }
    }),
    { numRuns: RUNS },
  );
  expect(Math.min(reused.sound, reused.broken)).toBeGreaterThan(RUNS / 20);
});

test('the maps that an edit leaves alone are kept through a half-typed line', () => {
  const textWith = (line) =>
    `first:\n  long: ${LONG}\nsecond:\n  a: 1\n${line}\n  z: 2\nthird:\n  a: 1\n  long: ${LONG}\n`;
  const original = parseYaml(textWith(''));
  let previous = original;
  const kept = ['  b', '  b:', '  b: [c,', '  b: [c]'].map((line) => {
    previous = parseYaml(textWith(line), { previous });
    return [previous.documents[0].document.errors.length, firstOf(previous) === firstOf(original)];
  });
  expect(kept).toEqual([
    [1, true],
    [0, true],
    [1, true],
    [0, true],
  ]);
});

test.each([
  ['a quote that closes in a map far below', 'note: abc', 'note: "abc'],
  ['a placeholder that has the whole text masked', 'z: v', '[${A}]: v'],
])('%s is read as it would be afresh', (_, before, after) => {
  const large = `  long: ${LONG}\n  size: 5"\n  c: a %AB% c\n`;
  const original = `first:\n  note: abc\n  a: b\nsecond:\n${large}third:\n  k: "YQ=="\n  z: v\n`;
  const text = original.replace(before, after);
  expect(parseYaml(text, { previous: parseYaml(original) })).toEqual(parseYaml(text));
});
