import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { describeWith } from '../../support/cluster';
import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';
import { rulesFor, useSmallOperators } from '../../support/servers/controllers';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { accountWith, containerStatus, rule } from '../../support/servers/operators';

// Each test has a kind of its own, so every search also meets the operators of all the others.
const KINDS = 'Anvil Bolt Crate Drill Easel Flask Gear Hinge Ingot Jack Kiln Lathe Mallet Nail Oven Pump Quill'.split(
  ' ',
);
const RBAC = 'rbac.authorization.k8s.io';
const HOUR_AGO = new Date(Date.now() - 3_600_000).toISOString();

describeWith('cluster')('the controller of a custom resource, with a real operator', () => {
  const { plane, apply, install, create, search, pathOf } = useSmallOperators(KINDS);
  const proxy = useFaultProxy(plane);

  const binding = (name: string, role: string, account: string, namespace?: string) => ({
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name, namespace },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'ServiceAccount', namespace: 'ops', name: account }],
  });

  /** The healthy twin of a fault: the operator gets to the object, and nothing is left to report. */
  async function expectRecovery(kind: string, run: { logs(pattern: RegExp): Promise<unknown> }) {
    await run.logs(/Reconciled.*shop/);
    const { codes, chain, omissions } = await search(kind);
    expect({ codes, omissions }).toEqual({ codes: [], omissions: [] });
    expect(chain.map(({ health }) => health)).toEqual(['healthy', 'healthy']);
    expect(chain[1].state).toContain('holds the lease');
  }

  test('none is installed; an administrator is not taken for it, unless its log shows that it is', async () => {
    await create('Anvil');
    expect(await search('Anvil')).toMatchObject({
      codes: ['error no-controller'],
      links: ['Controller of Anvil: missing, none found'],
    });

    const gitOps = await install('Bolt', { name: 'sync-controller', rules: [rule('*', '*', '*')] });
    await (await gitOps.start()).stop();
    gitOps.log.write('level=error msg="Sync failed: timed out" application=shop kind=Anvil name=web namespace=shop');
    const { codes, findings } = await search('Anvil');
    expect(codes).toEqual(['warning no-controller']);
    expect(findings[0].evidence.join()).toContain('Deployment ops/sync-controller may read or write anvils');

    const operator = await install('Anvil', { name: 'forge', rules: [] });
    await apply(binding('forge-admin', 'cluster-admin', 'forge'));
    await expectRecovery('Anvil', await operator.start());
  });

  test('scaled to nothing; it is found without a list of all pods', async () => {
    await Promise.all([create('Crate'), install('Crate', { replicas: 0 })]);
    expect(await search('Crate')).toMatchObject({
      codes: ['error no-controller'],
      links: ['Deployment crate-operator: failing, scaled to nothing'],
    });
    await expectRecovery('Crate', await (await install('Crate')).start());

    await search('Crate', { kubeconfig: proxy().kubeconfig });
    const lists = proxy().urls(/\/(?:pods|deployments|leases|events)\?/);
    expect(lists).not.toEqual([]);
    expect(lists.filter((url) => !url.includes('/namespaces/'))).toEqual([]);
  });

  test('crash-looping, with the cause in its previous log', async () => {
    await create('Drill');
    const operator = await install('Drill', { env: { SETTINGS: 'drill-settings' } });
    await (
      await operator.start()
    ).ended;
    operator.log.restart();
    const crashed = { restartCount: 4, lastState: { terminated: { exitCode: 1, reason: 'Error' } } };
    await operator.setStatus(containerStatus({ waiting: { reason: 'CrashLoopBackOff' } }, crashed));
    const { findings, links } = await search('Drill');
    expect(findings).toMatchObject([
      { severity: 'error', log: { previous: true }, symptoms: [{ code: 'crash-loop' }] },
    ]);
    expect(findings[0].message).toContain('drill-settings');
    expect(links[1]).toBe(`Pod ${operator.pod}: failing, CrashLoopBackOff, 4 restarts`);

    await apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'ops', name: 'drill-settings' } });
    const { containerStatuses } = containerStatus({ running: { startedAt: HOUR_AGO } }, { ...crashed, ready: true });
    await operator.setStatus({ containerStatuses, conditions: [{ type: 'Ready', status: 'True' }] });
    await expectRecovery('Drill', await operator.start());
  });

  test('its lease has expired: because it is refused, or because it hangs', async () => {
    const { lease, ...others } = rulesFor('Easel');
    const operator = await install('Easel', { rules: Object.values(others) });
    const expire = (holderIdentity: string) =>
      apply({
        ...{ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { namespace: 'ops', name: 'easel-lock' } },
        spec: { holderIdentity, leaseDurationSeconds: 15, renewTime: HOUR_AGO.replace('Z', '000Z') },
      });
    await Promise.all([create('Easel'), expire('easel-operator-6b8d4-old12_1')]);
    const run = await operator.start();
    await run.logs(/resource lock/);
    const { containerStatuses } = containerStatus({ running: { startedAt: HOUR_AGO } }, { ready: true });
    await operator.setStatus({ containerStatuses });
    expect((await search('Easel')).findings).toMatchObject([
      { code: 'rbac-forbidden', facts: { resource: 'leases' }, symptoms: [{ code: 'leader-election-lost' }] },
    ]);

    await operator.grant([lease, ...Object.values(others)]);
    await expectRecovery('Easel', run);

    await run.stop();
    await Promise.all([create('Easel', 'shop/web', { size: 2 }), expire(`${operator.pod}_1`)]);
    const { codes, links } = await search('Easel');
    expect(codes).toEqual(['error leader-election-lost']);
    expect(links[0]).toBe('Deployment easel-operator: failing, 1/1 ready, no replica leads');
  });

  test('it watches another namespace; of two operators, the one for this namespace counts', async () => {
    await Promise.all([create('Flask'), create('Flask', 'other/web')]);
    const first = await install('Flask', { namespace: 'other', env: { WATCH_NAMESPACE: 'other' } });
    await (await first.start()).logs(/Reconciled/);
    expect((await search('Flask')).findings).toMatchObject([
      {
        code: 'no-controller',
        message:
          'Deployment other/flask-operator does not watch namespace shop: its WATCH_NAMESPACE limits it to other.',
      },
    ]);

    const ours = { name: 'second', env: { WATCH_NAMESPACE: 'shop' } };
    await install('Flask', { ...ours, replicas: 0 });
    expect((await search('Flask')).links).toEqual(['Deployment second: failing, scaled to nothing']);
    await expectRecovery('Flask', await (await install('Flask', ours)).start());
  });

  test('its role is bound only in another namespace', async () => {
    const { lease, core, reads, status } = rulesFor('Gear');
    const role = { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: 'gears' }, rules: [reads, status] };
    await Promise.all([create('Gear'), apply(role, binding('gears', 'gears', 'gear-operator', 'other'))]);
    const operator = await install('Gear', { rules: [lease, core] });
    const [uncovered] = (await search('Gear')).findings;
    expect(uncovered.message).toContain('does not cover namespace shop: it has a role for gears only in other.');

    // Once it has tried and was refused, the refusal says more.
    const run = await operator.start();
    await run.logs(/failed to list/);
    expect((await search('Gear')).codes[0]).toBe('error rbac-forbidden');
    await apply(binding('gears', 'gears', 'gear-operator'));
    await expectRecovery('Gear', run);
  });

  test('it may not list the kind, which stops it although no entry names the object', async () => {
    const { reads, ...others } = rulesFor('Hinge');
    await create('Hinge');
    const operator = await install('Hinge', { rules: Object.values(others), env: { LOG_FORMAT: 'klog' } });
    const run = await operator.start();
    await run.logs(/failed to list/);
    const source = accountWith('ops', 'hinge-operator', Object.values(others)).map((each) => stringify(each));
    const { findings } = await search('Hinge', { files: { 'rbac.yaml': source.join('---\n') } });
    expect(findings).toMatchObject([{ code: 'rbac-forbidden', state: 'active', facts: { verb: 'list' } }]);
    expect(findings[0].fixes[0].title).toContain('get, list and watch on hinges');

    await operator.grant([reads, ...Object.values(others)]);
    await expectRecovery('Hinge', run);
  });

  test('it may not update the status, whether or not its log says so', async () => {
    const { status, ...others } = rulesFor('Ingot');
    await create('Ingot');
    const operator = await install('Ingot', { name: 'smelter', rules: Object.values(others) });
    const run = await operator.start();
    await run.logs(/forbidden/);
    const refused = { code: 'rbac-forbidden', state: 'active', facts: { verb: 'update', resource: 'ingots/status' } };
    expect((await search('Ingot')).findings).toMatchObject([{ ...refused, log: { pod: operator.pod } }]);

    await run.stop();
    operator.log.restart();
    operator.log.write('{"level":"info","msg":"Starting workers","controllerKind":"Ingot"}');
    expect((await search('Ingot')).findings).toMatchObject([{ ...refused, object: { name: 'smelter' } }]);

    await operator.grant([status, ...Object.values(others)]);
    await expectRecovery('Ingot', await operator.start());
  });

  test('its role has no rule for the kind: it is known by its log, or by what it wrote', async () => {
    const { lease, core } = rulesFor('Jack');
    await create('Jack');
    const operator = await install('Jack', { name: 'lifter', rules: [lease, core] });
    const run = await operator.start();
    await run.logs(/failed to list/);
    const { codes, links } = await search('Jack');
    expect([codes[0], links[0]]).toEqual(['error rbac-forbidden', 'Deployment lifter: failing, 1/1 ready']);
    await operator.grant(Object.values(rulesFor('Jack')));
    await expectRecovery('Jack', run);

    await Promise.all([create('Kiln'), install('Kiln', { name: 'pottery', rules: [], replicas: 0 })]);
    const merge = { 'content-type': 'application/merge-patch+json' };
    const status = { status: { phase: 'Firing' } };
    await plane().request('PATCH', `${pathOf('Kiln', 'shop/web')}/status?fieldManager=pottery`, status, merge);
    expect((await search('Kiln')).links).toEqual(['Deployment pottery: failing, scaled to nothing']);
  });

  test.each([
    ['Lathe', 'json'],
    ['Mallet', 'klog'],
    ['Nail', 'plain'],
  ])('only the entries that name this %s count, in a %s log', async (kind, LOG_FORMAT) => {
    const secret = `${LOG_FORMAT}-login`;
    await create(kind, 'shop/web', { secret });
    await create(kind, 'shop/web-2', { secret: 'of-web-2' });
    await create(kind, 'other/web', { secret: 'of-other' });
    const run = await (await install(kind, { env: { LOG_FORMAT } })).start();
    await Promise.all([secret, 'of-web-2', 'of-other'].map((name) => run.logs(new RegExp(name))));
    const { findings, chain } = await search(kind);
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(secret)]);
    expect(findings[0].severity).not.toBe('info');
    expect(chain[0].health).toBe('healthy');

    // The old entries stay in the log, and the other two objects go on failing.
    await apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'shop', name: secret } });
    await expectRecovery(kind, run);
  });

  test('kube-triage why leads from the object to the line that keeps its controller away', async () => {
    const away = await install('Quill', { env: { WATCH_NAMESPACE: 'other' } });
    await create('Quill');
    const run = await away.start();
    await run.logs(/Starting workers/);
    const source = stringify(away.deployment);
    const cwd = folderWith({ 'operator.yaml': source });
    const why = ['why', 'quill/web', '--namespace', 'shop', '--kubeconfig', plane().kubeconfig];
    const { status, stdout } = await kubeTriage(why, { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain('Deployment ops/quill-operator does not watch namespace shop');
    const line = source.split('\n').findIndex((text) => text.includes('WATCH_NAMESPACE')) + 1;
    expect(stdout).toContain(`operator.yaml:${line}`);

    // Its template is mended, and the old process still runs.
    const mended = await install('Quill');
    const { chain, findings } = await kubeTriageJson(why);
    expect(chain.map(({ health }) => health).slice(1)).toEqual(['healthy', 'healthy']);
    expect(findings.at(-1).message).toContain('runs, and the end of its log does not name Quill web');

    await run.stop();
    await (await mended.start()).logs(/Reconciled/);
    expect((await kubeTriage(why)).status).toBe(0);
  });

  test('with view in one namespace, what cannot be seen is said, and nothing is called absent', async () => {
    const kubeconfig = await namespaceUser(plane(), 'view', 'shop');
    await Promise.all([create('Oven'), install('Oven', { replicas: 0 })]);
    expect(await search('Oven', { kubeconfig })).toMatchObject({
      codes: [],
      links: ['Controller of Oven: unknown, not seen'],
      omissions: [
        "You may not list the cluster's roles and bindings, so whether a controller of Oven runs is unknown.",
      ],
    });

    await create('Pump', 'shop/web', { secret: 'pump-login' });
    await install('Pump', { namespace: 'shop', replicas: 0 });
    expect((await search('Pump', { kubeconfig })).codes).toEqual(['error not-reconciled']);
    await (await (await install('Pump', { namespace: 'shop' })).start()).logs(/pump-login/);
    const { findings, omissions } = await search('Pump', { kubeconfig });
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('pump-login')]);
    expect(omissions.join()).toContain('You may not list leases in namespace shop');
  });
});
