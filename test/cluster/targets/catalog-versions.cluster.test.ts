import { beforeAll, expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { openWindow, pollsSeenBy, resourceOf } from '../../support/catalog';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { definitionOf } from '../../support/repository';
import { OLD_VERSIONS } from '../../support/servers/versions';

const FILES = {
  'pod.yaml': `
    apiVersion: v1
    kind: Pod
    metadata: {name: a}
    spec:
      containers: [{name: a, image: a, imag: a, resources: {limits: {cpu: 1}}, ports: [{containerPort: http}]}]`,
  'widget.yaml': resourceOf('Widget', 'v1', '{sise: 1}'),
  'gadget.yaml': resourceOf('Gadget', 'v1'),
  'pdb.yaml': 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {minAvailable: 50%}',
};
const POD = ['error unknown-field 5: imag', 'error wrong-type 5: http'];

for (const version of [...OLD_VERSIONS, undefined]) {
  describeWith(version ? 'old clusters' : 'cluster')(`the catalog of Kubernetes ${version ?? 'today'}`, () => {
    const plane = useControlPlane({ version });
    const proxy = useFaultProxy(plane);
    const open = (options = {}) => openWindow(proxy().kubeconfig, { files: FILES, ...options });
    const isLegacy = version?.startsWith('1.21.');

    beforeAll(async () => {
      const definition = definitionOf('Widget', { v1: { spec: { size: { type: 'integer', default: 1 } } } });
      Object.assign(definition.spec.versions[0].schema.openAPIV3Schema.properties.spec, { required: ['size'] });
      await plane().apply(definition);
    });

    test('has the resources that kubectl lists', async () => {
      const { kinds, unknown } = await open().catalog.ready();
      const names = kinds.map(({ resource, group }) => (group ? `${resource}.${group}` : resource));
      expect(new Set(names)).toEqual(
        new Set((await plane().kubectl(['api-resources', '-o', 'name'])).trim().split('\n')),
      );
      expect(unknown).toEqual([]);
      expect(kinds.find(({ kind }) => kind === 'Deployment')).toMatchObject({
        apiVersion: 'apps/v1',
        namespaced: true,
        shortNames: ['deploy'],
        subresources: ['scale', 'status'],
      });
    });

    test('checks built-in and custom kinds by their schemas, live and from the cache', async () => {
      for (const window of [open(), open({ offline: true })]) {
        expect(await window.squiggles('pod.yaml')).toEqual(POD);
        expect(await window.squiggles('widget.yaml')).toEqual(['error unknown-field 4: sise']);
        expect((await window.findings('pod.yaml'))[0].message).not.toContain('bundled');
      }
    });

    test('tells a deprecated version from a removed one', async () => {
      const expected = isLegacy ? 'warning api-deprecated' : 'error kind-not-served';
      expect(await open().squiggles('pdb.yaml')).toEqual([`${expected} 1: policy/v1beta1`]);
    });

    test('finds a new CRD by polls of at most three requests, where it may not watch', async () => {
      proxy().inject({ status: 403 }, { match: /customresourcedefinitions/ });
      const window = open({ pollMs: 100 });
      await Promise.all(Object.keys(FILES).map((path) => window.findings(path)));
      window.catalog.watch();
      await waitFor('the refusal', () => pollsSeenBy(proxy()));
      proxy().requests = [];
      const polls = await waitFor('polls', () => pollsSeenBy(proxy()));
      expect(Math.max(...polls.map(({ length }) => length))).toBeLessThanOrEqual(3);

      await plane().apply(definitionOf('Gadget', { v1: { spec: { size: { type: 'string' } } } }));
      await expect.poll(() => window.shown('gadget.yaml'), { timeout: 20_000 }).toEqual(['error wrong-type']);
    });

    if (isLegacy) {
      test('fetches OpenAPI v2 once for all its versions, and then only if it changed', async () => {
        await open().findings('pod.yaml');
        proxy().reset();
        const window = open();
        expect(await window.squiggles('pod.yaml')).toEqual(POD);
        await window.findings('widget.yaml');
        const asked = proxy().requests.filter(({ url }) => url === '/openapi/v2');
        expect(asked).toMatchObject([{ headers: { 'if-none-match': expect.any(String) } }]);
        expect(window.catalog.schemaBasisOf('v1').source).toBe('live');
      });

      test('takes a version that fails for unknown, until it answers', async () => {
        proxy().inject({ status: 503 }, { match: /^\/apis\/example.com\/v1$/ });
        const window = open({ pollMs: 100 });
        expect(await window.squiggles('widget.yaml')).toEqual([]);
        expect(await window.squiggles('pod.yaml')).toEqual(POD);
        proxy().heal();
        window.catalog.watch();
        await expect.poll(() => window.shown('widget.yaml'), { timeout: 20_000 }).toEqual(['error unknown-field']);
      });
    }
  });
}
