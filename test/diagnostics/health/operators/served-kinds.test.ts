import { expect, test } from 'vitest';
import { sampleOf } from '../../../../src/diagnostics/health/operators/clients';
import { customWritesOf } from '../../../../src/diagnostics/health/operators/evidence';
import { ResourceTally } from '../../../../src/diagnostics/health/operators/resource-tally';
import { operatedKinds } from '../../../../src/diagnostics/health/operators/served-kinds';
import { rule } from '../../../support/servers/operators';
import { owner, pod } from '../fixtures';

function served(kind: string, group: string, version = 'v1') {
  const resource = `${kind.toLowerCase()}s`;
  const common = { namespaced: true, verbs: ['list'], subresources: ['status'], shortNames: [] };
  return { apiVersion: `${group}/${version}`, group, kind, resource, ...common };
}

const KINDS = [served('Repo', 'source.io'), served('Repo', 'source.io', 'v1beta1'), served('Release', 'helm.io')];

function operator(name: string, rules, namespace?: string) {
  const writes = customWritesOf([{ role: { kind: 'ClusterRole', name, rules }, namespace }]);
  return { workload: { kind: 'Deployment', namespace: namespace ?? 'ops', name }, writes };
}

function claims(...operators) {
  return operatedKinds(operators, KINDS).map(({ workload, served, namespaces = [] }) =>
    [workload.name, served.apiVersion, ...namespaces].join(' '),
  );
}

test('controllers that share one role are told apart by their names', () => {
  const rules = [rule('source.io', '*', '*'), rule('helm.io', '*', '*')];
  expect(claims(operator('source-controller', rules), operator('helm-controller', rules))).toEqual([
    'source-controller source.io/v1',
    'helm-controller helm.io/v1',
  ]);
});

test('an operator does not serve a kind that it only creates or makes use of', () => {
  const user = operator('user', [rule('helm.io', 'releases/status', 'patch'), rule('source.io', 'repos', '*')]);
  expect(claims(user, operator('creator', [rule('source.io', 'repos', 'create')]))).toEqual(['user helm.io/v1']);
});

test('an operator that is bound in one namespace serves only there', () => {
  const rules = [rule('helm.io', 'releases/status', 'update')];
  expect(claims(operator('a', rules, 'red'), operator('b', rules, 'blue'))).toEqual([
    'a helm.io/v1 red',
    'b helm.io/v1 blue',
  ]);
});

test('of very many failing resources, a thousand are judged and twenty are kept', () => {
  const tally = new ResourceTally(KINDS[0]);
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'Failed' }] };
  const objects = Array.from({ length: 1001 }, (_, index) => ({ metadata: { name: `r${index}` }, status }));
  tally.add(objects, Date.now());
  expect([tally.hasOverflowed, tally.result.failingCount, tally.result.failing.length]).toEqual([true, 1000, 20]);
});

test('a failure is over once its owner has made a healthy successor, but not beside an older replica', () => {
  const at = (hour: number) => `2026-01-02T0${hour}:00:00Z`;
  const made = (name: string, created: number, status: string, changed = created) => ({
    metadata: { name, creationTimestamp: at(created), ownerReferences: [{ uid: 'owner' }] },
    status: { conditions: [{ type: 'Ready', status, reason: 'Done', lastTransitionTime: at(changed) }] },
  });
  const tally = new ResourceTally(KINDS[0]);
  tally.add([made('www-1', 1, 'False'), made('db-0', 1, 'False', 3), made('api-1', 1, 'False')], Date.parse(at(9)));
  tally.add([made('www-2', 2, 'True'), made('db-1', 2, 'True')], Date.parse(at(9)));
  expect(tally.result.failing.map(({ name }) => name)).toEqual(['db-0', 'api-1']);
});

test.each([
  ['verdict', [], 1],
  ['details', ['status'], 0],
  ['free', ['status'], 1],
  ['undeclared', [], 0],
] as const)(
  'where no object has a status, a %s one with the subresources %j gives %i',
  (declared, subresources, count) => {
    const tally = new ResourceTally({ ...KINDS[0], subresources });
    tally.add([{ metadata: { name: 'a' } }], Date.now());
    tally.declared = declared;
    expect(tally.result.failingCount).toBe(count);
  },
);

test('on a cluster with very many clients, each workload is read before any second replica', () => {
  const clients = Array.from({ length: 310 * 2 }, (_, index) => ({
    pod: pod(`p${index}`, { owner: owner('DaemonSet', `d${index % 310}`), ready: index !== 619 }),
    evidence: [],
  }));
  const { read, workloadsLeftOut } = sampleOf(clients);
  expect([new Set(read.map(({ pod }) => pod.owner.name)).size, read.length, workloadsLeftOut]).toEqual([300, 300, 10]);
  expect(read[0]).toMatchObject({ pod: { name: 'p619' }, unread: { count: 1, notReady: 0 } });
});
