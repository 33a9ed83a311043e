import { describe, expect, test, vi } from 'vitest';
import { ClusterCatalog } from '../../../src/cluster/targets/catalog';
import { ManifestJob } from '../../../src/jobs/check/check-job';
import { Workspace } from '../../../src/sources/workspace';
import { memoryFiles, ROOT } from '../../support/memory-files';
import { repository } from '../../support/repository';

/** It lacks its selector and its container's image. */
const DEPLOYMENT = `
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: web}]`;

async function missingIn(files, path = 'base/web.yaml') {
  const findings = await repository({ [path]: DEPLOYMENT, ...files }).findings(path);
  return findings.map(({ facts, message }) => facts?.field ?? message).sort();
}

describe('patches', () => {
  test.each([
    'patches: [{path: web.yaml}]',
    'patchesStrategicMerge: [./web.yaml]',
    'patches: [web.yaml]',
    'resources: [other.yaml]',
  ])('a file beside a kustomization with %j is partial', async (kustomization) => {
    expect(await missingIn({ 'base/kustomization.yaml': kustomization })).toEqual([]);
  });

  test('so is one below it, and one that it lists from elsewhere', async () => {
    expect(await missingIn({ 'kustomization.yml': 'resources: []' })).toEqual([]);
    expect(await missingIn({ 'prod/kustomization.yaml': 'patches: [{path: ../base/web.yaml}]' })).toEqual([]);
  });

  test('a resource is whole, whichever kustomization lists it', async () => {
    expect(await missingIn({})).toEqual(['image', 'selector']);
    expect(await missingIn({ 'base/Kustomization': 'resources: [web.yaml]' })).toEqual(['image', 'selector']);
    expect(
      await missingIn({
        'kustomization.yaml': 'resources: [prod]',
        'prod/kustomization.yaml': 'resources: [../base/web.yaml]',
      }),
    ).toEqual(['image', 'selector']);
  });

  test("a test's assertion below one is no patch", async () => {
    const files = { 'kustomization.yaml': 'resources: []', 'e2e/01-assert.yaml': `${DEPLOYMENT}\n  (length(x)): 1` };
    expect(await repository(files).squiggles('e2e/01-assert.yaml')).toEqual([]);
  });

  test("Flux's Kustomization makes nothing a patch", async () => {
    const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization';
    expect(await missingIn({ 'base/kustomization.yaml': flux })).toEqual(['image', 'selector']);
  });

  test('a kustomization counts when the workspace does not list it', async () => {
    const files = { ...memoryFiles({ 'kustomization.yaml': 'resources: []' }), list: async () => [] };
    const catalog = new ClusterCatalog({ signal: new AbortController().signal });
    const job = new ManifestJob({ catalog, workspace: new Workspace(files), signal: new AbortController().signal });
    expect((await job.check({ uri: `${ROOT}/deep/web.yaml`, text: DEPLOYMENT })).findings).toEqual([]);
  });

  test('merge directives are fine, and a misspelt key is not', async () => {
    const repo = repository({
      'kustomization.yaml': 'patches: [{path: patch.yaml}]',
      'patch.yaml': `
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          strategy: {$retainKeys: [type], type: Recreate}
          template:
            spec:
              $setElementOrder/containers: [{name: web}]
              containers: [{name: old, $patch: delete}, {name: web, imag: a}]`,
    });
    expect(await repo.squiggles('patch.yaml')).toEqual(['error unknown-field 9: imag']);
  });

  test("a target overrides the patch's own type and name", async () => {
    const repo = repository({
      'kustomization.yaml': 'patches: [{path: a.yaml, target: {kind: Deployment}}]',
      'a.yaml': `
        apiVersion: apps/v1
        kind: Anything
        metadata: {name: a}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: Not_Used}`,
    });
    expect(await repo.squiggles('a.yaml')).toEqual([]);
  });

  test("a JSON patch, a ConfigMap's data and a plugin's settings get nothing", async () => {
    const repo = repository({
      'kustomization.yaml': `
        patchesJson6902: [{path: ops.yaml, target: {kind: Pod}}]
        configMapGenerator: [{name: a, files: [key=data.yaml]}]
        transformers: [plugin.yaml]`,
      'ops.yaml': '- {op: add, path: /spec/a, value: {apiVersion: v1, kind: Nope}}',
      'data.yaml': 'apiVersion: v1\nkind: Pod\nsepc: {}',
      'plugin.yaml': 'apiVersion: plugins/v1\nkind: Renamer\nmetadata: {name: a}',
    });
    for (const path of ['ops.yaml', 'data.yaml', 'plugin.yaml']) expect(await repo.squiggles(path)).toEqual([]);
  });
});

