import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { CHART } from '../../support/renderers';
import { FLOW_SCHEMA } from '../check/manifests';
import { project, shopChart } from './project';

const SETTINGS = '.kube-triage.yaml';

describeWith('helm')('the settings file, with the real renderers', () => {
  const charts = (set = '{}') =>
    `charts:\n  - path: charts/shop\n    values: [envs/common.yaml, envs/prod.yaml]\n    release: shop\n    set: ${set}\n`;
  const files = {
    ...shopChart({}, 'charts/shop/'),
    'envs/common.yaml': 'ingress: {enabled: true, host: shop.example.com}\nreplicas: many\n',
    'envs/prod.yaml': 'replicas: 3\nresources: {limits: {memory: 1GB}}\n',
  };

  test('renders a chart as it says, whichever of its files is named, and counts what is printed', async () => {
    const shop = project({ ...files, [SETTINGS]: charts() });
    for (const path of ['.', 'charts/shop', 'envs/common.yaml']) {
      expect(await shop.check(path), path).toMatchObject({
        squiggles: ['envs/prod.yaml:2 error invalid-value: 1GB'],
        findings: [{ object: { name: 'shop-shop' } }],
        summary: { objects: 3, unchecked: 0 },
      });
    }
  });

  test('a value under set has its finding there, and one in quotes stays a string', async () => {
    const set = '{resources.limits.memory: 1Gi, podLabels.a: "1", podLabels.b: 2, ingress.annotations.c: "a,b"}';
    const { squiggles } = await project({ ...files, [SETTINGS]: charts(set) }).check(SETTINGS);
    expect(squiggles).toEqual([`${SETTINGS}:5 error wrong-type: 2`]);
  });

  test('--strict fails on a chart that does not render, though no error says so', async () => {
    const shop = project({ 'Chart.yaml': CHART, 'templates/a.yaml': '{{ fail "Set a value." }}' });
    for (const flags of [[], ['--no-render']]) {
      expect(await shop.run('Chart.yaml', '--strict', ...flags)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('went unchecked'),
      });
    }
  });

  test("a baseline's entry is stale only if its rendering was tried, wherever it stands", async () => {
    const shop = project(shopChart({ 'templates/_helpers.tpl': ['imagePullPolicy:', 'imagePullPolcy:'] }));
    await shop.run('--write-baseline', 'old.json');
    await shop.run('--write-baseline', 'old.json', '--no-render');
    expect((await shop.check('--baseline', 'old.json')).baseline).toEqual({ accepted: 1, stale: 0 });
    writeFileSync(join(shop.cwd, 'templates/_helpers.tpl'), shopChart()['templates/_helpers.tpl']);
    expect((await shop.check('--baseline', 'old.json')).baseline).toEqual({ accepted: 0, stale: 1 });
  });

  test('a chart sees the release as its capabilities', async () => {
    const shop = project({
      'Chart.yaml': `${CHART}kubeVersion: ">=1.29.0"\n`,
      'templates/a.yaml': `{{ if .Capabilities.APIVersions.Has "flowcontrol.apiserver.k8s.io/v1beta3/FlowSchema" }}\n${FLOW_SCHEMA}{{ end }}`,
    });
    const on = async (version) => {
      const { findings, summary } = await shop.check('--kubernetes-version', version);
      return [summary.objects, ...findings.map(({ severity, code }) => `${severity} ${code}`)];
    };
    expect(await on('1.31')).toEqual([1, 'warning api-deprecated']);
    expect((await on('1.25')).slice(1)).toContain('error render-failed');
    expect((await on('1.32'))[0]).toBe(0);
  });

  test('a base is judged against the target of each overlay that uses it', async () => {
    const withProd = (version) =>
      project({
        [SETTINGS]: `kubernetesVersion: "1.34"\noverrides:\n  - {files: [prod], kubernetesVersion: "${version}"}\n`,
        'base/kustomization.yaml': 'resources: [flow.yaml]\n',
        'base/flow.yaml': FLOW_SCHEMA,
        'prod/kustomization.yaml': 'resources: [../base]\n',
      });
    const codesOf = async (version) =>
      (await withProd(version).check()).findings.map(({ file, code }) => `${file} ${code}`);
    expect(await codesOf('1.31')).toEqual(['base/flow.yaml api-deprecated']);
    expect(await codesOf('1.32')).toEqual(['base/flow.yaml kind-not-served']);
  });
});
