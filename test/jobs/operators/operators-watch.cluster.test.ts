import { expect, onTestFinished, test, vi } from 'vitest';
import { runController } from '../../../scripts/sandbox/controller';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { LogScan } from '../../../src/diagnostics/logs/scan';
import { LogJob } from '../../../src/jobs/logs/log-job';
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
import { definitionOf } from '../../support/repository';

const PANIC = 'panic: assignment to entry in nil map';
const FAILED = 'level=error msg="the printer is on fire"';

describeWith('cluster')('watching operators', () => {
  const { plane, kubelet, proxy } = useClusterWithPods();
  const soon = (read) => expect.poll(read, { timeout: 45_000 });

  async function runOperator(namespace, status?) {
    await plane().apply(namespaceOf(namespace));
    return kubelet().runPod({ metadata: { namespace, name: 'an-operator' }, status });
  }

  function watch(namespaces, kubeconfig = plane().kubeconfig) {
    const stop = new AbortController();
    const triage = openTriage(kubeconfig);
    const reports = [];
    const ended = triage.operators.watch(searchIn(...namespaces), stop.signal, (report) => reports.push(report));
    const hide = () => (stop.abort(), ended);
    onTestFinished(hide);
    return { triage, reports, hide, tree: () => treeOf(reports.at(-1)) };
  }

  function follow(namespace, previous = false) {
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const log = { namespace, pod: 'an-operator', container: 'manager', previous };
    const [lines, troubles] = [[], []];
    const onSilence = (reason) => troubles.push(reason);
    const read = async () => {
      for await (const batch of openTriage(proxy().kubeconfig).operators.follow(log, 3, stop.signal, onSilence)) {
        lines.push(...[...batch.matchAll(/^\d{4}-\S+Z (.*)\n/gm)].map(([, line]) => line));
      }
    };
    return { lines, troubles, ended: read() };
  }

  const restarted = (restartCount) =>
    containerStatus(
      { running: { startedAt: new Date().toISOString() } },
      { restartCount, lastState: { terminated: { exitCode: 2 } } },
    );

  test('shows new lines, restarts and operators, and streams nothing once hidden', async () => {
    const log = await runOperator('live');
    const { tree, hide } = watch(['live']);
    await soon(tree).toEqual(['an-operator Running']);

    log.write(PANIC);
    await soon(tree).toEqual(['an-operator Running', '  error panic ×1 unverified']);

    log.restart();
    await kubelet().setStatus('live', 'an-operator', restarted(1));
    const other = await kubelet().runPod({
      metadata: { namespace: 'live', name: 'b' },
      spec: { serviceAccountName: 'b' },
    });
    await plane().apply(...accountWith('live', 'b', [rule('example.com', 'backups', 'update')]));
    await soon(tree).toEqual([
      'an-operator Running',
      '  error panic ×1 unverified',
      '    warning crash-loop ×1 unverified',
      'b Running',
    ]);
    await soon(() => [log.followerCount, other.followerCount]).toEqual([1, 1]);

    await plane().request('DELETE', '/api/v1/namespaces/live/pods/b?gracePeriodSeconds=0');
    await soon(() => other.followerCount).toBe(0);
    await hide();
    await soon(() => log.followerCount).toBe(0);
  });

  test('a real controller goes from a refused finalizer to resolved, though its old lines remain', async () => {
    const rules = [
      rule('apps', 'replicasets', 'get', 'list', 'watch'),
      rule('apps', 'replicasets/status', 'update'),
      rule('', 'pods', 'list', 'watch', 'create'),
      rule('', 'events', 'create', 'patch'),
    ];
    await plane().apply(namespaceOf('real'), ...accountWith('real', 'replicator', rules));
    const metadata = { namespace: 'real', name: 'replica-operator' };
    const log = await kubelet().runPod({ metadata, spec: { serviceAccountName: 'replicator' } });
    onTestFinished(await runController(plane(), { namespace: 'real', name: 'replicator' }, log));
    const labels = { app: 'web' };
    await plane().apply({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: { namespace: 'real', name: 'web' },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } },
      },
    });

    const { reports, triage } = watch(['real']);
    const refused = () => reports.at(-1)?.pods[0]?.findings.find(({ code }) => code === 'finalizers-forbidden');
    await soon(refused).toMatchObject({ severity: 'error', state: 'active', facts: { ownerKind: 'ReplicaSet' } });
    expect(await triage.operators.readPodAndEvents(metadata)).toMatchObject({
      pod: { ...metadata, serviceAccount: 'replicator' },
      warnings: expect.arrayContaining([
        expect.objectContaining({ involved: expect.objectContaining({ name: 'web' }) }),
      ]),
    });

    await plane().apply(
      ...accountWith('real', 'replicator', [...rules, rule('apps', 'replicasets/finalizers', 'update')]),
    );
    await soon(refused).toMatchObject({ severity: 'info', state: 'resolved' });
  });

  test('a kind that gets installed turns resolved, for a user with view alone', async () => {
    const log = await runOperator('late');
    log.write('level=error msg="no matches for kind \\"Gadget\\" in version \\"example.com/v1\\""');
    const { tree, triage } = watch([], await namespaceUser(plane(), 'view', 'late'));
    await soon(tree).toEqual(['an-operator Running', '  error kind-not-served ×1 active']);
    await plane().apply(definitionOf('Gadget', { v1: {} }));
    await soon(async () => (await triage.refresh(), tree())).toEqual([
      'an-operator Running',
      '  info kind-not-served ×1 resolved',
    ]);
  });

  test('counts each line once through refusals, errors, an expired watch, dropped connections and a restart of the server', async () => {
    const log = await runOperator('faults');
    await plane().apply(...accountWith('faults', 'granted', [rule('', 'nodes', 'list')]));
    await kubelet().runPod({
      metadata: { namespace: 'faults', name: 'b-operator' },
      spec: { serviceAccountName: 'granted' },
    });
    kubelet()
      .logOf('faults', 'b-operator', 'manager')
      .write(refusal('faults/granted', 'list', 'nodes'));
    log.write(FAILED);
    proxy().inject({ status: 403 }, { match: /\/pods\?/, times: 1 });
    proxy().inject({ status: 403 }, { match: /\/v1\/events\?/, times: 1 });
    proxy().inject({ status: 500 }, { match: /\/log\?/, times: 3 });
    proxy().inject('cut', { match: /\/log\?/, times: 2 });
    proxy().inject({ status: 429, headers: { 'retry-after': '1' } }, { match: /\/leases/, times: 1 });
    const { tree, reports } = watch(['faults'], proxy().kubeconfig);
    const counted = (count) =>
      soon(tree).toEqual([
        'an-operator Running',
        expect.stringContaining(`other-error ×${count} `),
        'b-operator Running',
        '  info rbac-forbidden ×1 resolved',
      ]);
    await counted(1);
    expect(reports[0].omissions).toContain(
      'You may not list pods in namespace faults, so operators there are not shown.',
    );

    proxy().inject({ status: 410 }, { match: /\/pods\?.*watch=true/, times: 1 });
    proxy().dropConnections();
    log.write(FAILED);
    await counted(2);

    await plane().stopApiServer();
    log.write(FAILED);
    await plane().startApiServer();
    await counted(3);
    await soon(() => reports.at(-1).omissions).toEqual([]);
    expect(reports.flatMap(treeOf).filter((row) => row.includes('error rbac-forbidden'))).toEqual([]);
  });

  test.each([
    ['reading', LogScan.prototype, 'write'],
    ['confirming', LogJob.prototype, 'confirm'],
  ])(
    'a bug in %s a log ends the watch, and is not shown as a failure of the cluster',
    async (namespace, owner, method) => {
      (await runOperator(namespace)).write(PANIC);
      const broken = vi.spyOn(owner, method).mockImplementation(() => {
        throw new TypeError('a bug');
      });
      const stop = new AbortController();
      onTestFinished(() => (stop.abort(), broken.mockRestore()));
      const { operators } = openTriage(plane().kubeconfig);
      await expect(operators.watch(searchIn(namespace), stop.signal, () => undefined)).rejects.toThrow(TypeError);
      await expect(operators.inspect(searchIn(namespace))).rejects.toThrow(TypeError);
    },
  );

  test('follows a log from before its start, through a restart while cut off, to the end of its pod', async () => {
    const log = await runOperator('follow', containerStatus({ waiting: { reason: 'ContainerCreating' } }));
    const { lines, ended } = follow('follow');
    await soon(() => proxy().urls(/an-operator$/).length).toBeGreaterThan(1);
    log.write('before the tail\nsame\nsame\nsame');
    await kubelet().setStatus('follow', 'an-operator', containerStatus({ running: {} }));
    await soon(() => log.followerCount).toBe(1);
    log.write('live');
    await soon(() => lines).toEqual(['same', 'same', 'same', 'live']);

    proxy().stop();
    log.write('last words');
    log.restart();
    await kubelet().setStatus('follow', 'an-operator', restarted(1));
    log.write('1\n2\n3\n4');
    await proxy().resume();
    await soon(() => lines.at(-1)).toBe('4');

    await plane().request('DELETE', '/api/v1/namespaces/follow/pods/an-operator?gracePeriodSeconds=0');
    proxy().dropConnections();
    await ended;
    expect(lines).toEqual(['same', 'same', 'same', 'live', 'last words', '1', '2', '3', '4']);
  });

  test('says why a followed log is empty while its kubelet fails, and goes on trying', async () => {
    (await runOperator('failing')).write('at last');
    proxy().inject({ status: 500 }, { match: /\/log\?/, times: 3 });
    const { lines, troubles } = follow('failing');
    await soon(() => lines).toEqual(['at last']);
    expect(troubles).toEqual([expect.stringContaining('injected 500')]);
  });

  test('a previous log ends by itself, and a refused one says so', async () => {
    const log = await runOperator('previous', restarted(1));
    log.write('old');
    log.restart();
    log.write('new');
    const { lines, ended } = follow('previous', true);
    await ended;
    expect(lines).toEqual(['old']);

    proxy().inject({ status: 403 }, { match: /\/log\?/ });
    await expect(follow('previous').ended).rejects.toMatchObject({ status: 403 });
  });
});
