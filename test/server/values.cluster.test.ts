import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { waitFor } from '../../scripts/sandbox/processes';
import { Lines } from '../../src/yaml/text';
import { describeWith } from '../support/cluster';
import { application, DEFAULTS, helmRelease, SHOP, startOn, TEMPLATE } from './charts';

const [PROD, DEPLOYMENT] = ['shop/values-prod.yaml', 'shop/templates/deployment.yaml'];

const CACHE = {
  'shop/charts/cache/Chart.yaml': 'apiVersion: v2\nname: cache\nversion: 1.0.0\n',
  'shop/charts/cache/values.yaml': 'global:\n  zone: a\n# Where it listens.\nport: 6379\nexposure: ClusterIP\n',
  'shop/charts/cache/templates/service.yaml': `apiVersion: v1
kind: Service
metadata:
  name: cache-{{ .Values.global.zone }}
spec:
  type: {{ .Values.exposure }}
  ports:
    - port: {{ int .Values.port }}
`,
};

/** Asks again while the list is incomplete, as an editor does. */
async function complete(server, path: string, screen: string) {
  const position = await server.type(path, screen);
  return waitFor('a complete list', async () => {
    const answer = await server.request('completion', path, { position });
    return !answer.isIncomplete && answer;
  });
}

const labels = async (server, path, screen) => (await complete(server, path, screen)).map(({ label }) => label);
const hover = async (server, path, screen) =>
  (await server.ask('hover', path, screen))?.contents.value.replaceAll('\\', '');

describeWith('helm')('completion and hover in values', () => {
  test.each([{ hasRenderers: false }, { trusted: false }])('come from the chart alone with %o', async (options) => {
    const schema = {
      properties: { logLevel: { $ref: '#/$defs/level' } },
      $defs: { level: { description: 'How much is logged.', enum: ['debug', 'info'] } },
    };
    const server = await startOn({ ...SHOP, ...CACHE, 'shop/values.schema.json': JSON.stringify(schema) }, options);
    const top = await complete(server, PROD, 'image: {}\n▮');
    expect(top.map(({ label }) => label)).toEqual(
      'replicaCount nameOverride hardening resources tolerated extraEnv database cache global logLevel'.split(' '),
    );
    expect(top[0]).toMatchObject({ detail: 'integer, default 1', documentation: 'How many pods serve the shop.' });
    expect(await labels(server, PROD, 'cache:\n  po▮')).toEqual(['global', 'port', 'exposure']);
    expect(await labels(server, PROD, 'logLevel: ▮')).toEqual(['debug', 'info']);
    expect(await hover(server, PROD, 'cache:\n  po▮rt: 1\n')).toMatch(/port: integer[^]*listens[^]*Default: 6379/);
    expect(await hover(server, PROD, 'log▮Level: info\n')).toMatch(/How much is logged[^]*debug, info/);

    const shown = [
      await complete(server, PROD, 'database:\n  ▮'),
      await hover(server, PROD, 'database:\n  pa▮ssword: x'),
    ];
    expect(JSON.stringify(shown)).toMatch(/default \[masked\][^]*Default: \[masked\]/);
    expect(JSON.stringify(shown)).not.toContain('hunter2');
    expect(server.runs()).toEqual([]);
  });

  test("offer the fields of Kubernetes where a value lands, whatever the value's name", async () => {
    const server = await startOn({ ...SHOP, ...CACHE });
    const offered = (screen) => labels(server, PROD, screen);
    expect(await offered('resources:\n  ▮')).toEqual(expect.arrayContaining(['limits', 'requests']));
    expect(await offered('hardening:\n  container:\n    run▮')).toContain('runAsNonRoot');
    expect(await offered('hardening:\n  container:\n    capabilities:\n      ▮')).toEqual(['add', 'drop']);
    expect(await offered('tolerated:\n  - key: a\n    ▮')).toEqual([
      'effect',
      'operator',
      'tolerationSeconds',
      'value',
    ]);
    expect(await offered('tolerated:\n  - key: a\n  - effect: ▮')).toContain('NoSchedule');
    expect(await offered('extraEnv:\n  - name: A\n    valueFrom:\n      ▮')).toContain('secretKeyRef');
    expect((await complete(server, PROD, 'extraEnv:\n  ▮'))[0].textEdit.newText).toBe('- name: ');
    expect((await offered('image:\n  pull: ▮')).sort()).toEqual(['Always', 'IfNotPresent', 'Never']);
    expect(await offered('cache:\n  exposure: ▮')).toContain('LoadBalancer');
    expect(await offered('image:\n  tag: ▮')).toEqual([]);
    await expect
      .poll(() => hover(server, PROD, 'cache:\n  po▮rt: 1\n'), { timeout: 25_000 })
      .toMatch(/listens[^]*Sets spec\.ports\[\]\.port of the Service/);
  });

  test("work in a chart's and a subchart's own defaults, and in a file that an Application names", async () => {
    const app = application('      valueFiles: [../envs/prod.yaml]\n');
    const server = await startOn({ ...SHOP, ...CACHE, 'envs/prod.yaml': '', 'app.yaml': app });
    const inDefaults = DEFAULTS.replace('resources: {}', 'resources:\n  lim▮');
    expect(await labels(server, 'shop/values.yaml', inDefaults)).toEqual(['claims', 'limits', 'requests']);
    await server.type('shop/values.yaml', DEFAULTS);
    const inSubchart = CACHE['shop/charts/cache/values.yaml'].replace('ClusterIP', '▮');
    expect(await labels(server, 'shop/charts/cache/values.yaml', inSubchart)).toContain('NodePort');
    expect(await labels(server, 'envs/prod.yaml', '▮')).toContain('replicaCount');
  });

  test('work in inline values, while the rest of the manifest stays a manifest', async () => {
    const server = await startOn({ ...SHOP, 'release.yaml': helmRelease('    replicaCount: 2\n') });
    expect(await labels(server, 'release.yaml', helmRelease('    ima▮\n    replicaCount: 2\n'))).toContain('image');
    expect(await labels(server, 'release.yaml', helmRelease('    resources:\n      ▮'))).toContain('limits');
    const onKind = helmRelease('    replicaCount: 2\n').replace('chart: ./shop', 'chart: ./shop\n      ▮');
    expect(await labels(server, 'release.yaml', onKind)).not.toContain('image');
    const patch = helmRelease('    image:\n      ▮').replace(/ {2}chart:[^]*all }\n/, '');
    expect(await labels(server, 'prod/patch.yaml', patch)).toEqual(['tag', 'pull']);

    const inBlock = application('      values: |\n        image:\n          t▮\n');
    expect((await complete(server, 'app.yaml', inBlock))[0].textEdit).toEqual({
      newText: 'tag: ',
      range: { start: { line: 10, character: 10 }, end: { line: 10, character: 11 } },
    });
    expect(await hover(server, 'app.yaml', application('      values: |\n        rep▮licaCount: 2\n'))).toMatch(
      /many pods/,
    );
  });

  test('do not wait for a slow helm, ask it once, and ask again when a template changes', async () => {
    const server = await startOn({ ...SHOP, 'shop/values.yaml': DEFAULTS.replace('es: {}', 'es: { limits: {} }') });
    writeFileSync(server.hold, '');
    expect(await server.ask('completion', PROD, 'resources:\n  ▮')).toMatchObject({
      isIncomplete: true,
      items: [{ label: 'limits' }],
    });
    rmSync(server.hold);
    expect(await labels(server, PROD, 'resources:\n  ▮')).toContain('requests');
    writeFileSync(server.hold, '');
    expect(await server.ask('completion', PROD, 'resources:\n  claims:\n    - ▮')).toMatchObject([
      { label: 'name' },
      {},
    ]);
    rmSync(server.hold);
    await server.type(DEPLOYMENT, TEMPLATE.replace('          resources:', '          lifecycle:'));
    expect(await labels(server, PROD, 'resources:\n  ▮')).toContain('preStop');
  });
});

