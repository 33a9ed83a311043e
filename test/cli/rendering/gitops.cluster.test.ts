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

  test('may switch on what needs a value that the cluster holds', async () => {
    const values = 'values: {ingress: {enabled: true}}';
    expect((await check(release(values))).status).toBe(1);
    expect((await check(release(`${values}\n  valuesFrom: [{kind: Secret, name: a}]`))).status).toBe(0);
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

const patchOf = (spec) =>
  `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: blue, namespace: shop}, spec: ${spec}}`;
const inline = (patch, target = '{kind: HelmRelease}') => `\n  - target: ${target}\n    patch: |\n      ${patch}`;
const flux = (spec, path = './prod') => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: ${path}
  sourceRef: {kind: GitRepository, name: repo}
  ${spec}
`;
const GIT = { '.git/config': '[remote "origin"]\n\turl = git@example.com:me/mine.git\n' };

describeWith('helm')('a HelmRelease that an overlay patches', () => {
  const patched = (patches, files = {}) =>
    project({
      ...shopChart({}, 'charts/shop/'),
      'base/kustomization.yaml': 'resources: [release.yaml]\n',
      'base/release.yaml': release('values: {replicas: CHANGE, ingress: {enabled: true}}'),
      'prod/kustomization.yaml': `resources: [../base]\npatches: ${patches}\n`,
      ...files,
    }).check();
  const replicas = inline('- {op: replace, path: /spec/values/replicas, value: 2}');
  const host = inline('- {op: add, path: /spec/values/ingress/host, value: a}');

  test.each([
    ['JSON 6902 patches', replicas + host, {}],
    ['an inline merge', inline(patchOf('{values: {replicas: 2, ingress: {host: a}}}')), {}],
    ['a replacement of all values', inline('- {op: replace, path: /spec/values, value: {port: 81}}'), {}],
    [
      'two files',
      '[{path: a.yaml}, {path: b.yaml}]',
      { 'prod/a.yaml': patchOf('{values: {replicas: 2}}'), 'prod/b.yaml': patchOf('{values: {ingress: {host: a}}}') },
    ],
    [
      'other values files',
      replicas + inline(patchOf('{chart: {spec: {valuesFiles: [envs/prod.yaml]}}}')),
      { 'envs/prod.yaml': 'ingress: {host: a}\n' },
    ],
    ['a Flux Kustomization', replicas, { [FILE]: flux(`patches:${host}`) }],
  ])('is completed by %s', async (_, patches, files) => {
    expect((await patched(patches, files)).squiggles).toEqual([]);
  });

  test('has the faults of its inline patches found', async () => {
    expect((await patched(host + inline(patchOf('{values: {replicas: two}}')))).squiggles).toEqual([
      'prod/kustomization.yaml:8 error wrong-type: two',
    ]);
    expect((await patched(host + replicas.replace('2', 'two'))).squiggles).toEqual([
      expect.stringMatching(/^prod\/kustomization.yaml:\d error wrong-type/),
    ]);
  });

  test('has an error if the patch is for another release, and a warning if it may be', async () => {
    const aimedAt = (target) => patched(replicas + host.replace('{kind: HelmRelease}', target));
    expect((await aimedAt('{name: green}')).status).toBe(1);
    const { status, squiggles } = await aimedAt('{name: "bl.*"}');
    expect([status, squiggles]).toEqual([0, [expect.stringContaining('warning render-failed')]]);
  });

  test.each([
    patchOf('{chartRef: {kind: OCIRepository, name: other}, values: {replicas: x}}'),
    patchOf('{values: {replicas: x}}').replace('shop', 'other'),
  ])('is not patched by its namesake %s', async (other) => {
    expect((await check(release('values: {port: 81}'), { 'b/release.yaml': other })).squiggles).toEqual([]);
  });
});

describeWith('helm')('what an Application or a Flux object names', () => {
  test.each([
    ['https://example.com/Me/mine/', 1],
    ['https://example.com/other/mine.git', 0],
  ])('is rendered only if %s is this repository', async (url, status) => {
    const source = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: repo}
spec: {url: "${url}"}`;
    expect((await check(application(`repoURL: ${url}\n    helm: {values: "replicas: x"}`), GIT)).status).toBe(status);
    expect((await check(release('values: {replicas: x}'), { ...GIT, 'repo.yaml': source })).status).toBe(status);
  });

  test('is said to be unchecked if a values file is missing that may not be', async () => {
    const said = async (more) => JSON.stringify(await check(application(`helm: {valueFiles: [prdo.yaml]${more}}`)));
    expect(await said('')).toContain('charts/shop/prdo.yaml cannot be read');
    expect(await said(', ignoreMissingValueFiles: true')).not.toContain('prdo.yaml');
  });

  test.each([
    application('kustomize: {replicas: [{name: web, count: "2"}]}', 'base'),
    flux('components: [../missing]\n  ignoreMissingComponents: true', 'base'),
  ])('is built with %j', async (manifest) => {
    expect((await check(manifest, BASE)).squiggles).toEqual([]);
  });

  test('has a missing component marked', async () => {
    expect((await check(flux('components: [../missing]', 'base'), BASE)).squiggles).toEqual([
      `${FILE}:7 error render-failed: ../missing`,
    ]);
  });

  test('is said to be unchecked if Flux patches a folder without a kustomization', async () => {
    const report = await check(flux(`patches:${inline('[]')}`), { ...GIT, 'prod/web.yaml': BASE['base/web.yaml'] });
    expect(JSON.stringify(report)).toContain('prod has no kustomization.yaml');
  });

  test.each([
    ['.env.*', 'warning'],
    ['other', 'error'],
  ])("has a generator's missing file weighed by a .gitignore of %s", async (ignored, severity) => {
    const kustomization = 'resources: [web.yaml]\nsecretGenerator: [{name: a, envs: [.env.secret]}]\n';
    const files = { ...GIT, ...BASE, '.gitignore': ignored, 'base/kustomization.yaml': kustomization };
    expect((await project(files).check()).squiggles).toEqual([
      `base/kustomization.yaml:2 ${severity} render-failed: .env.secret`,
    ]);
  });
});
