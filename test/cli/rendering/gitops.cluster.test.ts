import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { BASE, project, shopChart } from './project';

const FILE = 'clusters/prod/shop.yaml';
const release = (spec) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: blue, namespace: shop}
spec:
  chart: {spec: {chart: ./charts/shop, sourceRef: {kind: GitRepository, name: repo}}}
  ${spec}
`;
const application = (source, path = 'charts/shop') => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: blue}
spec:
  source:
    path: ${path}
    ${source}
`;
const check = (manifest, files = {}, ...args) =>
  project({ ...shopChart({}, 'charts/shop/'), [FILE]: manifest, ...files }).check(...args);
const needsHost = shopChart({ 'values.yaml': ['enabled: false', 'enabled: true'] }, 'charts/shop/');

describeWith('helm')('a release that Flux or Argo CD declares', () => {
  test.each([
    [release('values:\n    replicas: x'), '7 error wrong-type: x'],
    [release('values:\n    replica: 2'), '7 warning value-unused: replica'],
    [application('helm:\n      valuesObject: {replicas: x}'), '8 error wrong-type: x'],
    [application('helm:\n      values: |\n        port: 81\n        replicas: x'), '10 error wrong-type: x'],
    [application('helm:\n      parameters: [{name: replicas, value: x}]'), '8 error wrong-type: x'],
  ])('has its finding in its inline values: %j', async (manifest, squiggle) => {
    for (const paths of [[], [FILE]]) {
      const { squiggles, findings } = await check(manifest, {}, ...paths);
      expect(squiggles).toEqual([`${FILE}:${squiggle}`]);
      expect(findings[0].rendering).toMatchObject({ chart: 'charts/shop', declaredIn: FILE });
    }
  });

  test('has its values files applied together, wherever they lie', async () => {
    const manifest = application('helm: {valueFiles: [values-prod.yaml, /envs/prod.yaml]}');
    const files = {
      'charts/shop/values-prod.yaml': 'ingress: {enabled: true}\n',
      'envs/prod.yaml': 'ingress: {host: a}\nport: 0\n',
    };
    expect((await check(manifest, files)).squiggles).toEqual([
      expect.stringMatching(/^envs\/prod.yaml:2 error [\w-]+: 0$/),
    ]);
  });

  test('takes a variable of Flux for unknown, in the schema and in the output', async () => {
    const files = {
      ...shopChart(
        { 'templates/service.yaml': ['- port: {{ .Values.port', '- port: {{ int .Values.port'] },
        'charts/shop/',
      ),
      'charts/shop/values.schema.json': JSON.stringify({ properties: { replicas: { type: 'integer' } } }),
    };
    const values = 'values:\n    replicas: ${REPLICAS}\n    port: ${PORT}\n    resources: {limit: {}}';
    expect((await check(release(values), files)).squiggles).toEqual([`${FILE}:9 error unknown-field: limit`]);
  });

  test('must give what the chart asks for, unless it has more values in the cluster', async () => {
    expect((await check(release('values: {}'), needsHost)).status).toBe(1);
    const { status, squiggles } = await check(release('valuesFrom: [{kind: Secret, name: a}]'), needsHost);
    expect([status, squiggles]).toEqual([0, [expect.stringContaining('warning render-failed')]]);
  });

  test("has the values of an overlay's patch checked on top of its own", async () => {
    const patch =
      'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: blue}\nspec:\n  values: {replicas: x}\n';
    expect((await check(release('values: {port: 81}'), { 'eu/patch.yaml': patch })).squiggles).toEqual([
      'eu/patch.yaml:5 error wrong-type: x',
    ]);
  });

  test('of a chart from a repository is left alone', async () => {
    const manifest = release('values: {replicas: x}').replace('GitRepository', 'HelmRepository');
    expect((await check(manifest)).squiggles).toEqual([]);
  });

  test('of a kustomization is built with what the Application adds', async () => {
    const base = { ...BASE, 'base/web.yaml': BASE['base/web.yaml'].replace('image: nginx:1.27', 'tty: true') };
    const patched = (value) =>
      application(
        `kustomize:\n      patches:\n        - target: {kind: Deployment}\n          patch: |-\n            - {op: add, path: /spec/template/spec/containers/0/image, value: ${value}}`,
        'base',
      );
    expect((await check(patched('nginx'), base)).squiggles).toEqual([]);
    expect((await check(patched('7'), base)).squiggles).toEqual([`${FILE}:11 error wrong-type: 7`]);
  });
});