describeWith('helm')('go to definition', () => {
  const files = { ...SHOP, ...CACHE, 'release.yaml': helmRelease('    replicaCount: 5\n') };

  /** Each place as `file:line text`, in a workspace where nothing may be run. */
  async function definitions(path: string, screen: string) {
    const server = await startOn(files, { trusted: false });
    return (await server.ask('definition', path, screen)).map(({ uri, range }) => {
      const text = readFileSync(fileURLToPath(uri), 'utf8');
      const { start, end } = new Lines(text).spanOf(range);
      return `${relative(server.root, fileURLToPath(uri))}:${range.start.line + 1} ${text.slice(start, end)}`;
    });
  }

  test.each([
    ['rep▮licaCount: 2', [`${DEPLOYMENT}:6 .Values.replicaCount`]],
    ['im▮age:\n  tag: a', [`${DEPLOYMENT}:19 .Values.image.tag`, `${DEPLOYMENT}:20 .Values.image.pull`]],
    ['resources:\n  limits:\n    c▮pu: 1', [`${DEPLOYMENT}:26 .Values.resources`]],
    ['name▮Override: a', ['shop/templates/_helpers.tpl:2 .Values.nameOverride']],
    ['cache:\n  po▮rt: 1', ['shop/charts/cache/templates/service.yaml:8 .Values.port']],
    ['global:\n  zo▮ne: b', ['shop/charts/cache/templates/service.yaml:4 .Values.global.zone']],
    ['unr▮ead: 1', []],
  ])('leads from %j to the templates', async (screen, places) => {
    expect(await definitions(PROD, screen)).toEqual(places);
  });

  test.each([
    [
      DEPLOYMENT,
      '.Values.replica▮Count',
      ['shop/values.yaml:2 replicaCount', `${PROD}:1 replicaCount`, 'release.yaml:11 replicaCount'],
    ],
    [DEPLOYMENT, '.Values.image.t▮ag', ['shop/values.yaml:5 tag']],
    [DEPLOYMENT, '$.Values.ima▮ge.tag', ['shop/values.yaml:4 image']],
    [DEPLOYMENT, '.Values.image.dig▮est', ['shop/values.yaml:4 image']],
    [DEPLOYMENT, '.Values.uns▮et', []],
    ['shop/templates/_helpers.tpl', '.Val▮ues.nameOverride', ['shop/values.yaml:3 nameOverride']],
    ['shop/charts/cache/templates/service.yaml', '.Values.p▮ort', ['shop/charts/cache/values.yaml:4 port']],
  ])('leads from %s, at %s, to the values', async (path, read, places) => {
    expect(await definitions(path, `a: {{ ${read} }}\n`)).toEqual(places);
  });
});
