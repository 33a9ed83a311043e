// The results are read by the YAML library alone, so a fault in our own reading or proof cannot hide.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Document, isAlias, isCollection, isScalar, parse, visit } from 'yaml';
import { editsFor } from '../../../../src/sources/plain/edit/changes';
import { ignoreComment } from '../../../../src/sources/plain/edit/ignore-comment';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { applySpanEdits, applyTextEdits } from '../../../../src/yaml/text';

const key = fc.constantFrom('a', 'b', 'c', 'd');
const scalar = fc.oneof(fc.nat(99), fc.boolean(), fc.constantFrom('web', '80', 'a: b', 'two\nlines\n', ''));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

/** A map in which some nodes are tagged, in flow style, aliases of earlier ones, or merged into later ones. */
const documents = fc
  .tuple(fc.record({ a: value, b: value, c: value }), fc.array(fc.nat(11), { minLength: 5, maxLength: 17 }))
  .map(([content, choices]) => {
    const document = new Document(content, { aliasDuplicateObjects: false, merge: true });
    const earlier = [];
    let count = 0;
    visit(document, {
      Node(place, node, path) {
        if (place === 'key' || path.length < 2 || isAlias(node)) return undefined;
        const choice = choices[count++ % choices.length];
        const other = earlier.filter((one) => !path.includes(one)).at(-1 - (count % 2));
        if (choice === 0 && other) return document.createAlias(other);
        if (choice === 1 && other?.items?.[0]?.key && node.items?.[0]?.key)
          node.items.unshift(document.createPair('<<', document.createAlias(other)));
        if (choice === 2 && isScalar(node) && typeof node.value === 'number') node.tag = 'tag:yaml.org,2002:int';
        if (choice === 3 && isCollection(node)) node.flow = true;
        earlier.push(node);
        return undefined;
      },
    });
    return document.toString({ lineWidth: 0 });
  });

/** Each alias gets a copy of its own. */
const read = (text) => JSON.parse(JSON.stringify(parse(text, { merge: true, maxAliasCount: -1 })));

function pathsIn(node) {
  if (typeof node !== 'object') return [];
  return Object.entries(node).flatMap(([name, child]) => {
    const step = Array.isArray(node) ? Number(name) : name;
    return [[step], ...pathsIn(child).map((below) => [step, ...below])];
  });
}

/** Makes a change that suits the place, and returns it. */
function change(content, path, op, newKey, newValue) {
  const [parent, step] = [path.slice(0, -1).reduce((node, one) => node[one], content), path.at(-1)];
  const old = parent[step];
  if (op === 0 && typeof old !== 'object') return ((parent[step] = String(old)), { op: 'quote', path });
  if (op === 1 && Array.isArray(old)) return (old.push(newValue), { op: 'append', path, values: [newValue] });
  if (op <= 2 && typeof old === 'object' && !Array.isArray(old))
    return ((old[newKey] = newValue), { op: 'set', path: [...path, newKey], value: newValue });
  // No rule replaces a whole item of a list.
  fc.pre(typeof step === 'string' || (typeof old !== 'object' && typeof newValue !== 'object'));
  if (typeof step === 'number' || op < 4) return ((parent[step] = newValue), { op: 'set', path, value: newValue });
  Reflect.deleteProperty(parent, step);
  if (op === 4) return { op: 'remove', path };
  parent[newKey] = old;
  return { op: 'rename', path, key: newKey };
}

test('a fix that is offered changes the path that it names, and no other', () => {
  const withAliases = { offered: 0, refused: 0 };
  fc.assert(
    fc.property(documents, fc.nat(), fc.nat(5), key, value, (text, place, op, newKey, newValue) => {
      const expected = read(text);
      const paths = pathsIn(expected);
      const changes = [change(expected, paths[place % paths.length], op, newKey, newValue)];
      const [{ document }] = parseYaml(text).documents;
      const edits = editsFor(document, document.root, changes);
      if (text.includes('*')) withAliases[edits ? 'offered' : 'refused']++;
      // To refuse everything would pass too.
      else if (changes[0].op !== 'rename') expect(edits).toBeDefined();
      if (edits) expect(read(applySpanEdits(text, edits))).toEqual(expected);
    }),
    { numRuns: 1500 },
  );
  expect(Math.min(withAliases.offered, withAliases.refused)).toBeGreaterThan(100);
});

test('an ignore comment changes no value, on any line', () => {
  let offered = 0;
  fc.assert(
    fc.property(documents, fc.nat(), (text, place) => {
      const line = place % (text.split('\n').length - 1);
      const edit = ignoreComment(parseYaml(text), line, 'wrong-type', { inChart: false });
      if (!edit) return;
      offered++;
      expect(read(applyTextEdits(text, [edit]))).toEqual(read(text));
    }),
    { numRuns: 300 },
  );
  expect(offered).toBeGreaterThan(200);
});
