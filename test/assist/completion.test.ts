import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { complete } from '../../src/assist/completion/complete';
import { describeAt } from '../../src/assist/hover';
import { parseYaml } from '../../src/yaml/parse/parse';
import { applySpanEdits } from '../../src/yaml/text';
import { facts, open } from './editor';

const POD = 'apiVersion: v1\nkind: Pod\n';
const WIDGET = 'apiVersion: shop.example/v1\nkind: Widget\n';

function offered(screen, options?) {
  const { file, offset } = open(screen, options);
  return complete(file, offset, facts);
}

const labels = (screen, options?) => offered(screen, options).map(({ label }) => label);

function accept(label, screen) {
  const { span, text } = offered(screen).find((one) => one.label === label);
  return applySpanEdits(open(screen).text, [{ ...span, text }])
    .split('\n')
    .at(-2);
}

describe('fields', () => {
  test.each(['\n', '\r\n'])('on a blank line: those not yet there, the required first (%j)', (lineEnd) => {
    const found = labels(
      `
      apiVersion: apps/v1
      kind: Deployment
      spec:
        replicas: 1
        ▮
        paused: true`,
      { lineEnd },
    );
    expect(found.slice(0, 4)).toEqual(['selector', 'template', 'selector, template', 'minReadySeconds']);
    expect(found).not.toContain('replicas');
    expect(found).not.toContain('paused');
  });

  test.each([
    ['a half-typed key', `${POD}spec:\n  containers:\n    - name: a\n      ima▮\n      args: []`, 'image'],
    ['the first key of a map', `${POD}metadata:\n  ▮\nspec: {}`, 'labels'],
    ['an outer map, by the indentation', `${POD}spec:\n  containers:\n  - name: a\n  ▮`, 'volumes'],
    ['a new list item', `${POD}spec:\n  containers:\n    - name: a\n    - ▮`, 'name'],
    ['a flow map', `${POD}metadata: {name: a, ▮}`, 'labels'],
    ['an empty flow map', `${POD}metadata: {▮}`, 'labels'],
    ['a map whose last key has no value yet', `${POD}spec:\n  containers:\n  - ports:\n    ▮`, 'image'],
    ['JSON', '{\n  "apiVersion": "v1",\n  "kind": "Pod",\n  "metadata": {"▮"}\n}', 'labels'],
    ['a later document', `${WIDGET}---\n${POD}▮`, 'spec'],
    [
      'an item of a List',
      'apiVersion: v1\nkind: List\nitems:\n  - apiVersion: v1\n    kind: Service\n    spec:\n      ▮',
      'ports',
    ],
    ['an embedded object', `${WIDGET}template:\n  apiVersion: v1\n  kind: Pod\n  spec:\n    ▮`, 'containers'],
    ['a kind whose CRD is only in the workspace', 'apiVersion: shop.example/v1\nkind: Gadget\n▮', 'size'],
    ['a document with a syntax error further down', `${POD}spec:\n  ▮\nmetadata: {name: [`, 'containers'],
    ['an empty file', '▮', 'apiVersion'],
    ['a new document', `${POD}---\n▮`, 'apiVersion'],
  ])('in %s', (_, screen, label) => {
    expect(labels(screen)).toContain(label);
  });

  test('in a template', () => {
    const screen = `
      {{- if .Values.enabled }}
      apiVersion: v1
      kind: Pod
      spec:
        {{- with .Values.node }}
        nodeName: {{ . }}
        ▮
        {{- end }}
      {{- end }}`;
    expect(labels(screen, { template: true })[0]).toBe('containers');
  });

  test('come with their type, description and deprecation', () => {
    expect(offered(`${POD}spec:\n  ▮`)[0].detail).toBe('list of Container, required');
    expect(offered(`${WIDGET}▮`).filter(({ deprecated }) => deprecated)).toMatchObject([
      { label: 'colour', detail: 'string', description: expect.stringContaining('The paint.') },
    ]);
  });
});

