import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { loadRelease } from '../../../src/cluster/targets/saved/releases';
import { describeWith, useControlPlane } from '../../support/cluster';
import { kubeTriage } from '../../support/command';
import { definitionOf } from '../../support/repository';
import { OLD_VERSIONS } from '../../support/servers/versions';
import { FLOW_SCHEMA, folder, MISSPELT, pod, widget } from './manifests';

const SPEC = {
  size: { type: 'integer', description: 'See https://example.com/size.' },
  description: { type: 'string', enum: ['short'] },
  labels: { type: 'object', default: { description: 'kept' }, additionalProperties: { type: 'string' } },
};
const MANIFESTS = {
  'built-in.yaml': [MISSPELT, FLOW_SCHEMA, pod('hostNetwork: 1', ', imagePullPolicy: Often')].join('---\n'),
  'good.yaml': widget('good'),
  'cel.yaml': widget('cel', '{size: 11}'),
  'fields.yaml': widget('Fields', '{sise: 1, description: long}'),
  'deprecated.yaml': widget('old').replace('/v1', '/v1beta1'),
  'unserved.yaml': widget('older').replace('/v1', '/v1alpha1'),
  'unknown.yaml': widget().replace('Widget', 'Sprocket'),
};

function widgets() {
  const definition = definitionOf(
    'Widget',
    { v1: {}, v1beta1: { deprecated: true }, v1alpha1: { served: false } },
    { spec: SPEC as never },
  );
  const rules = [{ rule: "self.size <= 10 && self.labels.description == 'kept'", message: 'too big' }];
  Object.assign(definition.spec.versions[0].schema.openAPIV3Schema.properties.spec, {
    'x-kubernetes-validations': rules,
  });
  return definition;
}

async function expectSameVerdicts(kubeconfig: string) {
  const shop = folder(MANIFESTS);
  const taken = await kubeTriage(['snapshot', 'clusters/a.json', '--kubeconfig', kubeconfig], { cwd: shop.cwd });
  expect(taken.status, taken.stderr).toBe(0);
  const [live, saved] = await Promise.all([
    shop.check('--kubeconfig', kubeconfig),
    shop.check('--snapshot', 'clusters/a.json'),
  ]);
  const verdictsOf = ({ findings }) => findings.map(({ id, severity, code }) => `${id} ${severity} ${code}`);
  expect(verdictsOf(saved)).toEqual(verdictsOf(live));
  expect(saved.summary).toEqual(live.summary);
  return { ...saved, notices: taken.stderr };
}

describeWith('cluster')('a snapshot', () => {
  const plane = useControlPlane();
  const take = async () => (await kubeTriage(['snapshot', '-', '--kubeconfig', plane().kubeconfig])).stdout;
  beforeAll(async () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db-login' }, stringData: { a: 'hunter2' } };
    await plane().apply(widgets(), definitionOf('Gadget', { v1: {} }), secret);
  });

  test("gives the live cluster's findings, with its CRDs' rules", async () => {
    expect((await expectSameVerdicts(plane().kubeconfig)).shown).toEqual(
      expect.arrayContaining([
        ...['cel.yaml error rule-failed', 'deprecated.yaml warning api-deprecated', 'fields.yaml error invalid-value'],
        ...['unknown.yaml error kind-not-served', 'unserved.yaml error kind-not-served'],
      ]),
    );
  });

  test('can be taken with view in one namespace, and says what it then lacks', async () => {
    const { shown, notices } = await expectSameVerdicts(await namespaceUser(plane(), 'view', 'shop'));
    expect(shown).toContain('cel.yaml error rule-failed');
    expect(notices).toContain('You may not list CRDs');
  });

  test('has the same bytes after a restart, nothing private, and a small diff for a new field', async () => {
    const before = await take();
    const { token, port, folder: path } = plane();
    for (const text of [token, `:${port}`, '127.0.0.1', 'sandbox', path, 'db-login', 'hunter2', 'https://']) {
      expect(before).not.toContain(text);
    }
    await plane().stopApiServer();
    await plane().startApiServer();
    await expect.poll(take, { timeout: 30_000 }).toBe(before);

    await plane().apply(
      definitionOf('Gadget', { v1: { spec: { size: { type: 'integer' }, color: { type: 'string' } } } }),
    );
    const known = new Set(before.split('\n'));
    const added = async () => (await take()).split('\n').filter((line) => !known.has(line));
    await expect
      .poll(added, { timeout: 30_000 })
      .toEqual([expect.stringContaining('digest'), expect.stringContaining('color')]);
  });

  test('marks an aggregated API that is down as unknown, so that its kinds go unchecked', async () => {
    const spec = { group: 'metrics.example.com', version: 'v1', groupPriorityMinimum: 100, versionPriority: 1 };
    const service = { namespace: 'default', name: 'absent' };
    const metadata = { name: 'v1.metrics.example.com' };
    await plane().apply({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata,
      spec: { ...spec, service },
    });
    const shop = folder({ 'a.yaml': widget().replace('example.com', spec.group) });
    await expect.poll(take, { timeout: 30_000 }).toContain('"unknown": ["metrics.example.com/v1"]');
    writeFileSync(join(shop.cwd, 'a.json'), await take());
    expect(await shop.check('--snapshot', 'a.json')).toMatchObject({
      shown: [],
      summary: { unchecked: 1, reasons: [{ reason: 'discovery-failed' }] },
    });
  });

  test('is not taken from the cache, and the old file stays', async () => {
    const { cwd } = folder({ 'a.json': 'before' });
    await plane().stopApiServer();
    expect((await kubeTriage(['snapshot', 'a.json', '--kubeconfig', plane().kubeconfig], { cwd })).status).toBe(2);
    expect(readFileSync(join(cwd, 'a.json'), 'utf8')).toBe('before');
  });
});

describeWith('old clusters')('a snapshot of a server without OpenAPI v3', () => {
  const plane = useControlPlane({ version: OLD_VERSIONS[0] });

  test('has every kind that its release is taken to have', async () => {
    const { stdout } = await kubeTriage(['snapshot', '-', '--kubeconfig', plane().kubeconfig]);
    const typesOf = ({ kinds }) => kinds.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`);
    const assumed = typesOf((await loadRelease(OLD_VERSIONS[0])).catalog.discovery);
    expect(typesOf(JSON.parse(stdout))).toEqual(expect.arrayContaining(assumed));
  });

  test("gives the live cluster's findings", async () => {
    await plane().apply(definitionOf('Widget', { v1: {} }));
    expect((await expectSameVerdicts(plane().kubeconfig)).shown).toContain('fields.yaml error unknown-field');
  });
});
