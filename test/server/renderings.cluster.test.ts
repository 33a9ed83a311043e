import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyTextEdits } from '../../src/yaml/text';
import { describeWith } from '../support/cluster';
import { application, helmRelease, OVERLAY, PATCH, SHOP, startOn, TEMPLATE } from './charts';

const [PROD, DEPLOYMENT] = ['shop/values-prod.yaml', 'shop/templates/deployment.yaml'];
const NUMBER_AS_ENV = 'extraEnv:\n  - name: WORKERS\n    value: 8\n';
const eventually = (read) => expect.poll(read, { timeout: 25_000 });

function isRunning(pid: string) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

describeWith('helm')('diagnostics from unsaved buffers', () => {
  test('a values file gets the verdict on its own line, with a link to the template', async () => {
    const server = await startOn(SHOP);
    await server.type(PROD, 'replicaCount: 2\n');
    await server.type(PROD, 'replicaCount: 2\nimage:\n  pull: Sometimes\n');
    const [{ range, relatedInformation }] = await server.codes(PROD, 'invalid-value');
    expect(range.start).toEqual({ line: 2, character: 8 });
    expect(relatedInformation[0].location).toMatchObject({ uri: server.uriOf(DEPLOYMENT) });
    await server.type(PROD, 'replicaCount: 2\nimage:\n  pull: Always\n');
    await server.codes(PROD);
  });

  test('an edit to a template brings a finding to a closed values file, and takes it away', async () => {
    const server = await startOn({ ...SHOP, [PROD]: 'image:\n  tag: Two Words\n' });
    const asLabel = TEMPLATE.replace('spec:\n', '  labels:\n    tag: {{ .Values.image.tag }}\nspec:\n');
    await server.type(DEPLOYMENT, TEMPLATE.replace('{{ .Values.image.tag }}', '{{ nospace .Values.image.tag }}'));
    await server.codes(DEPLOYMENT);
    await server.type(DEPLOYMENT, asLabel);
    expect(await server.codes(PROD, 'invalid-value')).toMatchObject([{ range: { start: { line: 1 } } }]);
    await server.type(DEPLOYMENT, TEMPLATE);
    await server.codes(PROD);
    await server.type(DEPLOYMENT, TEMPLATE.replace('toYaml .Values.resources', 'toYml .Values.resources'));
    await server.codes(DEPLOYMENT, 'render-failed');
  });

  test("a closed file's finding goes when the edit that caused it is thrown away", async () => {
    const server = await startOn(SHOP);
    await server.type(DEPLOYMENT, TEMPLATE.replace('{{ .Values.replicaCount }}', '1'));
    await server.codes(PROD, 'value-unused');
    const textDocument = { uri: server.uriOf(DEPLOYMENT) };
    await server.client.connection.sendNotification('textDocument/didClose', { textDocument });
    await server.codes(PROD);
  });

  test('a change on disk reaches the open file', async () => {
    const server = await startOn(SHOP);
    await server.type(PROD, 'replicas: 2\n');
    await server.codes(PROD, 'value-unused');
    writeFileSync(join(server.root, DEPLOYMENT), TEMPLATE.replace('replicaCount', 'replicas'));
    const changes = [{ uri: server.uriOf(DEPLOYMENT), type: 2 }];
    await server.client.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
    await server.codes(PROD);
  });

  test('a kustomize patch is judged as it is built', async () => {
    const server = await startOn(OVERLAY);
    // Only with the base's port is this wrong.
    await server.type('prod/patch.yaml', `${PATCH}  ports:\n    - port: 81\n      name: second\n`);
    await server.codes('base/service.yaml', 'missing-field');
    await server.type('prod/patch.yaml', PATCH.replace('name: web', 'name: wbe'));
    await server.codes('base/service.yaml');
    await eventually(() => [...server.client.diagnostics.values()].flatMap((one) => one.diagnostics)).toMatchObject([
      { code: 'render-failed', severity: 1 },
    ]);
    await server.type('prod/patch.yaml', PATCH.replace('NodePort', 'Nodeport'));
    await server.codes('prod/patch.yaml', 'invalid-value');
  });

  test("a HelmRelease's inline values are rendered", async () => {
    const server = await startOn({ ...SHOP, 'release.yaml': helmRelease('    replicaCount: 2\n') });
    await server.type('release.yaml', helmRelease('    replicaCount: many\n'));
    await eventually(() => server.diagnostics('release.yaml')).toContainEqual(
      expect.objectContaining({ code: 'wrong-type' }),
    );
  });

  test('a run that an edit overtakes is ended, and its verdict never shows', async () => {
    const server = await startOn(SHOP);
    await server.type(PROD, 'replicaCont: 2\n');
    await server.codes(PROD, 'value-unused');
    const shown = [];
    const done = server.client.nextDiagnostics(server.uriOf(PROD), (diagnostics) => {
      shown.push(...diagnostics.map(({ code }) => code));
      return shown.includes('invalid-value');
    });

    writeFileSync(server.hold, '');
    const before = server.runs().length;
    await server.type(PROD, NUMBER_AS_ENV);
    await eventually(() => server.runs().length).toBe(before + 1);
    const stale = server.runs().at(-1);
    await server.type(PROD, 'image:\n  pull: Sometimes\n');
    await eventually(() => isRunning(stale)).toBe(false);
    rmSync(server.hold);
    await done;
    expect(shown).toEqual(['invalid-value']);
  });

  test('a quick fix and fix-all edit the values file', async () => {
    const server = await startOn(SHOP);
    const text = `replicaCont: 2\n${NUMBER_AS_ENV}`;
    const applied = ([{ edit }]) => applyTextEdits(text, edit.changes[server.uriOf(PROD)]);
    await server.type(PROD, text);
    await server.codes(PROD, 'value-unused', 'wrong-type');
    expect(applied(await server.actions(PROD, 0))).toBe(text.replace('Cont', 'Count'));
    expect(applied(await server.actions(PROD, 3))).toMatch(/value: ["']8["']\n$/);
    expect(applied(await server.actions(PROD, 0, ['source.fixAll']))).toMatch(/^replicaCont[^]*value: ["']8["']\n$/);
  });
});

describeWith('helm')('where nothing may be rendered', () => {
  const files = {
    ...SHOP,
    ...OVERLAY,
    'envs/prod.yaml': 'replicaCount: 2\n',
    'app.yaml': application('      valueFiles: [../envs/prod.yaml]\n'),
  };

  async function expectNothingRuns(server, reason: RegExp) {
    for (const path of [PROD, 'envs/prod.yaml', 'prod/kustomization.yaml']) {
      await server.type(path, path === PROD ? NUMBER_AS_ENV : files[path]);
      expect(await server.codes(path, 'render-failed')).toMatchObject([
        { severity: 3, message: expect.stringMatching(reason) },
      ]);
    }
    expect(await server.ask('completion', 'envs/prod.yaml', 'resources:\n  ▮')).toEqual([]);
    await server.actions(PROD, 0, ['source.fixAll']);
    expect(await server.execute('kubeTriage.server.checkWorkspace')).toMatch(reason);
    await server.show({ outputs: [outputOf(server, PROD)] });
    await server.latest('outputChanged', ({ text }) => reason.test(text));
    expect(server.runs()).toEqual([]);
  }

  test('an untrusted workspace runs nothing and says so, until it is trusted', async () => {
    const server = await startOn(files, { trusted: false });
    await expectNothingRuns(server, /until you trust this workspace/);
    await server.client.connection.sendNotification('kubeTriage/trustGranted', {});
    await server.codes(PROD, 'wrong-type');
    await server.codes('prod/kustomization.yaml');
    await server.latest('outputChanged', ({ text }) => text.includes('name: WORKERS'));
  });

  test('so does kubeTriage.render: false, and turning it off takes the verdicts back', async () => {
    const server = await startOn(files, { settings: { render: false } });
    await expectNothingRuns(server, /kubeTriage\.render is off/);
    await server.client.configure({ kubeTriage: {} });
    await server.type(DEPLOYMENT, TEMPLATE.replace('{{ .Values.replicaCount }}', '{{ .Values.image.tag }}'));
    await server.codes(PROD, 'wrong-type');
    await server.codes('shop/values.yaml', 'wrong-type');
    await server.client.configure({ kubeTriage: { render: false } });
    await server.codes(PROD, 'render-failed');
    await server.codes('shop/values.yaml');
  });

  test('without helm, a values file says how to get it', async () => {
    const server = await startOn(files, { hasRenderers: false });
    for (const path of [PROD, 'envs/prod.yaml']) {
      await server.open(path);
      expect((await server.codes(path, 'render-failed'))[0].message).toMatch(/helm is not on PATH/);
    }
    await server.show({ outputs: [outputOf(server, PROD)] });
    await server.latest('outputChanged', ({ text }) => /^# Not rendered.*\n# helm is not on PATH/.test(text));
  });
});

function outputOf(server, path: string, rendering = '') {
  const query = new URLSearchParams({ source: server.uriOf(path), rendering }).toString();
  return `kube-triage-rendered:/output.yaml?${encodeURIComponent(query)}`;
}

describeWith('helm')('the rendered output', () => {
  const list = (server, path): Promise<{ id: string; label: string; description: string }[]> =>
    server.client.connection.sendRequest('kubeTriage/listRenderings', { uri: server.uriOf(path) });
  const shows = async (server, pattern: RegExp) =>
    (await server.latest('outputChanged', ({ text }) => pattern.test(text))).text;

  test('a template has one for each way in which its chart is deployed, and follows any of its files', async () => {
    const server = await startOn({ ...SHOP, 'release.yaml': helmRelease('    replicaCount: 5\n') });
    const renderings = await list(server, DEPLOYMENT);
    expect(renderings.map(({ label, description }) => `${label} ${description}`)).toEqual([
      'shop with its defaults',
      'shop with shop/values-prod.yaml',
      'shop as release.yaml deploys it',
    ]);
    await server.show({ outputs: [outputOf(server, DEPLOYMENT, renderings[1].id)] });
    await shows(server, /^# Rendered by helm: shop, with shop\/values-prod\.yaml\.\n[^]*replicas: 2/);
    await server.type(PROD, 'replicaCount: 7\n');
    await shows(server, /replicas: 7/);
    await server.type('shop/templates/_helpers.tpl', '{{- define "shop.name" }}store{{ end }}\n');
    await shows(server, /name: store/);
  });

  test('a failure stands above the last output, and goes when it is mended', async () => {
    const server = await startOn(SHOP);
    await server.show({ outputs: [outputOf(server, PROD)] });
    await shows(server, /replicas: 2/);
    await server.type(PROD, 'replicaCount: [\n');
    expect(await shows(server, /^# helm failed/)).toMatch(
      /\n# shop\/values-prod\.yaml:\d: \w[^]*last output[^]*replicas: 2/,
    );
    await server.type(PROD, 'replicaCount: 3\n');
    await shows(server, /^# Rendered[^]*replicas: 3/);
  });

  test('follows a patch, until its tab is closed', async () => {
    const server = await startOn(OVERLAY);
    await server.show({ outputs: [outputOf(server, 'base/service.yaml')] });
    await shows(server, /^# Rendered by kustomize: prod\.\n[^]*type: NodePort/);
    await server.type('prod/patch.yaml', PATCH.replace('NodePort', 'LoadBalancer'));
    await shows(server, /type: LoadBalancer/);
    await server.show({ outputs: [] });
    await server.type('prod/patch.yaml', PATCH.replace('NodePort', 'Nodeport'));
    await server.codes('prod/patch.yaml', 'invalid-value');
    expect(server.all('outputChanged').at(-1).text).toContain('LoadBalancer');
  });

  test('follows a HelmRelease through a syntax error and a new name', async () => {
    const text = helmRelease('    replicaCount: 5\n');
    const server = await startOn({ ...SHOP, 'release.yaml': text });
    const [{ id }] = await list(server, 'release.yaml');
    await server.show({ outputs: [outputOf(server, 'release.yaml', id)] });
    await shows(server, /replicas: 5/);
    await server.type('release.yaml', `${text}    ima\n    resources: {}\n`);
    await shows(server, /^# release\.yaml has a syntax error[^]*replicas: 5/);
    await server.type('release.yaml', text.replace('name: shop', 'name: store').replace(': 5', ': 6'));
    await shows(server, /^# Rendered[^]*replicas: 6/);
  });

  test('says so of a file that nothing renders', async () => {
    const server = await startOn({ 'service.yaml': PATCH });
    expect(await list(server, 'service.yaml')).toEqual([]);
    await server.show({ outputs: [outputOf(server, 'service.yaml')] });
    expect(await shows(server, /./)).toMatch(/^# Nothing renders service\.yaml/);
  });
});
