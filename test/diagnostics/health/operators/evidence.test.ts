import { expect, test } from 'vitest';
import { findCandidates } from '../../../../src/diagnostics/health/operators/candidates';
import { evidenceOf } from '../../../../src/diagnostics/health/operators/evidence';
import { parseSelector } from '../../../../src/diagnostics/health/operators/selector';
import { owner, pod } from '../fixtures';

const role = (group, resource, verb, name = 'a-role') => ({
  kind: 'ClusterRole',
  name,
  rules: [{ apiGroups: [group], resources: [resource], verbs: [verb] }],
});
const WRITER = role('example.com', 'databases/status', 'patch');
const DATABASE = owner('Database', 'shop', 'example.com/v1');

/** The names of the pods that count as operators, if every account holds `role`. */
function operatorsAmong(pods, { role = undefined, leases = [], owners = {}, selector = '' } = {}) {
  const selectors = selector ? [parseSelector(selector)] : [];
  return findCandidates({ pods, leases, selectors, rolesOf: () => (role ? [{ role }] : []) })
    .filter((candidate) => evidenceOf(candidate, owners).length > 0)
    .map((candidate) => candidate.pod.name);
}

test.each([
  ['writes a custom resource', role('example.com', 'databases', 'update'), true],
  ['writes its status', WRITER, true],
  ['may do anything in a custom group', role('example.com', '*', '*'), true],
  ['writes a custom resource in a k8s.io group', role('gateway.networking.k8s.io', 'gateways/status', 'update'), true],
  ['only watches one', role('example.com', 'databases', 'watch'), false],
  ['only scales one', role('example.com', 'databases/scale', 'update'), false],
  ['writes built-in kinds', role('apps', 'deployments', 'update'), false],
  ['is an administrator', role('*', '*', '*'), false],
  ['holds the edit role, which gathers CRDs', role('example.com', 'databases', 'update', 'edit'), false],
])('a pod that %s', (_, role, counts) => {
  expect(operatorsAmong([pod('a')], { role })).toHaveLength(Number(counts));
});

test('jobs, finished pods and static pods count by a selector alone', () => {
  const pods = [
    pod('hook-operator', { owner: owner('Job', 'hook-operator', 'batch/v1'), labels: { tier: 'glue' } }),
    pod('evicted-operator', { phase: 'Failed' }),
    pod('kube-controller-manager', { owner: owner('Node', 'node-1', 'v1') }),
  ];
  expect(operatorsAmong(pods, { role: WRITER })).toEqual([]);
  expect(operatorsAmong(pods, { selector: 'tier=glue' })).toEqual(['hook-operator']);
});

test('a role on the default account does not mark every pod of its namespace', () => {
  const asDefault = (name) => pod(name, { serviceAccount: 'default' });
  expect(operatorsAmong([asDefault('web'), asDefault('db-operator')], { role: WRITER })).toEqual(['db-operator']);
  expect(operatorsAmong([asDefault('sync')], { role: WRITER })).toEqual(['sync']);
});

test('a name or a label must end in the word', () => {
  const pods = [
    pod('operator-docs'),
    pod('cooperator'),
    pod('a', { labels: { 'app.kubernetes.io/managed-by': 'db-operator' } }),
    pod('b', { labels: { 'app.kubernetes.io/name': 'db-operator' } }),
  ];
  expect(operatorsAmong(pods)).toEqual(['b']);
  const replica = pod('db-controller-5f-x', { owner: owner('ReplicaSet', 'db-controller-5f') });
  expect(operatorsAmong([replica], { owners: { workload: owner('Deployment', 'db-controller') } })).toHaveLength(1);
});

test('what a custom resource owns is no operator, unless it writes other kinds or the owner only deploys it', () => {
  const pods = [pod('shop-operator')];
  const leases = [{ namespace: 'ops', name: 'primary', holder: 'shop-operator' }];
  expect(operatorsAmong(pods, { role: WRITER, leases, owners: { managedBy: DATABASE } })).toEqual([]);
  const users = role('example.com', 'databaseusers', 'update');
  expect(operatorsAmong(pods, { role: users, owners: { managedBy: DATABASE } })).toHaveLength(1);
  const deployer = owner('ClusterServiceVersion', 'shop.v1', 'operators.coreos.com/v1alpha1');
  expect(
    operatorsAmong(pods, { owners: { workload: owner('Deployment', 'shop-operator'), managedBy: deployer } }),
  ).toHaveLength(1);
});

test('a lease marks its holder and the standby, but no namesake in another namespace', () => {
  const replicas = ['sync-5f-a', 'sync-5f-b'].map((name) => pod(name, { owner: owner('ReplicaSet', 'sync-5f') }));
  const namesake = pod('db-0', { owner: owner('StatefulSet', 'db') });
  const leases = ['sync-5f-a_91c2', 'db-0'].map((holder) => ({ namespace: 'kube-system', name: 'leader', holder }));
  expect(operatorsAmong([...replicas, namesake], { leases })).toEqual(['sync-5f-a', 'sync-5f-b']);
});