describe('values', () => {
  test.each([
    ['apiVersion: ▮\nkind: CronJob', ['batch/v1', 'batch/v1beta1']],
    ['apiVersion: ap▮', ['v1', 'apps/v1', 'batch/v1', 'batch/v1beta1', 'shop.example/v2', 'shop.example/v1']],
    ['apiVersion: v1\nkind: ▮', ['Pod', 'Service', 'PersistentVolumeClaim']],
    ['kind: ▮', ['Pod', 'Service', 'PersistentVolumeClaim', 'Deployment', 'CronJob', 'Widget']],
    ['apiVersion: v1\nkind: List\nitems:\n  - apiVersion: apps/v1\n    kind: ▮', ['Deployment']],
    [`${POD}spec:\n  restartPolicy: ▮`, ['Always', 'OnFailure', 'Never']],
    ['apiVersion: apps/v1\nkind: Deployment\nspec: {template: {spec: {restartPolicy: ▮}}}', ['Always']],
    [`${POD}spec:\n  volumes: [{name: data}]\n  containers:\n  - volumeMounts:\n    - name: ▮`, ['data']],
    [`${POD}spec:\n  hostPID: t▮ # why`, ['true', 'false']],
  ])('for %j', (screen, expected) => {
    expect(labels(screen)).toEqual(expected);
  });

  test.each(['\n    - ▮', ' [ReadWriteOnce, ▮]'])('for an item of a list (%j)', (list) => {
    expect(labels(`apiVersion: v1\nkind: PersistentVolumeClaim\nspec:\n  accessModes:${list}`)).toContain(
      'ReadOnlyMany',
    );
  });
});

test.each([
  ['spec', `${POD}sp▮`, 'spec:'],
  ['size', `${WIDGET}s▮`, 'size: '],
  ['size', `${WIDGET}si▮x: 1`, 'size: 1'],
  ['name', `${POD}spec:\n  containers:\n    -▮`, '    - name: '],
  ['name', `${POD}spec:\n  containers:\n    na▮`, '    - name: '],
  ['labels', `${POD}metadata: {la▮, name: a}`, 'metadata: {labels: , name: a}'],
  ['Pod', '{"apiVersion": "v1", "kind": ▮}', '{"apiVersion": "v1", "kind": "Pod"}'],
  ['True', `${WIDGET}ready:▮`, 'ready: "True"'],
  ['True', `${WIDGET}ready: "T▮"`, 'ready: "True"'],
  ['a: b', `${WIDGET}ready: ▮`, 'ready: "a: b"'],
  ['apps/v1', 'apiVersion: apps/▮v1beta1 # pinned', 'apiVersion: apps/v1 # pinned'],
])('accepting %s in %j', (label, screen, line) => {
  expect(accept(label, screen)).toBe(line);
});

test.each([
  ['a separator', `${POD}---▮`],
  ['a comment', `${POD}# ▮`],
  ['a block of text', `${POD}metadata:\n  annotations:\n    note: |\n      ▮`],
  ['a free map', `${POD}metadata:\n  labels:\n    ▮`],
  ['a field that is only named kind', `${POD}metadata:\n  ownerReferences:\n    - kind: ▮`],
  ['YAML of another sort', 'services: {}\n▮'],
  ['a kind of unknown shape', 'apiVersion: a/v1\nkind: B\n▮'],
])('nothing is offered in %s', (_, screen) => {
  expect(labels(screen)).toEqual([]);
});

test('at any offset of any text, an answer concerns the place of the cursor', () => {
  const piece = fc.constantFrom(
    POD,
    'spec:',
    'containers:',
    '\n',
    '\r\n',
    '  ',
    '- ',
    '---\n',
    '"',
    '{',
    '[',
    '{{ if a }}',
    '#',
    'a',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), fc.nat(), (pieces, seed) => {
      const text = POD + pieces.join('');
      const [file, offset] = [parseYaml(text), seed % (text.length + 1)];
      for (const { span } of [...complete(file, offset, facts), describeAt(file, offset, facts) ?? []].flat()) {
        expect(span.start <= offset && offset <= span.end).toBe(true);
      }
    }),
    { numRuns: 500 },
  );
});
