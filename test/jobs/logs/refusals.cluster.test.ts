import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { Connection } from '../../../src/cluster/client/connection';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import {
  account,
  binding,
  blocked,
  chart,
  CONTROLLER_RULES,
  deployment,
  POD,
  project,
  refused,
  role,
  rule,
  yamlOf,
} from '../../support/refusals';

describeWith('cluster')('refusals on a cluster', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const lifetime = new AbortController();
  const connect = (kubeconfig = plane().kubeconfig) =>
    Connection.open({ kubeconfig, limits: { slow: 1000, probe: 3000 } }, lifetime.signal);
  const as = (serviceAccount) => ({
    pod: { ...POD, serviceAccount, workload: { kind: 'Deployment', name: serviceAccount } },
  });
  const installed = [account(), deployment(), role('backup'), binding('backup')];
  const users = {};

  beforeAll(async () => {
    for (const name of ['view', 'edit', 'admin']) users[name] = await namespaceUser(plane(), name, 'ops');
    await plane().apply(...installed);
  });
  afterAll(() => lifetime.abort());

  describe('are confirmed by the means that a user has', () => {
    const inOps = refused('get services', { namespace: 'ops' });

    test.each([
      ['admin', inOps, 'LocalSubjectAccessReview'],
      ['admin', refused('get services'), 'SelfSubjectAccessReview as that account'],
      ['edit', inOps, 'SelfSubjectAccessReview as that account'],
    ])('%s, %#', async (user, log, means) => {
      const [finding] = await project({}, connect(users[user])).explain(log);
      expect(finding.state).toBe('active');
      expect(finding.evidence).toEqual([
        expect.stringContaining(`By a ${means}`),
        expect.stringContaining('You may not list ClusterRoles'),
      ]);
    });

    test.each(['edit', 'admin'])('%s finds the owner and sees a refusal resolved', async (user) => {
      const { explain } = project({}, connect(users[user]));
      expect(await explain(refused('create pods', { namespace: 'ops' }))).toMatchObject([
        { state: 'resolved', severity: 'info' },
      ]);
      expect(await explain(blocked())).toMatchObject([
        { state: 'active', fixes: [{ title: expect.stringContaining('backups/finalizers') }] },
      ]);
    });

    test('view is told why not, and gets the fix through the workspace', async () => {
      const [finding] = await project({ 'rbac.yaml': yamlOf(...installed) }, connect(users.view)).explain(blocked());
      expect(finding).toMatchObject({ state: 'unverified', fixes: [{ safe: true }] });
      expect(finding.evidence.join('\n')).toMatch(/neither send an access review.*\n.*may not list/);
    });
  });

  test.each([undefined, 'admin', 'edit'])("a grant to one of the account's groups counts, for %s", async (user) => {
    const subjects = [{ kind: 'Group', name: 'system:serviceaccounts:ops', apiGroup: 'rbac.authorization.k8s.io' }];
    await plane().apply(role('ops/all', [rule('get', 'configmaps')]), { ...binding('ops/all'), subjects });
    const { explain } = project({}, connect(users[user]));
    await waitFor(
      'resolved',
      async () => (await explain(refused('get configmaps', { namespace: 'ops' })))[0].state === 'resolved',
    );
  });

  test("a cluster-scoped owner is reviewed at cluster scope, where a Role's rule does not count", async () => {
    const rules = [rule('update', 'nodes/status nodes/finalizers')];
    await plane().apply(account('ops/nodes'), role('ops/nodes', rules), binding('ops/nodes', 'ops/nodes'));
    const [finding] = await project({}, connect()).explain(blocked('Node', ''), as('nodes'));
    expect(finding).toMatchObject({ state: 'active', facts: { cause: 'wrong-scope' } });

    await plane().apply(finding.fixes[0].newDocument);
    const { explain } = project({}, connect());
    await waitFor('resolved', async () => (await explain(blocked('Node', ''), as('nodes')))[0].state === 'resolved');
  });

  test.each([
    [
      'wrong-subject',
      'alpha',
      [role('alpha'), binding('alpha', 'ops/alpha-old')],
      'names ServiceAccount ops/alpha-old',
    ],
    [
      'wrong-subject',
      'bravo',
      [role('bravo'), binding('bravo', 'default/bravo')],
      'names ServiceAccount default/bravo',
    ],
    [
      'wrong-scope',
      'charlie',
      [role('ops/charlie'), binding('ops/charlie', 'ops/charlie')],
      'holds only in namespace ops',
    ],
    ['role-not-found', 'delta', [binding('delta', 'ops/delta')], 'ClusterRole delta, which does not exist'],
    ['default-account', 'default', [], 'runs as default'],
  ])('the cause %s is found with no source, for %s', async (cause, name, objects, words) => {
    await plane().apply(account(`ops/${name}`), ...objects);
    const [finding] = await project({}, connect()).explain(
      refused('list backups.acme.io', { account: `ops:${name}` }),
      as(name),
    );
    expect(finding).toMatchObject({ state: 'active', facts: { cause }, message: expect.stringContaining(words) });
  });

  test("an informer's refusal is resolved only with watch, and then says to wait or restart", async () => {
    const log = refused('list nodes', { account: 'ops:lister', informer: true });
    const explain = async () => (await project({}, connect()).explain(log, as('lister')))[0];
    await plane().apply(
      account('ops/lister'),
      role('lister', [rule('list', 'nodes')]),
      binding('lister', 'ops/lister'),
    );
    await waitFor('list', async () => (await explain()).message.includes('may not watch nodes'));
    expect((await explain()).state).toBe('active');

    await plane().apply(role('lister', [rule('list watch', 'nodes')]));
    await waitFor('resolved', async () => (await explain()).state === 'resolved');
    expect((await explain()).explanation.nextStep).toContain('kubectl rollout restart deployment/lister -n ops');
  });

  test.each([
    refused('list nodes', { account: 'ops:gone' }),
    'E0102 03:04:05.000006       1 reflector.go:150] failed to list *v1.Node: Unauthorized\n',
  ])('an account that does not exist is the cause, whatever is bound to it: %#', async (log) => {
    await plane().apply(role('gone', [rule('list', 'nodes')]), binding('gone', 'ops/gone'));
    const [finding] = await project({ 'account.yaml': yamlOf(account('ops/gone')) }, connect()).explain(
      log,
      as('gone'),
    );
    expect(finding).toMatchObject({
      state: 'active',
      facts: { cause: 'account-not-found' },
      explanation: { nextStep: expect.stringContaining('Apply account.yaml') },
    });
  });

  test("the cluster's bindings lead to a role whose binding is not in the workspace", async () => {
    expect((await project({ 'role.yaml': yamlOf(role('backup')) }, connect()).fix(blocked())).changed).toEqual([
      'role.yaml',
    ]);
  });

  test('a wrong binding is mended in a workspace that holds nothing else', async () => {
    const wrong = binding('echo', 'ops/echo-old');
    await plane().apply(account('ops/echo'), role('echo'), wrong);
    const { texts, fix, explain } = project({ 'binding.yaml': yamlOf(wrong) }, connect());
    const log = refused('list backups.acme.io', { account: 'ops:echo' });
    await fix(log, { source: as('echo'), grants: ['list:backups'] });
    expect(texts['binding.yaml']).toBe(yamlOf(binding('echo', 'ops/echo')));
    expect(await explain(log, as('echo'))).toMatchObject([{ facts: { cause: 'not-applied' }, fixes: [] }]);
  });

  test("a chart whose names fit is not taken for another operator's", async () => {
    const rules = CONTROLLER_RULES.map((one) => ({ ...one, apiGroups: ['other.io'] }));
    const [finding] = await project(chart(yamlOf({ rules })), connect()).explain(
      refused('get services', { namespace: 'ops' }),
    );
    expect(finding.fixes.map(({ edits }) => edits)).toEqual([{}]);
  });

  test('many operators share the lists, and a forbidden review is tried once', async () => {
    const { explain } = project({}, connect(proxy().kubeconfig));
    proxy().inject({ status: 403 }, { match: /\/subjectaccessreviews/ });
    const names = Array.from({ length: 20 }, (_, index) => `operator-${index}`);
    const explainAll = () =>
      Promise.all(
        names.map((name) => explain(refused('get services', { account: `ops:${name}`, namespace: 'ops' }), as(name))),
      );
    expect((await explainAll()).flat().map(({ state }) => state)).toEqual(names.map(() => 'active'));
    await explainAll();
    for (const path of ['subjectaccessreviews', 'clusterrolebindings', 'roles', 'serviceaccounts']) {
      expect(proxy().urls(new RegExp(`/${path}`)), path).toHaveLength(1);
    }
  });

  test('a dead cluster leaves a refusal unverified, with its fix', async () => {
    proxy().inject('reset');
    const [finding] = await project({ 'rbac.yaml': yamlOf(...installed) }, connect(proxy().kubeconfig)).explain(
      blocked(),
    );
    expect(finding).toMatchObject({ state: 'unverified', fixes: [{ safe: true }] });
    expect(finding.evidence).toContainEqual(expect.stringContaining('could not be asked'));
  });
});
