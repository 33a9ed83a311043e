import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { readCommonForm } from '../../src/yaml/parse/common-form';
import { readAnyForm } from '../../src/yaml/parse/any-form';
import { parseYaml } from '../../src/yaml/parse/parse';
import { writeInStyle, yamlStyles } from '../support/yaml-styles';

const RUNS = Number(process.env.KUBE_TRIAGE_RUNS ?? 3000);

/** Whether the fast reading took the text. If so, it must be the exact one's, down to each span. */
function isTaken(text) {
  const root = readCommonForm(text);
  if (!root) return false;
  const exact = readAnyForm(text);
  // Far quicker than `toEqual`, which is left to describe a difference.
  if (JSON.stringify([exact.root, exact.errors, exact.overridden]) !== JSON.stringify([root, [], []])) {
    expect({ root, errors: [], overridden: [] }).toEqual({ ...exact, text: undefined, templated: undefined });
  }
  return true;
}

const PIECES = [
  ...[
    'a',
    'b',
    'web server',
    '80',
    '1.10',
    'yes',
    '~',
    '.inf',
    '-1',
    'é😀',
    'a:b',
    'a#b',
    '${A}',
    '$(B)',
    '<<',
    '=',
    '\xa0',
  ],
  ...[
    ': ',
    ':',
    ' ',
    '  ',
    '\n',
    '\n',
    '\n  ',
    '\n    ',
    '\n\n',
    '\r\n',
    '\t',
    '- ',
    '-',
    ' # note',
    '#',
    '---',
    '...',
  ],
  ...[
    '"',
    "'",
    "''",
    '\\',
    '\\n',
    '\\/',
    '|',
    '|-',
    '>',
    '|+',
    '|2',
    '[',
    ']',
    '{',
    '}',
    ', ',
    '&x ',
    '*x',
    '!!str ',
    '? ',
    '@',
    '%',
  ],
];
const piece = fc.constantFrom(...PIECES);
const words = fc.array(piece, { maxLength: 4 }).map((some) => some.join(''));
const prose = fc
  .array(fc.constantFrom('some words ', 'more, ', 'and\n', '\n', '  '), { maxLength: 8 })
  .map((some) => some.join(''));
const key = fc.oneof(
  { weight: 9, arbitrary: fc.constantFrom('a', 'name', 'x/y.z', 'on') },
  { weight: 1, arbitrary: words },
);
const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constantFrom('web', 80, true, null, ''), fc.constantFrom('web', 'a.b/c'), words, prose),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('map'),
  ),
}));

const folded = fc.record({
  lineWidth: fc.constantFrom(0, 20),
  minContentWidth: fc.constant(5),
  indentSeq: fc.boolean(),
  nullStr: fc.constantFrom('', 'null'),
  blockQuote: fc.constantFrom(true, false, 'folded', 'literal'),
  defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  defaultKeyType: fc.constant('PLAIN'),
});
const written = fc.oneof(
  fc.tuple(map, yamlStyles).map(([value, style]) => writeInStyle(value, style)),
  fc
    .tuple(map, folded, fc.constantFrom('\n', '\r\n'))
    .map(([value, options, eol]) => stringify(value, options).replaceAll('\n', eol)),
);

test('is the exact reading of sound documents, and of those with slips', () => {
  const slips = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.option(piece, { nil: '' })), { maxLength: 2 });
  let taken = 0;
  fc.assert(
    fc.property(written, slips, (sound, some) => {
      const text = some.reduce((before, [place, cut, added]) => {
        const at = place % (before.length + 1);
        return before.slice(0, at) + added + before.slice(at + cut);
      }, sound);
      taken += Number(isTaken(text));
    }),
    { numRuns: RUNS },
  );
  expect(taken).toBeGreaterThan(RUNS / 5);
});

test('is the exact reading of any text', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('a: ', '- ', 'a:\n  b: ', 'a: |\n  b', '---\na: b'),
      fc.array(piece, { maxLength: 8 }),
      (start, rest) => {
        isTaken(start + rest.join(''));
      },
    ),
    { numRuns: 3 * RUNS },
  );
});

test('takes the example manifests', () => {
  const folder = join(EXAMPLES, 'manifests');
  const texts = readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .flatMap((name) => parseYaml(readFileSync(join(folder, name), 'utf8')).documents)
    .flatMap(({ document }) => (document.root ? document.text : []));
  expect(texts.length).toBeGreaterThan(2);
  expect(texts.filter((text) => !isTaken(text))).toEqual([]);
});

test('gives up on a scalar of millions of words', () => {
  expect(readCommonForm(`a: ${'b '.repeat(4_000_000)}c\n`)).toBeUndefined();
});
