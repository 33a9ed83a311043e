import { beforeAll, describe, expect, test } from 'vitest';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { ConnectionError } from '../../../src/cluster/errors';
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
  warningOn,
} from '../../support/servers/operators';

const UNREACHABLE =
  'E0102 03:04:05.000000       1 reflector.go:158] Failed to list *v1.Pod: Get "https://10.0.0.1:443/api/v1/pods?limit=500": dial tcp 10.0.0.1:443: connect: connection refused';
const WRITES_BACKUPS = [rule('example.com', 'backups/status', 'update')];

describeWith('cluster')('inspecting operators', () => {
  const { plane, kubelet, proxy } = useClusterWithPods();

  const inspect = (namespace, kubeconfig = plane().kubeconfig) =>
    openTriage(kubeconfig).operators.inspect(searchIn(namespace));
  const run = (namespace, name, { spec, status, ...metadata } = {}) =>
    kubelet().runPod({ metadata: { namespace, name, ...metadata }, spec, status });
  const ownedBy = (apiVersion, kind, name) => [{ apiVersion, kind, name, uid: name, controller: true }];
  const workload = (kind, namespace, name, metadata = {}, spec = {}) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { namespace, name, ...metadata },
    spec: {
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image: 'a' }], ...spec } },
    },
  });

  describe('which pods are operators', () => {
    const KNOWN_BY_ROLE = accountWith('ops', 'backup', WRITES_BACKUPS);

    beforeAll(async () => {
      await plane().apply(
        namespaceOf('ops'),
        namespaceOf('elsewhere'),
        ...KNOWN_BY_ROLE,
        ...accountWith('ops', 'restore', WRITES_BACKUPS, 'Role'),
        ...accountWith('ops', 'dashboard', [rule('example.com', 'backups', 'get', 'list', 'watch')]),
        workload('Deployment', 'ops', 'backup'),
        workload('ReplicaSet', 'ops', 'backup-1', { ownerReferences: ownedBy('apps/v1', 'Deployment', 'backup') }),
        workload('StatefulSet', 'ops', 'db-operator', { ownerReferences: ownedBy('example.com/v1', 'Database', 'db') }),
        {
          apiVersion: 'coordination.k8s.io/v1',
          kind: 'Lease',
          metadata: { namespace: 'ops', name: 'leader' },
          spec: { holderIdentity: 'elected_5f1c' },
        },
      );
      const log = await run('ops', 'backup-1-a', {
        ownerReferences: ownedBy('apps/v1', 'ReplicaSet', 'backup-1'),
        spec: { serviceAccountName: 'backup' },
      });
      log.write(UNREACHABLE);
      await run('ops', 'restore', { spec: { serviceAccountName: 'restore' } });
      await run('ops', 'elected');
      await run('ops', 'labelled', { labels: { 'control-plane': 'controller-manager' } });
      await run('ops', 'chosen', { labels: { tier: 'glue' } });
      await run('ops', 'dashboard', { spec: { serviceAccountName: 'dashboard' } });
      await run('ops', 'db-operator-0', { ownerReferences: ownedBy('apps/v1', 'StatefulSet', 'db-operator') });
      await run('ops', 'finished', { spec: { serviceAccountName: 'backup' }, status: { phase: 'Succeeded' } });
      await run('elsewhere', 'cert-operator');
    });

    test('lists each with its workload and evidence, across the cluster, and says that a selector is bad', async () => {
      const search = { ...searchIn(), selectors: ['tier in (glue, tape)', 'tier in glue'] };
      const { pods, omissions } = await openTriage(plane().kubeconfig).operators.inspect(search);
      expect(
        pods.map(({ name, workload, evidence }) => `${name} (${workload.kind} ${workload.name}): ${evidence}`),
      ).toEqual([
        'backup-1-a (Deployment backup): Its ServiceAccount backup may write backups.example.com, by ClusterRole backup.',
        'cert-operator (Pod cert-operator): Pod cert-operator is named like one.',
        'chosen (Pod chosen): It matches the selector tier in (glue, tape).',
        'elected (Pod elected): It holds the leader lease ops/leader.',
        'labelled (Pod labelled): It has the label control-plane=controller-manager.',
        'restore (Pod restore): Its ServiceAccount restore may write backups.example.com, by Role restore.',
        'dashboard (Pod dashboard): Its ServiceAccount dashboard is bound by ClusterRoleBinding dashboard.',
      ]);
      expect(omissions).toEqual([expect.stringContaining('"tier in glue" is not a label selector')]);
    });

    test.each([
      ['view', ['backup-1-a', 'labelled'], 'across the cluster or in', 'across the cluster or in'],
      ['edit', ['backup-1-a', 'elected', 'labelled'], 'outside', 'across the cluster or in'],
      ['admin', ['backup-1-a', 'elected', 'labelled', 'restore'], 'outside', 'outside'],
    ])('a user with %s gets all that they can see, and is told the rest', async (role, names, leases, roles) => {
      const files = { 'rbac.yaml': KNOWN_BY_ROLE.map((each) => JSON.stringify(each)).join('\n---\n') };
      const triage = openTriage(await namespaceUser(plane(), role, 'ops'), files);
      const { pods, omissions } = await triage.operators.inspect(searchIn());
      expect(pods.map(({ name }) => name)).toEqual(names);
      expect(pods[0]).toMatchObject({
        workload: { kind: 'Deployment', name: 'backup' },
        evidence: [expect.stringContaining('by ClusterRole backup in rbac.yaml')],
        findings: [{ code: 'apiserver-unreachable' }],
      });
      expect(omissions).toEqual([
        'You may not list pods outside namespace ops, so operators there are not shown.',
        'You may not list events outside namespace ops, so Warning events there are left out.',
        `You may not list leases ${leases} namespace ops, so a leader lease there marks no operator.`,
        `You may not list roles and bindings ${roles} namespace ops, so those in the workspace stand in for them.`,
      ]);
    });

    test('lists them before any log is read, from paged lists', async () => {
      const triage = openTriage(proxy().kubeconfig, {}, { limits: { pageSize: 3 } });
      const updates = [];
      const onUpdate = ({ pods }) => updates.push([pods.length, pods.filter((pod) => pod.scanned).length]);
      await triage.operators.inspect(searchIn('ops'), { onUpdate });
      expect(updates).toEqual([0, 1, 2, 3, 4, 5].map((scanned) => [5, scanned]));
      expect(proxy().urls(/\/pods\?.*continue=/)).not.toEqual([]);
    });

    test('says which list failed, and goes on without it', async () => {
      proxy().inject({ status: 422 }, { match: /\/leases/ });
      const { pods, omissions } = await inspect('ops', proxy().kubeconfig);
      expect(pods.map(({ name }) => name)).toEqual(['backup-1-a', 'labelled', 'restore', 'dashboard']);
      expect(omissions).toEqual([expect.stringMatching(/^Could not list leases \(.*injected 422/)]);
    });

    test('gives up on a dead server with its cause', async () => {
      proxy().stop();
      await expect(inspect('ops', proxy().kubeconfig)).rejects.toBeInstanceOf(ConnectionError);
    });
  });

  test('marks a Ready pod that cannot reach the API server, at the times that the kubelet gives', async () => {
    await plane().apply(namespaceOf('cut-off'));
    const log = await run('cut-off', 'train-operator');
    const before = Date.now();
    log.write(`${UNREACHABLE}\n`.repeat(35));
    const report = await inspect('cut-off');
    expect(treeOf(report)).toEqual(['train-operator Running', '  error apiserver-unreachable ×35 unverified']);
    const [{ ready, findings }] = report.pods;
    expect(ready).toBe(true);
    expect(findings[0].object).toEqual({ kind: 'Pod', namespace: 'cut-off', name: 'train-operator' });
    expect(findings[0].log).toEqual({
      namespace: 'cut-off',
      pod: 'train-operator',
      container: 'manager',
      previous: false,
    });
    expect(findings[0].history.lastSeen).toBeGreaterThanOrEqual(before - 1000);
  });

  test('shows a crash below its cause in the previous log, and reads init containers too', async () => {
    await plane().apply(namespaceOf('crash'));
    const lastState = { terminated: { exitCode: 1, reason: 'Error' } };
    const [setup] = containerStatus({ terminated: { exitCode: 0 } }, {}, 'setup').containerStatuses;
    const log = await run('crash', 'mail-operator', {
      spec: { initContainers: [{ name: 'setup', image: 'a' }] },
      status: {
        ...containerStatus({ waiting: { reason: 'CrashLoopBackOff' } }, { restartCount: 4, lastState }),
        initContainerStatuses: [setup],
      },
    });
    log.write(refusal('crash/default', 'list', 'configmaps'));
    log.restart();
    kubelet().logOf('crash', 'mail-operator', 'setup').write(UNREACHABLE);
    const report = await inspect('crash');
    expect(treeOf(report)).toEqual([
      'mail-operator CrashLoopBackOff',
      '  error apiserver-unreachable ×1 unverified',
      '  error rbac-forbidden ×1 active',
      '    error crash-loop ×4 active',
    ]);
    expect(report.pods[0].findings.map(({ log }) => `${log.container} ${log.previous}`)).toEqual([
      'setup false',
      'manager true',
    ]);
  });

  test('shows pods that cannot start, and a workload that cannot create one, without asking for their logs', async () => {
    await plane().apply(namespaceOf('stuck'), workload('ReplicaSet', 'stuck', 'dns-operator'));
    const pending = (reason, message) => ({ phase: 'Pending', ...containerStatus({ waiting: { reason, message } }) });
    await run('stuck', 'a-operator', { status: pending('ImagePullBackOff', 'Back-off pulling image') });
    await run('stuck', 'b-operator', { status: pending('CreateContainerConfigError', 'secret "tls" not found') });
    await plane().apply(
      {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace: 'stuck', name: 'c-operator' },
        spec: { containers: [{ name: 'a', image: 'a' }] },
      },
      warningOn(
        { apiVersion: 'v1', kind: 'Pod', namespace: 'stuck', name: 'a-operator' },
        'Failed',
        'Failed to pull image "example.com/operator:1": manifest unknown',
        { count: 6 },
      ),
      warningOn(
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', namespace: 'stuck', name: 'dns-operator' },
        'FailedCreate',
        'Error creating: pods "dns-operator-x" is forbidden: exceeded quota: compute, requested: pods=1, used: pods=3, limited: pods=3',
        { count: 9 },
      ),
    );
    await kubelet().setStatus('stuck', 'c-operator', {
      conditions: [
        { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/1 nodes are available.' },
      ],
    });
    const report = await inspect('stuck', proxy().kubeconfig);
    expect(treeOf(report)).toEqual([
      'a-operator ImagePullBackOff',
      '  error image-pull ×6 active',
      'b-operator CreateContainerConfigError',
      '  error crash-loop ×1 active',
      'c-operator Pending',
      '  error unschedulable ×1 active',
      'dns-operator NotCreated',
      '  error quota-exceeded ×9 active',
    ]);
    expect(report.pods[0].findings[0].evidence.join()).toContain('manifest unknown');
    expect(proxy().urls(/\/log\?/)).toEqual([]);
  });

  test('takes the Warning events of what it reconciles, and counts a failure that is also logged once', async () => {
    const backup = { apiVersion: 'mail.example.com/v1', kind: 'Mailbox', namespace: 'default', name: 'inbox' };
    const denied = 'admission webhook "policy.example.com" denied the request: no owner label';
    await plane().apply(
      namespaceOf('events'),
      ...accountWith('events', 'mail', [rule('mail.example.com', 'mailboxes/status', 'patch')]),
      warningOn(backup, 'SyncFailed', denied, { count: 2 }),
      warningOn(
        backup,
        'SyncFailed',
        'Deployment.apps "inbox" is invalid: spec.selector: Invalid value: "a": field is immutable',
        { count: 7 },
      ),
    );
    const log = await run('events', 'mail', { spec: { serviceAccountName: 'mail' } });
    log.write(`${JSON.stringify({ level: 'error', msg: 'Reconciler error', error: denied })}\n`.repeat(2));
    expect(treeOf(await inspect('events'))).toEqual([
      'mail Running',
      '  error admission-denied ×2 unverified',
      '  error immutable-field ×7 unverified',
    ]);
  });

  test('says that one log is unreadable, reads the others, and keeps the newest lines of a huge one', async () => {
    await plane().apply(namespaceOf('logs'));
    await run('logs', 'broken-operator');
    const log = await run('logs', 'wordy-operator');
    log.write(refusal('logs/default', 'list', 'nodes'));
    log.write(`level=info msg=${'x'.repeat(10_000)}\n`.repeat(600));
    log.write(UNREACHABLE);
    proxy().inject(
      { status: 200, body: 'unable to retrieve container logs for cri://1' },
      { match: /broken-operator\/log/ },
    );
    const report = await inspect('logs', proxy().kubeconfig);
    expect(treeOf(report)).toEqual([
      'wordy-operator Running',
      '  error apiserver-unreachable ×1 unverified',
      'broken-operator Running',
    ]);
    expect(report.omissions).toEqual([
      'Could not read the log of manager in logs/broken-operator: unable to retrieve container logs for cri://1',
    ]);
  });
});
