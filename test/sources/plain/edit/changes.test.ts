import { describe, expect, test } from 'vitest';
import { Expression, ValueAt } from '../../../../src/model/change';
import { editsFor } from '../../../../src/sources/plain/edit/changes';
import { toYaml } from '../../../../src/yaml/edit/render';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { applySpanEdits } from '../../../../src/yaml/text';

const set = (value, ...path) => ({ op: 'set', path: ['v', ...path], value });
const append = (value) => ({ op: 'append', path: ['v'], values: [value] });
const remove = (...path) => ({ op: 'remove', path: ['v', ...path] });

/** With either kind of line end. Changes that are refused leave the text as it is. */
function expectEdit(before, changes, after) {
  for (const eol of before.includes('\n') ? ['\n', '\r\n'] : ['\n']) {
    const [{ document }] = parseYaml(before.replaceAll('\n', eol)).documents;
    const edits = editsFor(document, document.root, [changes].flat()) ?? [];
    expect(applySpanEdits(document.text, edits)).toBe(after.replaceAll('\n', eol));
  }
}

test.each([
  ['v: a # note', 'b', 'v: b # note'],
  ["v: 'a'", "it's", "v: 'it''s'"],
  ['v: "8"', 8, 'v: 8'],
  ['v: 8080', '8080', 'v: "8080"'],
  ['v: a', 'b: c\nd', 'v: "b: c\\nd"'],
  ['v: # note', 'b', 'v: b # note'],
  ['v: | # note\n  a\n\nw: 1', 'b', 'v: b # note\n\nw: 1'],
  ['{"v": 1}', 'b', '{"v": "b"}'],
  ['a: &a 1\nv: *a', 2, 'a: &a 1\nv: 2'],
])('replaces the scalar of %j with %j', (before, value, after) => {
  expectEdit(before, set(value), after);
});

test('renames a key in its own quotes', () => {
  const rename = { op: 'rename', path: ['v'], key: 'w' };
  expectEdit('v: 1', rename, 'w: 1');
  expectEdit('{"v": 1}', rename, '{"w": 1}');
});

test.each([
  ['v:\n    a: 1 # note\n# next\nw:\n- 1', 'v:\n    a: 1 # note\n    k:\n        l:\n        - m\n# next\nw:\n- 1'],
  ['v:\n  a: |\n    text\n\nw: 1', 'v:\n  a: |\n    text\n  k:\n    l:\n      - m\n\nw: 1'],
  ['v: {} # note\n', 'v: # note\n  k:\n    l:\n      - m\n'],
  ['v: {a: 1,}', 'v: {a: 1, k: {l: [m]},}'],
  ['{"v": {\n\t"a": 1\n}}', '{"v": {\n\t"a": 1,\n\t"k": {\n\t\t"l": ["m"]\n\t}\n}}'],
  ['v:\n  a: 1\n  k: old # note\n  b: 1', 'v:\n  a: 1\n  # note\n  k:\n    l:\n      - m\n  b: 1'],
])('adds an entry to %j', (before, after) => {
  expectEdit(before, set({ l: ['m'] }, 'k'), after);
});

test.each([
  ['v:\n- a\n', 'b', 'v:\n- a\n- b\n'],
  ["v:\n  - 'a'", 'b', "v:\n  - 'a'\n  - 'b'"],
  ['v: ["", a]', '*', 'v: ["", a, "*"]'],
  ['v: []', 'b', 'v: [b]'],
  ['v: [] # none', { k: 1 }, 'v: # none\n  - k: 1'],
  ['v:\n-   k: ["a"]\n    l: 1', { k: ['b'], l: 2 }, 'v:\n-   k: ["a"]\n    l: 1\n-   k: ["b"]\n    l: 2'],
  ['v:\n- {k: a}', { k: 'b' }, 'v:\n- {k: a}\n- {k: b}'],
])('adds an item to %j', (before, value, after) => {
  expectEdit(before, append(value), after);
});

