import { expect, test } from 'vitest';
import { chooseAmong, competition } from '../../../../src/diagnostics/health/controllers/candidates';
import { otherHolders, rightsOf } from '../../../../src/diagnostics/health/controllers/rights';
import { workloadFrom } from '../../../../src/diagnostics/health/controllers/workload';
import { userOf } from '../../../../src/diagnostics/rbac/policy';
import { rule } from '../../../support/servers/operators';
import { WIDGET, widget } from './widget';

const STATUS = [rule('toys.acme.io', 'widgets/status', 'patch')];
const WHOLE_GROUP = [rule('toys.acme.io', '*', '*')];
const AT_WORK = { reconcilesKind: true, namesObject: true, asksForKind: false };

function policyOf(rules: object[], subjects: object[], name = 'role') {
  const role = { kind: 'ClusterRole', name, rules };
  return { roles: [role], bindings: [{ kind: 'ClusterRoleBinding', name, roleRef: role, subjects }] };
}

/** A running Deployment, whose account shares its binding with those of `sharedWith`. */
function deployment(name: string, rules: object[], { sharedWith = [], metadata = {}, role = 'role', ...more } = {}) {
  const spec = { serviceAccountName: name, containers: [{ name: 'main', image: 'example.com/program:1' }] };
  const workload = workloadFrom('Deployment', {
    metadata: { namespace: 'ops', name, ...metadata },
    spec: { selector: {}, template: { spec } },
  });
  const subjects = [name, ...sharedWith].map((each) => ({ kind: 'ServiceAccount', namespace: 'ops', name: each }));
  const rights = rightsOf(policyOf(rules, subjects, role), WIDGET).get(userOf(workload.account));
  return { workload, rights, isRunning: true, ...more };
}

function choose(candidates, reporters: string[] = []) {
  return chooseAmong(candidates, { resource: widget(), reporters }).map(({ workload }) => workload.object.name);
}

test('those that may write everything, or only read or apply the kind, are no controllers', () => {
  const bystanders = [
    deployment('gitops-controller', [rule('*', '*', '*')]),
    deployment('pipeline', WHOLE_GROUP, { role: 'edit' }),
    deployment('monitor', [rule('toys.acme.io', 'widgets', 'list', 'watch')]),
    deployment('rollout-controller', [rule('toys.acme.io', 'widgets', 'update', 'watch')]),
    deployment('widget', []),
    deployment('widget-operator', [rule('rival.io', 'widgets/status', 'update')]),
  ];
  expect(choose(bystanders, ['gitops'])).toEqual([]);
  expect(choose([...bystanders, deployment('maker', STATUS)])).toEqual(['maker']);
});

test('without a rule for the kind, a name or an event shows the controller', () => {
  expect(choose([deployment('acme-operator', [])])).toEqual(['acme-operator']);
  expect(choose([deployment('maker-controller', [])])).toEqual([]);
  expect(choose([deployment('maker-controller', [])], ['maker'])).toEqual(['maker-controller']);
});

test('of a suite that shares one role, only the one that is named for the kind counts, even if it is gone', () => {
  const sibling = deployment('gadget-controller', WHOLE_GROUP, { sharedWith: ['widget-controller'] });
  const own = deployment('widget-controller', WHOLE_GROUP, { sharedWith: ['gadget-controller'], isRunning: false });
  expect(choose([sibling, own])).toEqual(['widget-controller']);
  expect(choose([sibling])).toEqual([]);
});

test('its webhook, and what it runs for a resource, do not stand in for an operator that is down', () => {
  const metadata = { ownerReferences: [{ apiVersion: 'toys.acme.io/v1', kind: 'Widget', name: 'web' }] };
  const others = [deployment('widget-operator-webhook', STATUS), deployment('web-widget', STATUS, { metadata })];
  expect(choose([...others, deployment('maker', STATUS, { isRunning: false })])).toEqual(['maker']);
});

test('an old install that is down yields to one at work, and two at work compete', () => {
  const [blue, green] = ['blue', 'green'].map((name) => deployment(name, STATUS, { log: AT_WORK }));
  expect(choose([deployment('widget-operator', STATUS, { isRunning: false }), blue])).toEqual(['blue']);
  expect(choose([blue, green])).toEqual(['blue', 'green']);
  expect(competition([blue], widget())).toEqual([]);
  expect(competition([blue, green], widget())).toMatchObject([
    { message: 'Deployment ops/blue and Deployment ops/green each reconcile Widget web.' },
  ]);
});

test('a program outside the cluster may hold the role, and a person does not count as one', () => {
  const subjects = ['cloud:widgets', 'kim@example.com'].map((name) => ({ kind: 'User', name }));
  expect(otherHolders(policyOf(STATUS, subjects), WIDGET)).toEqual(['User cloud:widgets']);
});