describe('what kustomize supplies to a resource', () => {
  const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]' };
  const IMAGE = 'kind: Deployment\nspec: {template: {spec: {containers: [{name: web, image: a}]}}}';
  const overlay = (text) => ({ ...BASE, 'prod/kustomization.yaml': `resources: [../base]\n${text}` });

  test.each([
    ['commonLabels: {app: web}', ['image']],
    ['labels: [{pairs: {app: web}, includeSelectors: true}]', ['image']],
    ['labels: [{pairs: {app: web}}]', ['image', 'selector']],
    ['labels: [{pairs: {app: web}, includeSelectors: false}]', ['image', 'selector']],
    [`patches: [{patch: ${JSON.stringify(IMAGE)}}]`, ['selector']],
    ['patches: [{target: {kind: Deployment}, patch: "- {op: add, path: /spec/selector, value: {}}"}]', ['image']],
    [
      'patches: [{target: {kind: Service}, patch: "- {op: add, path: /spec/selector, value: {}}"}]',
      ['image', 'selector'],
    ],
    ['replacements: [{targets: [{fieldPaths: [spec.template.spec.containers.0.image]}]}]', ['selector']],
  ])('an overlay with %j', async (text, missing) => {
    expect(await missingIn(overlay(text))).toEqual(missing);
  });

  test('the volume that a mount names, while a bad value stays bad', async () => {
    const pod = `
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: Web, image: a, volumeMounts: [{name: certs, mountPath: /certs}]}]`;
    const patch = JSON.stringify('kind: Pod\nspec: {volumes: [{name: certs}]}');
    const marks = (files) => repository({ 'base/web.yaml': pod, ...files }).squiggles('base/web.yaml');
    expect(await marks(BASE)).toEqual(['error invalid-value 5: Web', 'error invalid-value 5: certs']);
    expect(await marks(overlay(`patches: [{patch: ${patch}}]`))).toEqual(['error invalid-value 5: Web']);
  });

  test('a component, and a cycle', async () => {
    const files = {
      ...overlay('components: [../extra]'),
      'extra/kustomization.yaml': 'resources: [../prod]\npatches: [{path: image.yaml}]',
      'extra/image.yaml': IMAGE,
    };
    expect(await missingIn(files)).toEqual(['selector']);
  });

  test('a stand-in that a replacement overwrites, but not one that stays', async () => {
    const repo = repository({
      'kustomization.yaml': 'resources: [a.yaml]\nreplacements: [{targets: [{fieldPaths: [metadata.namespace]}]}]',
      'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME_HERE, namespace: NAMESPACE_HERE}',
    });
    expect(await repo.squiggles('a.yaml')).toEqual(['error invalid-value 3: NAME_HERE']);
  });

  test('labels that make a template match its selector', async () => {
    const text = `${DEPLOYMENT.replace('{name: web}]', '{name: web, image: a}]')}\n    selector: {matchLabels: {app: web, tier: a}}`;
    const repo = repository({ 'a.yaml': text });
    expect(await repo.findings('a.yaml')).toMatchObject([{ code: 'invalid-value' }]);
    repo.write('kustomization.yaml', 'resources: [a.yaml]\ncommonLabels: {tier: a}');
    expect(await repo.findings('a.yaml')).toEqual([]);
  });

  test('a namespace', async () => {
    const repo = repository({
      'binding.yaml': `
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: a}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: a}
        subjects: [{kind: ServiceAccount, name: a}]`,
    });
    expect(await repo.findings('binding.yaml')).toMatchObject([{ facts: { field: 'namespace' } }]);
    repo.write('kustomization.yaml', 'resources: [binding.yaml]');
    expect(await repo.findings('binding.yaml')).toEqual([]);
  });
});

test('an open file hears of an edit that changes its role, and of no other', async () => {
  const repo = repository({ 'kustomization.yaml': 'resources: []', 'web.yaml': DEPLOYMENT });
  repo.workspace.useOf(`${ROOT}/web.yaml`);
  await repo.workspace.stores.settled();
  const listener = vi.fn();
  repo.workspace.onDidChange(listener);

  repo.write('web.yaml', `${DEPLOYMENT} # edited`);
  repo.write('kustomization.yaml', 'resources: [] # edited');
  await repo.workspace.catchUp();
  expect(listener).not.toHaveBeenCalled();

  repo.write('kustomization.yaml', 'resources: [web.yaml]');
  await vi.waitFor(() => expect(listener).toHaveBeenCalledOnce(), 10_000);
  expect(repo.workspace.useOf(`${ROOT}/web.yaml`)).toMatchObject({ as: 'manifest' });
});
