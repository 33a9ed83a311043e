import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { operatorSections } from '../../../src/cli/report/operator-sections';
import { operatorRows } from '../../../src/server/display/operator-rows';
import { describeWith } from '../../support/cluster';
import {
  accountWith,
  containerStatus,
  namespaceOf,
  openTriage,
  refusal,
  rule,
  searchIn,
  treeOf,
  useClusterWithPods,
} from '../../support/servers/operators';

const HOUR_AGO = new Date(Date.now() - 3_600_000).toISOString();
const RUNNING = { running: { startedAt: HOUR_AGO } };
const READY = { ...containerStatus(RUNNING, { ready: true }), conditions: [{ type: 'Ready', status: 'True' }] };
const BACKUPS = '/apis/example.com/v1/namespaces/shop/backups';

function definition(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

function rowsOf(report) {
  return operatorRows(report, { context: 'test', now: Date.now(), workspace: { nameOf: (uri) => uri } });
}

/** The view, down to its pods and resources. */
function viewOf(report) {
  const lines = (rows, indent: string) =>
    rows
      .filter(({ kind }) => kind !== 'finding')
      .flatMap(({ label, description, health, children = [] }) => [
        `${indent}${label}${description ? ` (${description})` : ''} ${health}`,
        ...lines(children, `${indent}  `),
      ]);
  return lines(rowsOf(report), '');
}

describeWith('cluster')('what operators serve, and the other API clients', () => {
  const { plane, kubelet, proxy } = useClusterWithPods();
  const inspect = (namespace, kubeconfig = plane().kubeconfig, more = {}) =>
    openTriage(kubeconfig).operators.inspect({ ...searchIn(namespace), ...more });
  const run = (namespace, name, account, { status = READY, ...metadata } = {}) =>
    kubelet().runPod({ metadata: { namespace, name, ...metadata }, spec: { serviceAccountName: account }, status });
  const patch = (path, body) =>
    plane().request('PATCH', path, body, { 'content-type': 'application/merge-patch+json' });
  const setReady = (name, status) =>
    patch(`${BACKUPS}/${name}/status`, {
      status: {
        observedGeneration: 1,
        conditions: [{ type: 'Ready', status, reason: 'Failed', message: 'No bucket', lastTransitionTime: HOUR_AGO }],
      },
    });
  const create = (kind, name, metadata = {}) =>
    plane().request('POST', `/apis/example.com/v1/namespaces/shop/${kind.toLowerCase()}s`, {
      ...{ apiVersion: 'example.com/v1', kind },
      metadata: { name, ...metadata },
    });

  beforeAll(async () => {
    await plane().apply(
      ...['ops', 'shop', 'idle', 'lease', 'net'].map(namespaceOf),
      ...['Backup', 'Monitor', 'Report'].map(definition),
      ...accountWith('ops', 'backup', [
        rule('example.com', 'backups/status', 'update'),
        rule('example.com', 'monitors', 'update'),
      ]),
      ...accountWith('ops', 'restore', [rule('example.com', 'backups', 'update')]),
    );
    await Promise.all([run('ops', 'backup', 'backup'), run('ops', 'restore', 'restore')]);
    for (const name of ['fine', 'failed', 'changed', 'held']) {
      await create('Backup', name, { finalizers: ['example.com/keep'] });
      await setReady(name, name === 'failed' ? 'False' : 'True');
    }
    await patch(`${BACKUPS}/changed`, { spec: { bucket: 'other' } });
    await plane().request('DELETE', `${BACKUPS}/held`);
    await Promise.all(['a', 'b', 'c'].map((name) => create('Monitor', name)));
  });

  test('lists the failing resources beneath the operator that writes their status', async () => {
    const report = await inspect('ops');
    expect(viewOf(report)).toEqual([
      'ops error',
      '  backup (1 error · Pod) error',
      '    backup (Ready) healthy',
      '    Backup (3 of 4 failing) error',
      expect.stringMatching(/^ {6}shop\/failed \(.*Failed.*\) error$/),
      '      shop/changed (not reconciled) warning',
      '      shop/held (Terminating) warning',
      '    Monitor (1 of 3 failing) warning',
      '      shop/a (not reconciled) warning',
      '  restore (healthy · Pod) healthy',
      '    restore (Ready) healthy',
    ]);
    const [pod, kind] = rowsOf(report)[0].children[0].children;
    expect([pod.subject, kind.children[0].subject]).toEqual([
      { apiVersion: 'v1', kind: 'Pod', namespace: 'ops', name: 'backup' },
      { apiVersion: 'example.com/v1', kind: 'Backup', namespace: 'shop', name: 'failed' },
    ]);
  });

  test('gives no tick to a kind that may not be listed, or to a pod whose log could not be read', async () => {
    proxy().inject({ status: 403 }, { match: /\/backups|restore\/log/ });
    const report = await inspect('ops', proxy().kubeconfig);
    expect(viewOf(report)).toContain('    Backup (not listed) unread');
    expect(viewOf(report)).toContain('    restore (Ready · log not read) unread');
    expect(report.omissions).toContain('You may not list these kinds, so none is judged: backups.example.com.');
    const sections = operatorSections(report.pods, report.kinds);
    expect(sections.find(({ heading }) => heading === 'ops/restore').outcome).toBe('skipped');
  });

  test('stays in the namespace of a user who may list no further', async () => {
    const reader = accountWith('shop', 'reader', [rule('example.com', 'backups', 'list')], 'Role');
    reader[2].subjects = [{ kind: 'Group', name: 'system:authenticated' }];
    const operator = accountWith('shop', 'mine', [rule('example.com', 'backups/status', 'update')]);
    await plane().apply(...reader, operator[0]);
    await run('shop', 'mine', 'mine');
    const files = { 'rbac.yaml': operator.map((each) => JSON.stringify(each)).join('\n---\n') };
    const triage = openTriage(await namespaceUser(plane(), 'view', 'shop'), files);
    const { kinds, omissions } = await triage.operators.inspect(searchIn());
    expect(kinds).toMatchObject([{ kind: 'Backup', coverage: 'partial', count: 4, failingCount: 3 }]);
    expect(omissions).toContain('You may not list these kinds outside namespace shop: backups.example.com.');
  });

  test('finds an operator that is scaled to nothing, and not an application that is', async () => {
    const stopped = (name) => ({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { namespace: 'idle', name },
      spec: {
        replicas: 0,
        selector: { matchLabels: { app: name } },
        template: {
          metadata: { labels: { app: name } },
          spec: { serviceAccountName: name, containers: [{ name: 'main', image: 'a' }] },
        },
      },
    });
    const account = accountWith('idle', 'reports', [rule('example.com', 'reports/status', 'patch')]);
    await plane().apply(...account, stopped('reports'), stopped('web'));
    const report = await inspect('idle');
    expect(treeOf(report)).toEqual(['reports ScaledToZero', '  error no-controller active']);
    expect(report.kinds).toMatchObject([{ kind: 'Report', count: 0 }]);
  });

  test('finds an operator whose lease has expired, until it is renewed', async () => {
    const renewedAt = (time: string) => ({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { namespace: 'lease', name: 'leader' },
      spec: { holderIdentity: 'elected_5f1c', leaseDurationSeconds: 15, renewTime: time.replace('Z', '000Z') },
    });
    await plane().apply(renewedAt(HOUR_AGO));
    await run('lease', 'elected', 'default');
    expect(treeOf(await inspect('lease'))).toEqual(['elected Running', '  error leader-election-lost active']);
    await plane().apply(renewedAt(new Date().toISOString()));
    expect(treeOf(await inspect('lease'))).toEqual(['elected Running']);
  });

  test('reads a few replicas of an API client, the troubled first, and every pod only when asked to', async () => {
    await plane().apply(...accountWith('net', 'dns', [rule('', 'services', 'list')]));
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'dns', uid: 'dns', controller: true }];
    await Promise.all([...'abcdefg'].map((name) => run('net', `dns-${name}`, 'dns', { ownerReferences })));
    const log = await run('net', 'dns-z', 'dns', { ownerReferences, status: containerStatus(RUNNING) });
    log.write(refusal('net/dns', 'list', 'namespaces'));
    await run('net', 'web', 'default');

    const report = await inspect('net', proxy().kubeconfig);
    expect(treeOf(report)).toEqual([
      'dns-z Running',
      '  error rbac-forbidden ×1 active',
      '    error probe-failed ×1 active',
      'dns-a Running',
      'dns-b Running',
    ]);
    expect(viewOf(report).slice(0, 3)).toEqual([
      'Other API clients error',
      '  net error',
      '    dns (1 error · DaemonSet · 5 more pods not read) error',
    ]);
    expect(proxy().urls(/\/log\?/)).toHaveLength(3);
    const { pods } = await inspect('net', plane().kubeconfig, { all: true });
    expect(pods.map(({ group }) => group)).toEqual([...Array(8).fill('client'), 'other']);
  });

  test('lists the resources for the view too, and never watches them', async () => {
    const stop = new AbortController();
    let kinds = [];
    const { operators } = openTriage(proxy().kubeconfig);
    const ended = operators.watch(searchIn('ops'), stop.signal, (report) => (kinds = report.kinds));
    onTestFinished(() => (stop.abort(), ended));
    await expect.poll(() => kinds.map(({ failingCount }) => failingCount), { timeout: 30_000 }).toEqual([3, 1]);
    expect(proxy().urls(/\/backups\?/)).toEqual([expect.stringMatching(/\?limit=250$/)]);
  });
});
