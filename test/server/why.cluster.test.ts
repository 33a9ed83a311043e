import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stageWorkload } from '../../scripts/sandbox/demo';
import { Kubelet } from '../../scripts/sandbox/kubelet';
import { waitFor } from '../../scripts/sandbox/processes';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { namespaceUser } from '../../scripts/sandbox/users';
import { applyTextEdits } from '../../src/yaml/text';
import { describeWith, useControlPlane } from '../support/cluster';
import { folderWith } from '../support/command';
import { startServer } from '../support/editor-client';
import { useFaultProxy } from '../support/servers/fault-proxy';
import { CHART, withRenderers } from '../support/renderers';

const ORDERS = readFileSync(join(EXAMPLES, 'workloads/orders.yaml'), 'utf8');
const TOP = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
const MARKUP = '[run](command:evil) <img src=x> $(bug)';

const object = (kind, name, namespace = 'orders') =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${namespace && `  namespace: ${namespace}\n`}`;
const settings = (name, namespace?) => object('ConfigMap', name, namespace);

describeWith('cluster', 'helm')('why, over LSP', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  let kubelet: Kubelet;
  beforeAll(async () => {
    kubelet = await Kubelet.start(plane());
    await stageWorkload(plane());
    const held = ['web', 'prod-web', 'shop-web', 'release-name-web'].map((name) => settings(name));
    await plane().apply(
      ...held,
      settings('web', 'default'),
      object('Secret', 'login'),
      object('Service', 'db') + 'spec: {ports: [{port: 80}]}',
    );
  });
  afterAll(() => kubelet?.stop());

  async function start(files, { kubeconfig = proxy().kubeconfig, settings = {} } = {}) {
    const env = { ...(await withRenderers()), KUBECONFIG: kubeconfig, XDG_CACHE_HOME: folderWith({}) };
    const server = await startServer(folderWith(files), { env, settings });
    const lenses = (path) => server.request('codeLens', path, {}) as Promise<{ range; command }[]>;
    const titles = async (path) =>
      (await lenses(path)).map(
        ({ range, command }) => `${range.start.line} ${command.title.replace(/, \d\d:\d\d/, '')}`,
      );
    const ask = (method, params) => server.client.connection.sendRequest<never>(`kubeTriage/${method}`, params);
    return {
      ...{ ...server, lenses, titles, ask },
      shows: (path, wanted) => expect.poll(() => titles(path), { timeout: 25_000 }).toEqual(wanted),
      async subjectAt(path, line = 0) {
        await server.open(path);
        const question: { subject } | null = await ask('questionAt', { uri: server.uriOf(path), line });
        return question && `${question.subject.namespace}/${question.subject.name}`;
      },
    };
  }
  const requestsFor = (pattern: RegExp) => proxy().requests.filter(({ url }) => pattern.test(url)).length;

  test('a lens leads to the root cause, its line and its fix', async () => {
    const server = await start({ 'orders.yaml': ORDERS });
    await server.open('orders.yaml');
    await server.shows('orders.yaml', [
      expect.stringMatching(/^0 [!✗] .*Pending · sandbox · Why\?$/),
      expect.stringMatching(/^12 [!✗] 0\/1 ready · sandbox · Why\?$/),
    ]);
    const [, { command }] = await server.lenses('orders.yaml');
    expect(await server.ask('questionAt', { uri: server.uriOf('orders.yaml'), line: 20 })).toEqual(
      command.arguments[0],
    );
    expect(await server.subjectAt('orders.yaml', 9)).toBe('orders/orders-data');

    const { markdown, links } = await server.ask('explain', command.arguments[0]);
    expect(markdown).toMatch(
      /^# StatefulSet orders is not working[^]*\n {2}- .*Pod orders-0[^]*## Root cause[^]*fast-sdd/,
    );
    const { finding, fixId } = (links as { finding; fixId }[]).find((link) => link.fixId);
    expect(links).toContainEqual({ place: { uri: server.uriOf('orders.yaml'), range: expect.anything() } });
    // The fix is worked out again, for the lines as they are now.
    await server.client.change(server.uriOf('orders.yaml'), '# moved\n', TOP);
    await server.execute('kubeTriage.server.applyFix', finding, fixId);
    const edits = server.all('applyEdit')[0].edit.changes[server.uriOf('orders.yaml')];
    expect(applyTextEdits(`# moved\n${ORDERS}`, edits)).toBe(`# moved\n${ORDERS.replace('fast-sdd', 'fast-ssd')}`);
    // A claim's class is immutable, so kubectl apply would be refused.
    expect(server.all('showMessage').at(-1).message).toMatch(
      /Save orders\.yaml, then see the immutable-field error on PersistentVolumeClaim orders-data,/,
    );

    await server.execute(command.command, ...command.arguments);
    expect(server.all('showMessage').at(-1).message).toMatch(
      /^StatefulSet orders is not working on sandbox\. .*fast-sdd/,
    );
  });

  test('a state is read on open, save and Refresh, and a keystroke only moves it', async () => {
    const text = [settings('late'), object('Secret', 'login'), object('Service', 'db')].join('---\n');
    const server = await start({ 'a.yaml': text });
    await server.open('a.yaml');
    await server.shows('a.yaml', ['12 ClusterIP · sandbox']);
    expect(requestsFor(/secrets\/login/)).toBe(0);

    await plane().request('POST', '/api/v1/namespaces/orders/configmaps', settings('late'));
    await server.client.change(server.uriOf('a.yaml'), '# one\n# two\n', TOP);
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: false });
    await sleep(500);
    expect(await server.titles('a.yaml')).toEqual(['14 ClusterIP · sandbox']);
    await server.save('a.yaml');
    await server.shows('a.yaml', ['2 ✓ exists · sandbox', '14 ClusterIP · sandbox']);

    await server.client.change(server.uriOf('a.yaml'), text.replace('name: db', 'name: db2'));
    expect(await server.titles('a.yaml')).toEqual(['0 ✓ exists · sandbox']);
    await plane().request('DELETE', '/api/v1/namespaces/orders/configmaps/late');
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: true });
    await server.shows('a.yaml', []);
    expect(server.all('codeLens/refresh')).not.toEqual([]);
  });

  test("a state is of the file's own context, and goes with that context or the setting", async () => {
    const kubeconfig = plane().writeKubeconfig();
    const other = ['other', '--cluster=sandbox', '--user=sandbox', '--namespace=kube-public'];
    await plane().kubectl(['--kubeconfig', kubeconfig, 'config', 'set-context', ...other]);
    const server = await start({ 'a.yaml': settings('web', '') }, { kubeconfig });
    await server.open('a.yaml');
    for (const kubeTriage of [
      { liveStatus: false },
      { offline: true },
      { context: 'other' },
      { contexts: { 'a.yaml': 'other' } },
      { contexts: { 'a.yaml': 'offline' } },
    ]) {
      await server.client.configure({ kubeTriage: {} });
      await server.shows('a.yaml', ['0 ✓ exists · sandbox']);
      await server.client.configure({ kubeTriage });
      await server.shows('a.yaml', []);
    }
    await expect(server.subjectAt('a.yaml')).rejects.toThrow(/^Offline mode is on/);
    await server.client.configure({ kubeTriage: { context: 'other', contexts: { 'a.yaml': 'sandbox' } } });
    await server.shows('a.yaml', ['0 ✓ exists · sandbox']);
  });

  test('what may not be read has no tick, and the picker lists what may', async () => {
    const kubeconfig = await namespaceUser(plane(), 'view', 'orders');
    const server = await start({ 'a.yaml': settings('web', 'default') }, { kubeconfig });
    await server.open('a.yaml');
    await server.shows('a.yaml', ['0 ? you may not read it · sandbox']);
    const [{ command }] = await server.lenses('a.yaml');
    const { markdown } = await server.ask('explain', command.arguments[0]);
    expect(markdown).toMatch(/could not be judged[^]*## Not read\s+- You may not get configmaps/);

    const { context, kinds } = await server.ask('listKinds', {});
    expect(kinds).toContainEqual({ apiVersion: 'apps/v1', kind: 'StatefulSet', shortNames: ['sts'] });
    expect(kinds).not.toContainEqual(expect.objectContaining({ kind: 'Secret' }));
    expect(await server.ask('listObjects', { context, apiVersion: 'apps/v1', kind: 'StatefulSet' })).toEqual({
      subjects: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', namespace: 'orders', name: 'orders' }],
      gap: 'Only namespace orders is listed',
    });
    await expect(server.ask('explain', { subject: { kind: 'deploymnt', name: 'a' } })).rejects.toThrow(/Did you mean/);
  });

  test('a file of 600 objects costs a few requests, and says where its states end', async () => {
    const names = Array.from({ length: 600 }, (_, index) => `many-${index}`);
    const account = (name) => object('ServiceAccount', name);
    const create = (name) => plane().request('POST', '/api/v1/namespaces/orders/serviceaccounts', account(name));
    await Promise.all(names.slice(500, 540).map(create));
    const server = await start({ 'a.yaml': names.map(account).join('---\n') });
    await server.open('a.yaml');
    await server.shows('a.yaml', [
      ...names.slice(500, 530).map((_, index) => `${(500 + index) * 6} ✓ exists · sandbox`),
      `${530 * 6} No live state from here on: a file shows it for 30 objects`,
    ]);
    const [before, refreshes] = [proxy().requests.length, server.all('codeLens/refresh').length];
    await server.save('a.yaml');
    await waitFor('the new states', () => server.all('codeLens/refresh').length > refreshes);
    expect(proxy().requests.length - before).toBeLessThan(45);
  });

  test('a base or a template stands for the object of its one certain rendering, and else for none', async () => {
    const overlay = (base, prefix) => `resources: [../${base}]\nnamespace: orders\nnamePrefix: ${prefix}-\n`;
    const template = settings('{{ .Release.Name }}-web', '');
    const server = await start({
      ...{ 'one/kustomization.yaml': 'resources: [a.yaml]\n', 'one/a.yaml': settings('web', '') },
      'prod/kustomization.yaml': overlay('one', 'prod'),
      ...{ 'two/kustomization.yaml': 'resources: [a.yaml]\n', 'two/a.yaml': settings('web', '') },
      ...{ 'eu/kustomization.yaml': overlay('two', 'prod'), 'us/kustomization.yaml': overlay('two', 'shop') },
      ...{ 'guessed/Chart.yaml': CHART, 'guessed/templates/a.yaml': settings('{{ .Release.Name }}-web') },
      ...{
        'shop/Chart.yaml': CHART,
        'shop/templates/a.yaml': `${settings('{{ .Release.Name }}', '')}---\n${template}`,
      },
      'shop/templates/loop.yaml': `{{- range list "web" "db" }}\n---\n${settings('{{ . }}', '')}{{- end }}\n`,
      'app.yaml': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  source: {repoURL: 'https://example.com/shop.git', path: shop}
  destination: {namespace: orders}
`,
    });
    expect(await server.subjectAt('one/a.yaml')).toBe('orders/prod-web');
    await server.shows('one/a.yaml', ['0 ✓ prod-web: exists · sandbox']);
    expect(await server.subjectAt('shop/templates/a.yaml')).toBe('orders/shop');
    await server.shows('shop/templates/a.yaml', ['5 ✓ shop-web: exists · sandbox']);
    expect(await server.subjectAt('app.yaml')).toBe('argocd/shop');
    for (const path of ['two/a.yaml', 'guessed/templates/a.yaml', 'shop/templates/loop.yaml'])
      expect(await server.subjectAt(path), path).toBeNull();
    await server.client.configure({ kubeTriage: { render: false } });
    await server.shows('one/a.yaml', []);
    expect(await server.subjectAt('one/a.yaml')).toBeNull();
  });

  test("a crash leads to the pod's log, and the cluster's text stays text", async () => {
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    const lastState = { terminated: { exitCode: 1, reason: 'Error', finishedAt: new Date().toISOString() } };
    const container = { name: 'manager', image: 'a', imageID: '', ready: false, restartCount: 4, state, lastState };
    const conditions = [{ type: 'Ready', status: 'False' }];
    const metadata = (name) => ({ namespace: 'orders', name });
    const log = await kubelet.runPod({
      metadata: metadata('api'),
      status: { conditions, containerStatuses: [container] },
    });
    log.write(`level=error msg="${MARKUP}: dial tcp 10.9.8.7:5432: connect: connection refused"`);
    log.restart();
    const failed = { phase: 'Failed', reason: MARKUP, message: MARKUP, conditions };
    await kubelet.runPod({ metadata: metadata('odd'), status: failed });

    const server = await start({ 'a.yaml': object('Pod', 'odd') });
    const explain = (name) => server.ask('explain', { subject: { kind: 'po', ...metadata(name) } });
    const [crash, odd]: { markdown; links }[] = await Promise.all([explain('api'), explain('odd')]);
    const address = { context: 'sandbox', namespace: 'orders', pod: 'api', container: 'manager', previous: true };
    expect(crash.links).toContainEqual(expect.objectContaining({ log: address }));
    for (const { markdown } of [crash, odd]) {
      expect(markdown).toContain('evil');
      expect(markdown.replace(/`[^`]*`|\\./g, '')).not.toMatch(/\]\((?!command:kubeTriage\.followLink\?\d+\))|<img/);
    }
    await server.open('a.yaml');
    await server.shows('a.yaml', [expect.stringMatching(/^0 ✗ .*\$\u200b\(bug\)/)]);
  });
});
