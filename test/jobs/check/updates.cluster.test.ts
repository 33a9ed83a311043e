import { beforeAll, expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { project } from '../../cli/rendering/project';
import { describeWith, useControlPlane } from '../../support/cluster';
import { fileOf, object } from '../../support/installs';

const named = (type, spec, more = {}) => object(type, 'old', { namespace: 'default', spec, ...more });
const containers = [{ name: 'a', image: 'a' }];
const ingress = (spec) =>
  named(
    'networking.k8s.io/v1 Ingress',
    { defaultBackend: { resource: { kind: 'Bucket', name: 'a' } }, ...spec },
    { annotations: { 'kubernetes.io/ingress.class': 'a' } },
  );
const service = (type, nodePort) => named('v1 Service', { type, ports: [{ port: 80, nodePort }] });
const widget = (spec) => named('example.com/v1 Widget', spec);
const PORT = { name: 'a', port: 9 };
const STORED = { size: 9, range: { min: 9 }, owner: { team: 'a' }, tags: [9], ports: [PORT] };

function definition(isTight) {
  const tight = (limits) => (isTight ? limits : {});
  const number = { type: 'integer', ...tight({ maximum: 5 }) };
  const text = { type: 'string' };
  const map = (properties, more = {}) => ({ type: 'object', properties, ...more });
  const spec = map({
    size: number,
    note: text,
    range: map({ min: { type: 'integer' } }, tight({ 'x-kubernetes-validations': [{ rule: 'self.min < 5' }] })),
    owner: map({ team: text, mail: text }, tight({ required: ['mail'] })),
    tags: { type: 'array', items: number },
    ports: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
      items: map({ name: text, port: number }, { required: ['name'] }),
    },
  });
  return object('apiextensions.k8s.io/v1 CustomResourceDefinition', 'widgets.example.com', {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: map({ spec }) } }],
    },
  });
}

describeWith('cluster')('an update of what a create would be refused for', () => {
  const plane = useControlPlane();
  const apply = (one, ...flags) => plane().kubectl(['apply', '-f', '-', ...flags], fileOf(one));
  const read = async (path) => (await plane().request('GET', path)).json;
  const severitiesOf = async (one) => {
    const { check } = project({ 'a.yaml': fileOf(one) }, { target: ['--kubeconfig', plane().kubeconfig] });
    const { squiggles } = await check('.');
    return squiggles.flatMap((line) => /(\w+) (?:invalid-value|missing-field|rule-failed)/.exec(line)?.[1] ?? []);
  };
  const expectVerdict = async (one, isTaken) => {
    const answer = await apply(one, '--dry-run=server').catch((error) => error);
    expect(/is invalid/.test(answer.stderr ?? answer.message ?? '')).toBe(!isTaken);
    const severities = await severitiesOf(one);
    expect(severities).not.toEqual([]);
    expect(severities.includes('error')).toBe(!isTaken);
  };

  beforeAll(async () => {
    const spread = { maxSkew: 1, topologyKey: 'z', whenUnsatisfiable: 'DoNotSchedule', labelSelector: {} };
    const topologySpreadConstraints = [{ ...spread, matchLabelKeys: ['app'] }];
    await plane().apply(
      definition(false),
      named('batch/v1 Job', { template: { spec: { containers, restartPolicy: 'Never' } } }),
      named('v1 Pod', { containers, topologySpreadConstraints }, { labels: { app: 'a' } }),
      ingress({}),
      service('NodePort', 30080),
    );
    const publishes = async (text) =>
      JSON.stringify((await read('/openapi/v3/apis/example.com/v1')) ?? '').includes(text);
    await waitFor('the CRD', () => publishes('Widget'));
    await apply(widget(STORED));
    await plane().apply(definition(true));
    await waitFor('the tighter CRD', () => publishes('self.min'));
  });

  test.each(['/apis/batch/v1/namespaces/default/jobs/old', '/api/v1/namespaces/default/pods/old'])(
    'the export of %s is taken, and not under a new name',
    async (path) => {
      const exported = await read(path);
      await expectVerdict(exported, true);
      const { labels, namespace } = exported.metadata;
      await expectVerdict({ ...exported, metadata: { name: 'new', namespace, labels } }, false);
    },
  );

  test.each<[string, object, boolean]>([
    ['a class beside another in the annotation', ingress({ ingressClassName: 'b' }), true],
    ['a class that is no name', ingress({ ingressClassName: 'B!' }), false],
    ["the old type's node port", service('ClusterIP', 30080), true],
    ['another node port', service('ClusterIP', 30081), false],
    ['values that a tighter CRD refuses', widget({ ...STORED, note: 'new' }), true],
    ['an item that has moved in a list map', widget({ ...STORED, ports: [{ name: 'b' }, PORT] }), true],
    ['a changed value', widget({ ...STORED, size: 8 }), false],
    ['a changed value under a CEL rule', widget({ ...STORED, range: { min: 8 } }), false],
    ['a changed map that lacks a field', widget({ ...STORED, owner: { team: 'b' } }), false],
    ['an item of a changed plain list', widget({ ...STORED, tags: [9, 1] }), false],
  ])('%s', (_, one, isTaken) => expectVerdict(one, isTaken));
});