test.each([
  ['v:\n  a: 1\n  k: 2\n  b: 3', 'v:\n  a: 1\n  b: 3'],
  ['v:\n  k: # one\n    # two\n    l: "# text"\n  b: 3', 'v:\n  # one\n  # two\n  b: 3'],
  ['v:\n  k: 1\nw: 1', 'v:\n  {}\nw: 1'],
  ['v: {k: 1, a: 2}', 'v: {a: 2}'],
  ['{"v": {\n  "a": 1,\n  "k": 2\n}}', '{"v": {\n  "a": 1\n}}'],
])('removes an entry from %j', (before, after) => {
  expectEdit(before, remove('k'), after);
});

test('removes the entry that shares its line with a dash', () => {
  const first = remove(0, 'k');
  expectEdit('v:\n- k: 1\n  a: 2', first, 'v:\n- a: 2');
});

describe('in a template, a new item stays out of conditionals', () => {
  test.each([
    ['v:\n- a\n{{ if .b }}\n- b\n{{ end }}\n@{{ if .w }}\nw: 1\n{{ end }}'],
    ['{{ if .v }}\nv:\n- a\n@{{ end }}'],
    ['{{ if .v }}\nv:\n- a\n@{{ else }}\nw: 1\n{{ end }}'],
    ['v:\n- k:\n  {{- toYaml .k | nindent 2 }}\n  {{- toYaml .l | nindent 2 }}\n@w: 1'],
    ['v:\n@{{ if .a }}\n- a\nw: 1\n{{ end }}'],
  ])('%j', (text) => {
    expectEdit(text.replace('@', ''), append('new'), text.replace('@', '- new\n'));
  });

  test('on a line that Helm does not join to the one before', () => {
    const list = (end) => `v:\n  {{- if .a }}\n  - a\n  {{- end ${end}`;
    expectEdit(list('-}}'), append('new'), list('}}\n  - new'));
  });

  test('and above an expression that may end the list', () => {
    const add = append('new');
    expectEdit('v:\n  - a\n{{ include "x" . }}', add, 'v:\n  - new\n  - a\n{{ include "x" . }}');
  });
});

test.each([
  ['an alias', 'a: &a {k: 1}\nv: *a'],
  ['an anchor', 'v:\n  k: &a 1\n  b: *a'],
  ['a merged key', 'a: &a {k: 1}\nv:\n  <<: *a\n  b: 1'],
  ['a key of an inline merge', 'v:\n  <<: &a\n    k: 1\n  b: 1'],
  ['half of a conditional', 'v:\n  k:\n  {{ if .a }}\n    l: 1\n  {{ end }}\n  b: 1'],
])('refuses to cut %s', (_, text) => {
  expectEdit(text, remove('k'), text);
});

test('writes a new document', () => {
  expect(
    toYaml({ kind: 'Role', skipped: undefined, rules: [{ apiGroups: [''], names: ['no', 'a:b'] }], labels: {} }),
  ).toBe('kind: Role\nrules:\n  - apiGroups:\n      - ""\n    names:\n      - "no"\n      - a:b\nlabels: {}\n');
});

test('quotes a value as it is spelt, without repeating it', () => {
  const { document } = parseYaml('v: 1.10 # note').documents[0];
  expect(editsFor(document, document.root, [{ op: 'quote', path: ['v'] }]).map(({ text }) => text)).toEqual(['"', '"']);
  expectEdit(document.text, { op: 'quote', path: ['v'] }, 'v: "1.10" # note');
});

test('moves a value with its comment, and with the changes inside it', () => {
  const changes = [{ op: 'quote', path: ['w', 'a'] }, set(new ValueAt(['w'], 'move'), 'k')];
  expectEdit('v:\n  b: 1\nw:\n  a: 2 # note\n', changes, 'v:\n  b: 1\n  k:\n    a: "2" # note\n');
});

