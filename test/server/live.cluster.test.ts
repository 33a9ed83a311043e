import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { TFJOB_DEFINITION } from '../../scripts/sandbox/demo';
import { freePort, waitFor } from '../../scripts/sandbox/processes';
import { namespaceUser } from '../../scripts/sandbox/users';
import { applyTextEdits, type TextEdit } from '../../src/yaml/text';
import { describeWith } from '../support/cluster';
import { copyOfExamples, useDemo } from '../support/servers/demo';
import { startServer } from '../support/editor-client';
import { useFaultProxy } from '../support/servers/fault-proxy';
import { containerStatus } from '../support/servers/operators';

const TFJOB = 'manifests/tfjob.yaml';
/** Longer than the server keeps the answer to an access review. */
const ANSWERS_KEPT_MS = 2100;
const BACKUP_LOG =
  'kube-triage-log:/ops/backup?context=sandbox&namespace=ops&pod=backup-operator-5c68d9f7b4-h8zqm&container=manager';

const flatten = (rows) => rows.flatMap((row) => [row, ...flatten(row.children ?? [])]);
const fixRow = ({ rows }) => flatten(rows).find(({ label }) => label.startsWith('Add finalizers rule'));

describeWith('cluster')('the language server, on a cluster', () => {
  const { plane, demo } = useDemo();
  const proxy = useFaultProxy(plane);
  const start = async (kubeconfig = plane().kubeconfig, settings = {}) => {
    const root = copyOfExamples(plane());
    const env = { KUBECONFIG: kubeconfig, XDG_CACHE_HOME: join(root, '../cache') };
    return { ...(await startServer(root, { env, settings })), read: (path) => readFileSync(join(root, path), 'utf8') };
  };
  const gadget = (kind) => {
    const plural = `${kind.toLowerCase()}s`;
    const spec = { ...TFJOB_DEFINITION.spec, group: 'example.com', names: { kind, plural } };
    return {
      definition: { ...TFJOB_DEFINITION, metadata: { name: `${plural}.example.com` }, spec },
      text: `apiVersion: example.com/v1\nkind: ${kind}\nmetadata: {name: a}\n`,
    };
  };
  /** The sandbox, and a context whose server is gone. */
  const twoContexts = async () => {
    const file = plane().writeKubeconfig();
    const config = (...args) => plane().kubectl(['--kubeconfig', file, 'config', ...args]);
    await config('set-cluster', 'gone', `--server=https://127.0.0.1:${await freePort()}`);
    await config('set-context', 'gone', '--cluster=gone', '--user=sandbox');
    return { file, config };
  };

  test('for a user with view in one namespace: squiggle, switch, tree and finalizers fix', async () => {
    const server = await start(await namespaceUser(plane(), 'view', 'ops'));
    await server.open(TFJOB);
    const [{ message }] = await server.codes(TFJOB, 'kind-not-served');
    expect(message).toMatch(/sandbox serves TFJob as kubeflow\.org\/v1\b/);
    const [{ title, edit }] = await server.actions(TFJOB, 0);
    expect(title).toBe('Switch apiVersion to kubeflow.org/v1');
    await plane().kubectl(
      ['apply', '--dry-run=server', '-f', '-'],
      applyTextEdits(server.read(TFJOB), edit.changes[server.uriOf(TFJOB)]),
    );

    await server.show({ operatorsVisible: true });
    const view = await server.latest('operatorsChanged', fixRow);
    expect(view.rows.map(({ label }) => label)).toEqual(['ops', 'Left out']);
    await server.execute('kubeTriage.server.applyFix', fixRow(view).finding, fixRow(view).fixes[0].id);
    const [[uri, edits]] = Object.entries<TextEdit[]>(server.all('applyEdit')[0].edit.changes);
    expect(uri).toBe(server.uriOf('operators/replica-operator.yaml'));
    expect(applyTextEdits(server.read('operators/replica-operator.yaml'), edits)).toContain('replicasets/finalizers');
  });

  test('a CRD that is installed and removed changes the squiggle with no keystroke', async () => {
    const { definition, text } = gadget('Gadget');
    const server = await start();
    await server.open('a.yaml', 'yaml', text);
    await server.codes('a.yaml', 'kind-not-served');
    await plane().apply(definition);
    await server.codes('a.yaml');
    await plane().kubectl(['delete', 'crd', definition.metadata.name]);
    await server.codes('a.yaml', 'kind-not-served');
  });

  test('a user who may not watch CRDs learns of one on save, and on focus', async () => {
    const { definition, text } = gadget('Sprocket');
    const server = await start(await namespaceUser(plane(), 'view', 'ops'));
    await server.open('a.yaml', 'yaml', text);
    await server.codes('a.yaml', 'kind-not-served');
    const after = (action, count) =>
      waitFor('the findings', async () => (await action(), server.diagnostics('a.yaml').length === count), 15_000);
    await plane().apply(definition);
    await after(() => server.save('a.yaml'), 0);
    await plane().kubectl(['delete', 'crd', definition.metadata.name]);
    await after(() => server.client.connection.sendNotification('kubeTriage/refresh', { byUser: false }), 1);
  });

  test('a switch of context, by kubectl or by the setting, leaves no answer of the old cluster', async () => {
    const { file, config } = await twoContexts();
    const server = await start(file);
    await server.open(TFJOB);
    await server.show({ operatorsVisible: true });
    await server.codes(TFJOB, 'kind-not-served');
    await server.latest('operatorsChanged', fixRow);

    await config('use-context', 'gone');
    await server.latest('statusChanged', ({ label }) => label === 'gone: unreachable');
    await server.codes(TFJOB);
    await server.latest('operatorsChanged', ({ state }) => state === 'failed');
    expect(server.all('operatorsChanged').filter(({ context, rows }) => context === 'gone' && rows.length > 0)).toEqual(
      [],
    );

    await server.client.configure({ kubeTriage: { context: 'sandbox' } });
    await server.codes(TFJOB, 'kind-not-served');
    await server.latest('statusChanged', ({ label }) => label === 'sandbox');
  });

  test('each folder is checked against its own context, which the status names', async () => {
    const { file, config } = await twoContexts();
    await config('use-context', 'gone');
    const server = await start(file, { contexts: { 'live/**': 'sandbox' } });
    for (const path of ['live/a.yaml', 'other/a.yaml']) await server.open(path, 'yaml', server.read(TFJOB));
    await server.codes('live/a.yaml', 'kind-not-served');
    await server.codes('other/a.yaml');
    await server.show({ activeDocument: server.uriOf('live/a.yaml') });
    await server.latest('statusChanged', ({ label }) => label === 'sandbox');
    await server.show({ activeDocument: server.uriOf('other/a.yaml') });
    await server.latest('statusChanged', ({ label }) => label === 'gone: unreachable');
  });

  test('the dry run is sent only when turned on, on save, and its answer goes with the next edit', async () => {
    const quota = {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'none', namespace: 'shop' },
      spec: { hard: { configmaps: 0 } },
    };
    await plane().apply(quota);
    const status = { hard: { configmaps: 0 }, used: { configmaps: 0 } };
    await plane().request(
      'PATCH',
      '/api/v1/namespaces/shop/resourcequotas/none/status',
      { status },
      { 'content-type': 'application/merge-patch+json' },
    );
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n';
    const server = await start(proxy().kubeconfig);
    await server.open('a.yaml', 'yaml', text);
    await server.latest('statusChanged', ({ state }) => state === 'connected');
    await server.save('a.yaml');
    await server.client.connection.sendRequest('kubeTriage/diagnose');
    expect(proxy().urls(/dryRun/)).toEqual([]);

    await server.client.configure({
      kubeTriage: { serverDryRun: true, severity: { 'rejected-by-server': 'warning' } },
    });
    await waitFor('the answer', async () => (await server.save('a.yaml'), server.diagnostics('a.yaml').length > 0));
    expect(server.diagnostics('a.yaml')).toMatchObject([
      { code: 'rejected-by-server', severity: 2, message: expect.stringContaining('quota') },
    ]);
    await server.client.change(server.uriOf('a.yaml'), `${text}\n`);
    await server.codes('a.yaml');
  });

  test('offline, no feature sends a request', async () => {
    const server = await start(proxy().kubeconfig, { offline: true, serverDryRun: true });
    await server.open('manifests/ingress.yaml');
    await server.open('logs/backup-operator.log', 'log');
    await server.show({ operatorsVisible: true, podLogs: [BACKUP_LOG] });
    await server.save('manifests/ingress.yaml');
    expect(await server.actions('logs/backup-operator.log', 3)).not.toEqual([]);
    await server.execute('kubeTriage.server.checkWorkspace');
    expect(await server.client.connection.sendRequest('kubeTriage/diagnose')).toMatch(/offline/i);
    await server.latest('operatorsChanged', ({ state }) => state === 'offline');
    expect(proxy().connections).toBe(0);
  });

  test('a log is streamed while the view is visible or the log is open, and at no other time', async () => {
    const { backupLog } = demo();
    const server = await start();
    await server.show({ operatorsVisible: true });
    await server.latest('operatorsChanged', fixRow);
    await server.show({ podLogs: [BACKUP_LOG] });
    await server.latest('logGrew', ({ text }) => text.includes('Could not wait for Cache'));
    backupLog.restart();
    backupLog.write('after the restart');
    await server.latest('logGrew', ({ text, reset }) => text.includes('after the restart') && !reset);
    await waitFor('one stream', () => backupLog.followerCount === 1);
    await server.show({});
    await waitFor('no stream', () => backupLog.followerCount === 0);
    await server.latest('logGrew', ({ text, reset }) => text === '' && reset);
  });

  test('healthy lines in an open log cost no request, and Refresh tries a log that has ended again', async () => {
    const server = await start(proxy().kubeconfig);
    const log = server.read('logs/backup-operator.log');
    await server.open(BACKUP_LOG, 'kube-log', log);
    await server.latest('statusChanged', ({ state }) => state === 'connected');
    await server.actions(BACKUP_LOG, 5);
    const before = proxy().urls(/\/subjectaccessreviews/).length;
    expect(before).toBeGreaterThan(0);
    await sleep(ANSWERS_KEPT_MS);
    await server.client.change(BACKUP_LOG, `${log}level=info msg=fine\n`);
    await server.client.connection.sendRequest('kubeTriage/diagnose');
    expect(proxy().urls(/\/subjectaccessreviews/)).toHaveLength(before);

    await server.show({ podLogs: [BACKUP_LOG.replace('backup-operator-5c68d9f7b4-h8zqm', 'late')] });
    await server.latest('logGrew', ({ text }) => text.includes('The log has ended'));
    const spec = {
      containers: [{ name: 'manager', image: 'example.com/late:1' }],
      serviceAccountName: 'backup-operator',
    };
    (await demo().kubelet.runPod({ metadata: { namespace: 'ops', name: 'late' }, spec })).write('here at last');
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: true });
    await server.latest('logGrew', ({ text }) => text.includes('here at last'));
  });

  test('an outage shows in the status, brings no false error, and ends by itself', async () => {
    const server = await start(proxy().kubeconfig);
    await server.open('a.yaml', 'yaml', server.read(TFJOB).replace('v1beta1', 'v1'));
    await server.show({ operatorsVisible: true });
    await server.latest('operatorsChanged', fixRow);
    proxy().stop();
    await server.latest('statusChanged', ({ label }) => label.startsWith('sandbox: unreachable'));
    const view = await server.latest('operatorsChanged', ({ state }) => state === 'failed');
    expect([view.isStale, view.message, fixRow(view)?.kind]).toEqual([true, expect.stringMatching(/^Stale/), 'fix']);
    expect(server.diagnostics('a.yaml')).toEqual([]);
    await proxy().resume();
    await server.latest('statusChanged', ({ label }) => label === 'sandbox');
    await server.latest('operatorsChanged', (view) => !view.isStale && fixRow(view));
    expect([...server.all('showMessage'), ...server.all('logMessage')]).toEqual([]);
  });

  test.each([
    [503, /./],
    [429, /\/log\?/],
  ])('a %i for %s keeps the errors, marked as stale, through a Refresh too', async (status, match) => {
    const server = await start(proxy().kubeconfig);
    const replicas = ({ rows }) => flatten(rows).find(({ label }) => label === 'replica-operator')?.description ?? '';
    await server.show({ operatorsVisible: true, podLogs: [BACKUP_LOG] });
    await server.latest('operatorsChanged', fixRow);
    await server.latest('logGrew', ({ text }) => text);
    const since = server.all('operatorsChanged').length;
    proxy().inject({ status, headers: { 'retry-after': '0' } }, { match });
    proxy().dropConnections();
    await server.latest('operatorsChanged', (view) => replicas(view).startsWith('stale · 1 error'));
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: true });
    await server.client.connection.sendRequest('kubeTriage/listContexts');
    if (status === 429) await server.latest('operatorsChanged', ({ rows }) => rows.at(-1).label === 'Left out');
    expect(server.all('logGrew').filter(({ reset }) => reset)).toHaveLength(1);
    proxy().heal();
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: true });
    await server.latest('operatorsChanged', (view) => replicas(view).startsWith('1 error'));
    expect(
      server
        .all('operatorsChanged')
        .slice(since)
        .filter((view) => !fixRow(view)),
    ).toEqual([]);
  });

  test('rows are stale for as long as the watch of pods alone is refused', async () => {
    const server = await start(proxy().kubeconfig);
    const replicas = ({ rows }) => flatten(rows).find(({ label }) => label === 'replica-operator')?.description ?? '';
    await server.show({ operatorsVisible: true });
    await server.latest('operatorsChanged', (view) => replicas(view).startsWith('1 error'));
    proxy().inject({ status: 429, headers: { 'retry-after': '0' } }, { match: /\/pods\?.*watch/ });
    const logReads = () => proxy().requests.filter(({ url }) => url.includes('/log?')).length;
    const before = logReads();
    proxy().dropConnections();
    await expect.poll(logReads, { timeout: 20_000 }).toBeGreaterThan(before);
    await server.latest('operatorsChanged', ({ rows }) =>
      flatten(rows).some(({ label, description }) => label === 'dns-operator' && description.startsWith('stale')),
    );
    proxy().heal();
    await server.latest('operatorsChanged', (view) => replicas(view).startsWith('1 error'));
  });

  test('the log of a container that waits says why, and then follows it', async () => {
    const { kubelet } = demo();
    const waiting = { reason: 'ImagePullBackOff', message: 'no such\ntag' };
    const log = await kubelet.runPod({
      metadata: { namespace: 'ops', name: 'waits' },
      status: containerStatus({ waiting }),
    });
    const server = await start();
    await server.show({ podLogs: [BACKUP_LOG.replace('backup-operator-5c68d9f7b4-h8zqm', 'waits')] });
    await server.latest('logGrew', ({ text }) => /has not started \(ImagePullBackOff\).* no such tag/.test(text));
    await kubelet.setStatus('ops', 'waits', containerStatus({ running: { startedAt: new Date().toISOString() } }));
    await server.latest('logGrew', ({ text }) => text.includes('has written nothing yet'));
    log.write('started');
    await server.latest('logGrew', ({ text }) => text.endsWith(' started\n'));
  });

  test('a login that writes to the kubeconfig keeps the connection', async () => {
    const { file, config } = await twoContexts();
    const server = await start(file);
    await server.latest('statusChanged', ({ state }) => state === 'connected');
    const before = server.all('statusChanged').length;
    await config('set-credentials', 'another', '--token=other');
    writeFileSync(file, `${readFileSync(file, 'utf8')}# touched\n`);
    await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: false });
    await server.client.connection.sendRequest('kubeTriage/diagnose');
    expect(
      server
        .all('statusChanged')
        .slice(before)
        .filter(({ state }) => state !== 'connected'),
    ).toEqual([]);
  });
});
