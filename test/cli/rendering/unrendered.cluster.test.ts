import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { kubernetesPrograms } from '../../../scripts/sandbox/programs';
import { describeWith } from '../../support/cluster';
import { folderWith } from '../../support/command';
import { CHART } from '../../support/renderers';
import { overlay, project, shopChart } from './project';

const SLIP = { 'templates/service.yaml': ['selector:', 'selectr:'] };
const FROM_TEXT = 'templates/service.yaml:8 error unknown-field: selectr';

/** A server on loopback that notes what it is asked for. */
async function listener() {
  const requests = [];
  const server = createServer((request, response) => (requests.push(request.url), response.end('{}')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { requests, url: `http://127.0.0.1:${(server.address() as { port: number }).port}` };
}

describeWith('helm')('what cannot be rendered', () => {
  test('without the programs is said once for each, and the text is still checked', async () => {
    const files = {
      ...shopChart({ ...SLIP, 'values-a.yaml': '' }),
      ...shopChart({}, 'other/'),
      ...overlay('namePrefx: a\ncomponents: [absent]'),
    };
    const bare = project(files, { env: { PATH: folderWith({}) } });
    const { squiggles, unrendered } = await bare.check();
    expect(squiggles).toEqual([
      'prod/kustomization.yaml:2 error unknown-field: namePrefx',
      'prod/kustomization.yaml:3 error render-failed: absent',
      FROM_TEXT,
    ]);
    expect(unrendered).toEqual([
      expect.stringMatching(/^Neither kustomize nor kubectl.*Install/),
      expect.stringMatching(/^helm is not on PATH.*Install/),
    ]);
    const { status, stdout, stderr } = await bare.run('other');
    expect([status, stdout]).toEqual([0, expect.stringContaining('Not everything could be rendered.')]);
    expect(stderr).toContain('Unchecked: helm is not on PATH');
  });

  test('with --no-render is checked as text, as the user asked', async () => {
    const report = await project(shopChart({ ...SLIP, 'values-a.yaml': 'port: x\n' })).check('--no-render');
    expect([report.squiggles, report.unrendered]).toEqual([[FROM_TEXT], [expect.stringContaining('--no-render')]]);
  });

  test('for a missing dependency names the command that fetches it', async () => {
    const { requests, url } = await listener();
    const description = `${CHART}dependencies: [{name: redis, version: 1.0.0, repository: "${url}"}]\n`;
    const { squiggles, unrendered } = await project(
      shopChart({ ...SLIP, 'Chart.yaml': description, 'values-a.yaml': '' }, 'shop/'),
    ).check();
    expect([squiggles, requests]).toEqual([[`shop/${FROM_TEXT}`], []]);
    expect(unrendered).toEqual([expect.stringMatching(/lacks redis.*Run: helm dependency build shop$/)]);
  });

  test.each([
    (url) => ({ properties: { port: { $ref: `${url}/port.json` } } }),
    (url) => ({ $schema: `${url}/dialect.json` }),
    (url) => ({ $id: `${url}/`, properties: { port: { $ref: 'port.json' } } }),
  ])('of a schema is not fetched, and the chart is rendered without it (%#)', async (schemaAt) => {
    const { requests, url } = await listener();
    const files = shopChart({ 'values.schema.json': JSON.stringify(schemaAt(url)), 'values-a.yaml': 'port: x\n' });
    const { squiggles, unrendered } = await project(files).check();
    expect([squiggles, requests]).toEqual([['values-a.yaml:1 error wrong-type: x'], []]);
    expect(unrendered).toEqual([expect.stringContaining('refers to a schema elsewhere')]);
  });

  test.each([
    'components: [URL/repo.git//base]',
    'Bases: [URL/a.yaml]',
    'patches: [{path: URL/a.yaml}]',
    'configMapGenerator: [{name: a, files: [key=URL/a]}]',
    'transformers:\n  - |\n    apiVersion: builtin\n    kind: PatchTransformer\n    metadata: {name: a}\n    path: URL/a.yaml',
    'transformers:\n  - "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: \'URL/a.yaml\'}"',
  ])('of an overlay is not fetched: %j', async (lines) => {
    const { requests, url } = await listener();
    const { status, unrendered } = await project(overlay(lines.replace('URL', url))).check();
    expect([status, requests]).toEqual([0, []]);
    expect(unrendered).toEqual([expect.stringMatching(/remote.*Run: kustomize build prod \| kube-triage check -$/)]);
  });

  test('without a plugin does not run it', async () => {
    const plugin =
      'apiVersion: example.com/v1\nkind: Maker\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: "exec: {path: /usr/bin/touch, args: [ran]}"\n';
    const shop = project(overlay('generators: [maker.yaml]', { 'prod/maker.yaml': plugin }));
    expect(await shop.check()).toMatchObject({
      findings: [],
      unrendered: [expect.stringContaining('it runs a plugin')],
    });
    expect(existsSync(join(shop.cwd, 'prod/ran'))).toBe(false);
    expect(await project(overlay('helmCharts: [{name: a}]')).check()).toMatchObject({
      findings: [],
      unrendered: [expect.stringContaining('--enable-helm')],
    });
  });

  test.each([
    ['values-secret.yaml', 'replicas: ENC[AES256_GCM,data:a]\nsops: {version: 3.9.0}\n', 'is encrypted'],
    ['values-ansible.yaml', 'replicas: {{ count }}\n', 'is itself a template'],
    ['prod-values.yaml', 'replicas: x\n', 'Name it with -f'],
  ])('with %s is said, and is no finding', async (name, text, words) => {
    expect(await project(shopChart({ [name]: text })).check()).toMatchObject({
      findings: [],
      unrendered: [expect.stringContaining(words)],
    });
  });
});

describeWith('cluster')('without kustomize', () => {
  test('kubectl builds the overlay', async () => {
    const PATH = folderWith({});
    symlinkSync((await kubernetesPrograms()).kubectl, join(PATH, 'kubectl'));
    const check = async (lines) => (await project(overlay(lines), { env: { PATH } }).check()).squiggles;
    expect(await check('namespace: A_')).toEqual(['prod/kustomization.yaml:2 error invalid-value: A_']);
    expect(await check('replicas: [{name: wbe, count: 1}]')).toEqual([
      'prod/kustomization.yaml:2 error render-failed: wbe',
    ]);
  });
});
