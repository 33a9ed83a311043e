import { expect, test } from 'vitest';
import { keyOf } from '../../../src/yaml/tree';
import { objectOf } from '../../support/screen';

const { origin } = objectOf(`
  kind: Pod
  spec:
    replicas: 3
    empty:
    script: |
      run
    ports:
      - name: http
  {{- if .Values.old }}
  mode: first
  {{- else }}
  mode: second
  {{- end }}`);

test.each([
  ['a value on one line itself', ['spec', 'replicas'], undefined, '3'],
  ['its key where that is asked for', ['spec', 'replicas'], 'key', 'replicas'],
  ['a map by its key', ['spec'], undefined, 'spec'],
  ['a null by its key', ['spec', 'empty'], undefined, 'empty'],
  ['a block of text by its key', ['spec', 'script'], undefined, 'script'],
  ['an item by its first key', ['spec', 'ports', 0], undefined, 'name'],
  ['the object by its first key', [], undefined, 'kind'],
  ['what is left out by the nearest part that is written', ['spec', 'ports', 4, 'name'], 'value', 'ports'],
  ['the last of two branches', ['mode'], undefined, 'second'],
  ['the branch that is named', [keyOf(origin.root.entries[2])], undefined, 'first'],
])('underlines %s', (_, path, on, text) => {
  expect(origin.textOf(origin.placed.spanOf(origin.locate(path, on).range))).toBe(text);
});
