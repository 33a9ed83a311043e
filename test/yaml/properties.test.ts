import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editsFor } from '../../src/sources/plain/edit/changes';
import { toYaml } from '../../src/yaml/edit/render';
import { parseYaml } from '../../src/yaml/parse/parse';
import { applySpanEdits } from '../../src/yaml/text';
import { valueOf } from '../../src/yaml/value';
import { notesIn, writeInStyle, yamlStyles } from '../support/yaml-styles';

const PIECES = [
  ...['\n', '\n', '\n  ', '\n    ', '\r\n', '\r', '\t', ' ', '\n---\n', '\n...\n', '%YAML', '\ufeff', '😀'],
  ...['a', 'a: ', 'b:', '- ', '? ', ': ', '<<: ', '&x ', '*x ', '!t ', '|', '>+', '#', '"', "'", '\\', ',', '1'],
  ...['[', ']', '{', '}', '{{', '}}', '{{ .a }}', '{{ if .a }}', '{{ else }}', '{{ end }}', '{{ define "d" }}'],
  ...['{{ .a | nindent 2 }}', '{{/*', '*/}}', '`', '{% if a %}', '${A}', '@A@'],
];
const texts = fc.oneof(
  {
    weight: 9,
    arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }).map((all) => all.join('')),
  },
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
);

// Without the characters of placeholders, which are read as unknown.
const strings = fc.oneof(
  fc.constantFrom('', 'yes', '0o17', '1e3', '~', '*', 'a: b', 'a #b', "it's", '- a', 'two\nlines', '\u2028', 'é😀'),
  fc.stringMatching(/^[a-z][a-z0-9./:-]{0,8}$/),
);
const scalars = fc.oneof(strings, fc.integer(), fc.boolean());
const keys = fc.stringMatching(/^[a-e]{1,3}$/);
const valuesOf = (leaves) =>
  fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, leaves, fc.array(tie('value'), { maxLength: 3 }), tie('map')),
    map: fc.dictionary(keys, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  }));
const { value: values } = valuesOf(scalars);
const { map: objects } = valuesOf(fc.oneof(fc.stringMatching(/^[a-e][a-e ]{0,4}[a-e]$/), fc.nat(), fc.constant(null)));

function* placesIn(node, path = []) {
  yield { node, path };
  if (node.type === 'map') for (const { key, value } of node.entries) yield* placesIn(value, [...path, key]);
  if (node.type === 'list') for (const [index, item] of node.items.entries()) yield* placesIn(item, [...path, index]);
}

test('no text crashes the parser, and every span lies in its document', () => {
  fc.assert(
    fc.property(texts, fc.boolean(), (text, template) => {
      const documents = parseYaml(text, { template }).documents.map(({ document }) => document);
      expect(documents.map((document) => document.text).join('')).toBe(text.replace(/\r(?!\n)/g, '\n'));
      for (const { root, errors, text } of documents) {
        const nodes = root ? [...placesIn(root)].map(({ node }) => node) : [];
        const strays = [...errors, ...nodes].filter(
          ({ span: { start, end } }) => !(0 <= start && start <= end && end <= text.length),
        );
        expect(strays).toEqual([]);
      }
    }),
    { numRuns: 1500 },
  );
});

test('reusing a previous parse changes nothing', () => {
  fc.assert(
    fc.property(texts, texts, texts, fc.boolean(), fc.boolean(), (kept, before, after, wasTemplate, template) => {
      const previous = parseYaml(`${before}\n---\n${kept}`, { template: wasTemplate });
      const text = `${after}\n---\n${kept}`;
      expect(parseYaml(text, { template, previous })).toEqual(parseYaml(text, { template }));
    }),
    { numRuns: 500 },
  );
});

test('a written document reads back as its value', () => {
  fc.assert(
    fc.property(values, (v) => {
      expect(valueOf(parseYaml(toYaml({ v })).documents[0].document.root)).toEqual({ v });
    }),
  );
});

test('an edit parses, keeps every comment and changes just what it names', () => {
  fc.assert(
    fc.property(objects, yamlStyles, fc.nat(), values, scalars, (object, style, pick, added, scalar) => {
      const { document } = parseYaml(writeInStyle({ object }, style)).documents[0];
      const places = [...placesIn(document.root)];
      const { node, path } = places[pick % places.length];
      const expected = structuredClone({ object });
      const at = (steps) => steps.reduce((value, step) => value[step], expected);
      const entry = node.entries?.[pick % 5];

      let change;
      if (node.type === 'scalar')
        [change, at(path.slice(0, -1))[path.at(-1)]] = [{ op: 'set', path, value: scalar }, scalar];
      else if (node.type === 'list')
        [change, at(path)[node.items.length]] = [{ op: 'append', path, values: [added] }, added];
      else if (entry) change = delete at(path)[entry.key] && { op: 'remove', path: [...path, entry.key] };
      else [change, at(path).a] = [{ op: 'set', path: [...path, 'a'], value: added }, added];

      const text = applySpanEdits(document.text, editsFor(document, document.root, [change]));
      const { root, errors } = parseYaml(text).documents[0].document;
      expect({ errors, value: valueOf(root), notes: notesIn(text) }, `${document.text}\n=>\n${text}`).toEqual({
        errors: [],
        value: expected,
        notes: notesIn(document.text),
      });
      if (style.form.endsWith('json')) expect(JSON.parse(text)).toEqual(expected);
    }),
    { numRuns: 1000 },
  );
});
