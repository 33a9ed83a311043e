import { expect, test } from 'vitest';
import { parseYaml } from '../../src/yaml/parse/parse';
import { dedent } from '../support/screen';

/** A tree on one line: `?` is unknown, `…` marks an open collection and `if` a conditional node. */
function sketch(node, inConditional = false) {
  if (!node) return 'nothing';
  const child = (inner) => sketch(inner, node.conditional);
  const joined = (parts) => [...parts, ...(node.open ? ['…'] : [])].join(', ');
  const body = {
    map: () => `{${joined(node.entries.map(({ key, value }) => `${key}: ${child(value)}`))}}`,
    list: () => `[${joined(node.items.map(child))}]`,
    scalar: () => String(node.value).trim(),
    unknown: () => '?',
  }[node.type]();
  return node.conditional && !inConditional ? `if ${body}` : body;
}

function read(text, options = { template: true }) {
  const documents = parseYaml(text, options).documents.map(({ document }) => document);
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  return documents.map(({ root }) => sketch(root)).join(' --- ');
}

test.each([
  [
    'values',
    'a: {{ .a }}\nb: x-{{ .b }}:{{ .c }}\nc: "{{ .c }}"\nd: {{ .d }} # note\ne: 1',
    '{a: ?, b: ?, c: ?, d: ?, e: 1}',
  ],
  ['items', 'a:\n- {{ .a }}\n- b\nc: [{{ .c }}, d]', '{a: [?, b], c: [?, d, …]}'],
  ['a key', 'a:\n  {{ .key }}: 1\n  x-{{ .key }}:\n    deep: 1\n  b: 2', '{a: {b: 2, …}}'],
  ['braces in strings', 'a: {{ printf "}}%s" `"}}` }}\nb: {{ "{{" }} x {{ "}}" }}\nc: 1', '{a: ?, b: ?, c: 1}'],
  [
    'a value on the next line',
    'a:\n  {{- toYaml .a | nindent 2 }}\nb:\n{{ toYaml .b | indent 2 }}\nc:',
    '{a: ?, b: ?, c: null}',
  ],
  [
    'more keys, by their indent',
    'a:\n  b:\n    c: 1\n  {{- include "x" . | nindent 2 }}\nd: 1',
    '{a: {b: {c: 1, …}, …}, d: 1}',
  ],
  ['more items', 'a:\n  - b\n{{ toYaml .a | indent 2 }}\nc: 1', '{a: [b, …], c: 1}'],
  ['more of unknown indent', 'a:\n  b: 1\n{{ include "x" . }}\nc:\n  d: 1', '{a: {b: 1, …}, c: {d: 1}, …}'],
  ['keys before written ones', 'a: {{- include "x" . | nindent 2 }}\n  b: 1\nc: 1', '{a: {b: 1, …}, c: 1}'],
  ['the rest of what an expression began', 'a:\n  {{- include "item" . | nindent 2 }}\n    b: 1\nc: 1', '{a: ?, c: 1}'],
  ['an item that goes on', '- {{ toYaml .a | nindent 2 }}\n  b: 1', '[{b: 1, …}]'],
  [
    'a block scalar',
    'a: |\n        {{- if .a }}\n  x\n  {{- end }}\nb: |-\n{{ .b | indent 2 }}\nc: |\n  y',
    '{a: ?, b: ?, c: y}',
  ],
  [
    'conditionals',
    'a:\n  {{- with .b }}\n  b: 1\n  {{- end }}\n  c:\n  {{- range .c }}\n  - d\n  {{- end }}',
    '{a: {b: if 1, c: [if d]}}',
  ],
  [
    'one key in two branches',
    '{{ if .a }}\na: 1\n{{ else if .b }}\na: 2\n{{ end }}\nb: 1',
    '{a: if 1, a: if 2, b: 1, …}',
  ],
  ['branches within a line', 'a: {{ if .a }}"x"{{ else }}[]{{ end }}\nb: 1 {{- /* why */}}', '{a: ?, b: 1}'],
  ['a line within a conditional', 'a:\n  {{ if .b }}b:\n    c: 1\n  {{ end }}\n  d: 1', '{a: {d: 1, …}, …}'],
  ['assignments and comments', '{{- $a := dict\n  "b" 1\n}}\n{{/* a: "\n---\n}} */}}\na: 1', '{a: 1}'],
  ['a definition', '{{- define "x" }}\n{{ if .a }}\n- [\n{{ end }}\n---\n{{- end }}\na: 1', '{a: 1}'],
  [
    'a file within one conditional',
    '{{- if .a }}\na: 1\n---\nb: 1\n{{- end }}\n---\nc: 1',
    'if {a: 1} --- if {b: 1} --- {c: 1}',
  ],
  [
    'two values for one key',
    'a:\n{{ if .a }}\n  {}\n{{ else }}\n  b: 1\n{{ end }}\nc: 1',
    '{a: {b: if 1, …}, c: 1, …}',
  ],
  ['a string of several lines', 'a: "{{ range .a }}\n  x\n{{ end }}"\nb: 1', '{a: ?, b: 1}'],
  ['a key that cannot be read, with its list', 'a:\n- 1\n"b"{{ .b }}:\n- 2\nc: 1', '{a: [1, …], c: 1, …}'],
  ['Jinja', 'a: {{ a }}\n{% if b %}\nb: 1\n{% endif %}\nc: 1', '{a: ?, b: if 1, c: 1}'],
  ['an action that is being typed', 'a: {{ .Val\nb: {{ .b }}\nc: 1', '{a: ?, b: ?, c: 1}'],
  [
    'branches of different shapes',
    'a: 1\nb:\n{{ if .b }}\n  - c\n{{ else }}\n  d: 1\n{{ end }}\ne: 1',
    '{a: 1, b: {d: if 1, …}, e: 1, …}',
  ],
])('masks %s', (_, text, tree) => {
  expect(read(text)).toBe(tree);
  expect(read(text.replaceAll('\n', '\r\n'))).toBe(tree);
});

test('keeps offsets', () => {
  const text = 'a: {{ include "x"\n  . }}\nmisspelt: 1';
  const { root } = parseYaml(text).documents[0].document;
  expect(root.entries[1].keySpan.start).toBe(text.indexOf('misspelt'));
  expect(root.entries[0].value.source).toBe('{{ include "x"\n  . }}');
});

test('finds a key written twice in one branch only', () => {
  const { document } = parseYaml('{{ if .a }}\na: 1\nb: 1\nb: 2\n{{ else }}\na: 2\n{{ end }}').documents[0];
  expect(document.overridden.map(({ key }) => key)).toEqual(['b']);
});

test('outside a chart, braces in strings belong to another tool', () => {
  const rule = dedent(`
    summary: "{{ $labels.pod }} is down"
    text: |
      {{ if .Alerts }}`);
  expect(read(rule, {})).toBe('{summary: {{ $labels.pod }} is down, text: {{ if .Alerts }}}');
  expect(read(`${rule}{{ end }}\n---\nname: {{ .name }}`, {})).toBe('{summary: ?, text: ?} --- {name: ?}');
});

test('reads an unchanged document again when the conditional around it goes', () => {
  const previous = parseYaml('{{ if .a }}\n---\na: {{ .a }}\n---\nb: {{ .b }}\n');
  expect(read('\n---\na: {{ .a }}\n---\nb: 1\n', { previous })).toBe('nothing --- {a: ?} --- {b: 1}');
  const { documents } = parseYaml('{{ if .b }}\n---\na: {{ .a }}\n---\n', { previous });
  expect(documents[1].document).toBe(previous.documents[1].document);
});
