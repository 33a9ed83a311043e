import { expect, test, vi } from 'vitest';
import { checkScale } from '../../../../src/diagnostics/manifests/schema/scale';
import { expectProblems, targetOf } from '../../../support/screen';
import { widget } from './widget';

const definition = {
  group: 'shop.example',
  kind: 'Widget',
  versions: [{ name: 'v1', specReplicasPath: '.spec.workers.count' }],
};
const served = (...subresources) =>
  targetOf({ kinds: [{ apiVersion: 'shop.example/v1', kind: 'Widget', subresources }], definitions: [definition] });

test.each([
  ['the cluster', served('scale')],
  ['the workspace', targetOf({ workspaceDefinitions: [definition] })],
])('the field that a CRD in %s scales by must be a count', (_, facts) => {
  const screen = `
    spec:
      offset: -1
      workers: {count: -1}
      #                ^^ invalid-value: count counts the replicas of Widget`;
  expectProblems(checkScale, facts, widget(screen));
  expectProblems(checkScale, facts, widget('spec: {offset: -1, workers: {count: 0}}'));
});

test.each([
  ['every number could be a count', served('scale'), 'spec: {workers: {count: 1}}'],
  ['the kind cannot be scaled', served(), 'spec: {workers: {count: -1}}'],
])('the CRD is not fetched where %s', (_, facts, body) => {
  const fetches = vi.spyOn(facts, 'definitionOf');
  expectProblems(checkScale, facts, widget(body));
  expect(fetches).not.toHaveBeenCalled();
});