test('sets a key anew after its old entry was renamed', () => {
  expectEdit('v:\n  k: 1\n', [{ op: 'rename', path: ['v', 'k'], key: 'old' }, set(2, 'k')], 'v:\n  old: 1\n  k: 2\n');
});

test('writes an expression without quotes', () => {
  const name = new Expression('{{ .Release.Name }}');
  expectEdit(
    'v:\n  a: b\n',
    [set(name, 'a'), set(name, 'k')],
    'v:\n  a: {{ .Release.Name }}\n  k: {{ .Release.Name }}\n',
  );
});

test('starts a list that is left out', () => {
  expectEdit('w: 1\n', append('a'), 'w: 1\nv:\n  - a\n');
});

test('makes no change of a fix if one has no place', () => {
  expectEdit('v: 1\n', [set(2), { op: 'set', path: ['absent', 'k'], value: 3 }], 'v: 1\n');
});

const quote = (...path) => ({ op: 'quote', path: ['v', ...path] });

test.each([
  ['a scalar that an alias repeats', 'v: &a 1\nw: *a', quote()],
  ['a list that an alias repeats', 'v: &a [x]\nw: *a', append('y')],
  ['a value deep in what an alias repeats', 'v: &a\n  k:\n    l: 1\nw: *a', set(2, 'k', 'l')],
  ['the same through the alias', 'w: &a\n  k: 1\nv: *a', set(2, 'k')],
  ['a merged value', 'w: &a\n  k: 1\nv:\n  <<: *a', quote('k')],
  ['an alias, by quotes', 'w: &a 1\nv: *a', quote()],
  ['a key to one that is taken', 'v:\n  k: 1\n  l: 2', { op: 'rename', path: ['v', 'k'], key: 'l' }],
  ['a key that hides an earlier one', 'v:\n  k: 1\n  k: 2', { op: 'rename', path: ['v', 'k'], key: 'l' }],
  ['a key that hides a merged one', 'w: &a {k: 1}\nv:\n  <<: *a\n  k: 2\n  l: 3', remove('k')],
  ['a string that its own tag keeps one', 'v: !custom "5"', set(5)],
])('does not change %s', (_, text, change) => {
  expectEdit(text, change, text);
});

test.each([
  ['v: &unused 1\nw: "*unused"', quote(), 'v: &unused "1"\nw: "*unused"'],
  ['v: &a {k: 1}\nw: *a', [quote('k'), { op: 'quote', path: ['w', 'k'] }], 'v: &a {k: "1"}\nw: *a'],
  ['v: &a {k: 1}\nw:\n  <<: *a\n  k: 2', quote('k'), 'v: &a {k: "1"}\nw:\n  <<: *a\n  k: 2'],
  ['v: !!int 5', quote(), 'v: "5"'],
  ['v: [!!int "5"]', quote(0), 'v: ["5"]'],
  ['v: !!bool &a yes', quote(), 'v: &a "yes"'],
  ['v: !!str 5', set(5), 'v: 5'],
  ['v: !!str a', set('b'), 'v: !!str b'],
])('changes %j where nothing else changes with it', (before, change, after) => {
  expectEdit(before, change, after);
});

test('proves each of thousands of fixes in one document, on one line or many', () => {
  const data = Object.fromEntries(Array.from({ length: 2500 }, (_, at) => [`key${at}`, at]));
  for (const text of [JSON.stringify({ v: data }), `a: &a 1\nb: *a\n${toYaml({ v: data })}`]) {
    const [{ document }] = parseYaml(text).documents;
    expect(Object.keys(data).filter((key) => !editsFor(document, document.root, [quote(key)]))).toEqual([]);
  }
});

test('a comment that moves into a one-line map leaves the next line indented', () => {
  const change = set(new ValueAt(['w'], 'move'), 0, 'k');
  expectEdit('v:\n  - {a: 1}\nw:\n  b: 2 # note\n', change, 'v:\n  - {a: 1, k: # note\n     {b: 2}}\n');
});
