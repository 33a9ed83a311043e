import { describe, expect, test } from 'vitest';
import { parseYaml } from '../../src/yaml/parse/parse';
import { nodeAt } from '../../src/yaml/tree';
import { isKnown, valueOf } from '../../src/yaml/value';
import { ACCEPTED, REFUSED } from './dialect-cases';

const documentsOf = (text) => parseYaml(text).documents.map(({ document }) => document);
const read = (text) => documentsOf(text)[0];

test.each([
  ['a:\n  b: [c, \n  d: e\n  f: [g]]\n', '2: ['],
  ['a:\n  b: {c: [d]\ne: f\n', '2: {'],
  ['a:\n    b: 1\n  name: 2\n', '3: name'],
  ['a:\n  - b: 1\n   image: 2\n', '3: image'],
])('the error in %j is marked where it has to be mended', (text, place) => {
  const [{ span }] = read(text).errors;
  expect(`${text.slice(0, span.start).split('\n').length}: ${text.slice(span.start, span.end)}`).toBe(place);
});

describe('as kubectl reads it', () => {
  test.each(ACCEPTED)('reads %j', (text, value) => {
    expect(read(text).errors).toEqual([]);
    expect(valueOf(nodeAt(read(text).root, 'v'))).toEqual(value);
  });

  test.each(REFUSED)('refuses %j', (text, message) => {
    const errors = documentsOf(text).flatMap(({ errors }) => errors);
    expect(errors).toEqual([{ message: expect.stringContaining(message), span: expect.anything() }]);
  });

  test.each(['*hunter2', '|hunter2', '!a!hunter2 b', '[a]]hunter2'])('does not quote the password %s', (password) => {
    expect(read(`password: ${password}`).errors).toMatchObject([{ message: expect.not.stringContaining('hunter2') }]);
  });

  test('names the key that a later one overrides, but not a merged one', () => {
    const { overridden } = read('a: &a {p: 1}\nb: 1\nb:\n  <<: *a\n  p: 2');
    expect(overridden.map(({ key, keySpan }) => [key, keySpan.start])).toEqual([['b', 13]]);
  });

  test('takes __proto__ for a key like any other', () => {
    const value = valueOf(read('__proto__: {polluted: true}').root);
    expect(Object.keys(value)).toEqual(['__proto__']);
    expect(value.polluted).toBeUndefined();
  });

  test('places nodes after wide characters and joined lines', () => {
    const text = 'a: "😀\nb"\nv: # note\n  - |\n    text\n\nw:\n';
    const written = (...path) =>
      text.slice(nodeAt(read(text).root, ...path).span.start, nodeAt(read(text).root, ...path).span.end);
    expect([written('a'), written('v'), written('w')]).toEqual(['"😀\nb"', '- |\n    text', '']);
  });
});

describe('documents', () => {
  test('start at each separator, even within a block scalar', () => {
    const { documents } = parseYaml('# head\r\n---\r\na: |\r\n  x\r\n--- # two\r\n---\r\nb: 1');
    expect(documents.map(({ document, offset, line }) => [valueOf(document.root), offset, line])).toEqual([
      [undefined, 0, 0],
      [{ a: 'x\n' }, 8, 1],
      [undefined, 24, 4],
      [{ b: 1 }, 35, 5],
    ]);
  });

  test('may be a stream of JSON objects, indented with tabs', () => {
    const documents = documentsOf('{\n\t"a": [\n\t\t"\\/"\n\t]\n}\n{"b": 1}\n');
    expect(documents.map(({ root, errors }) => [valueOf(root), errors])).toEqual([
      [{ a: ['/'] }, []],
      [{ b: 1 }, []],
    ]);
  });

  test('are reused where their text is unchanged', () => {
    const previous = parseYaml('a: 1\n---\nb: 1\n---\nc: 1\n');
    const { documents } = parseYaml('a: 1\n---\nb: 2\n---\n---\nc: 1\n', { previous });
    expect(documents.map(({ document }) => previous.documents.findIndex((old) => old.document === document))).toEqual([
      0, -1, -1, 2,
    ]);
    expect(documents[3]).toMatchObject({ offset: 18, line: 4 });
  });
});

describe('limits', () => {
  const aliasesOfAliases = (levels, item) =>
    Array.from({ length: levels }, (_, at) => `l${at + 1}: &l${at + 1} [${item(`*l${at}`)}]\n`).join('');

  test.each([
    ['flow nesting', '['.repeat(100_000), 'limit of 200 levels'],
    ['block nesting', '- '.repeat(100_000), 'limit of 200 levels'],
    ['nesting through aliases', `l0: &l0 a\n${aliasesOfAliases(250, (alias) => alias)}`, 'limit of 200 levels'],
    [
      'alias expansion',
      `l0: &l0 a\n${aliasesOfAliases(30, (alias) => `${alias}, ${alias}`)}`,
      'limit of 100000 values',
    ],
  ])('refuses %s by name, and reads the next document', (_, text, message) => {
    const [refused, next] = documentsOf(`${text}\n---\na: 1`);
    expect(refused).toMatchObject({
      root: undefined,
      errors: [{ limit: true, message: expect.stringContaining(message) }],
    });
    expect(valueOf(next.root)).toEqual({ a: 1 });
  });

  test('reads up to the limit', () => {
    expect(read('['.repeat(200) + ']'.repeat(200)).errors).toEqual([]);
  });
});

test.each([
  [
    'a key without its colon, above another',
    'spec:\n  repl\n  paused: true\nkind: A',
    { spec: { paused: true }, kind: 'A' },
  ],
  [
    'a key without its colon, below another',
    'spec:\n  paused: true\n  repl\nkind: A',
    { spec: { paused: true, repl: null }, kind: 'A' },
  ],
  ['an open quote', 'name: "we\nimage: "nginx"\nkind: A', { image: 'nginx', kind: 'A' }],
])('keeps the rest of a tree with %s', (_, text, value) => {
  expect(read(text).errors).toHaveLength(1);
  expect(valueOf(read(text).root)).toMatchObject(value);
});

describe('placeholders', () => {
  test.each([
    '${IMAGE}',
    '"${MINUTE} * * * *"',
    'registry/$(NAME):1',
    '$NAME',
    '<your name here>',
    'app-{NAME}',
    '{NAME}',
    '__TAG__',
    '%TAG%',
    '@TAG@',
    'nginx:{{ tag }}',
    '#@ data.values.tag',
  ])('%s is unknown', (written) => {
    const { root, errors, templated } = read(`v: ${written}\nw: 1`);
    expect([nodeAt(root, 'v').type, valueOf(nodeAt(root, 'w')), errors, templated]).toEqual(['unknown', 1, [], false]);
  });

  test.each(['^[a-z]{1,63}$', '^\\p{L}+$', '(?P<name>a)', 'costs $USD 5 or <more>', '{{ $labels.pod }} is down'])(
    '%s is text',
    (text) => {
      expect(valueOf(read(`v: '${text}'`).root)).toEqual({ v: text });
    },
  );

  test('may stand in a flow list, for a key, or for whole lines', () => {
    const { root, errors } = read('a: [${A}, b]\nb:\n  ${KEY}: 1\n  $patch: replace\nc:\n  d: 1\n  ${MORE}\n');
    expect(errors).toEqual([]);
    expect(valueOf(root)).toEqual({ a: [undefined, 'b'], b: { $patch: 'replace' }, c: { d: 1 } });
    expect(['a', 'b', 'c'].map((key) => isKnown(nodeAt(root, key)))).toEqual([false, false, false]);
  });
});
