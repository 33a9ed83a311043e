import { expect, test } from 'vitest';
import { settingsOf } from '../../../../src/diagnostics/health/controllers/settings';
import { isWatched, watchScopeOf } from '../../../../src/diagnostics/health/controllers/watch-scope';

const own = { valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } };
const variable = (name: string, value: string | object) => ({
  env: [{ name, ...(typeof value === 'string' ? { value } : value) }],
});

// The operator runs in ops, and the object is in shop.
test.each([
  ['no', variable('WATCH_NAMESPACE', 'a,workshop')],
  ['no', variable('ACME_WATCHED_NAMESPACES', own)],
  ['no', variable('WATCH_NAMESPACE', { valueFrom: { fieldRef: { fieldPath: "metadata.annotations['targets']" } } })],
  ['no', { args: ['--namespace', 'other'] }],
  ['no', { args: ['--watch-namespace=$(HOME)'], ...variable('HOME', own) }],
  ['no', { args: ['--watch-all-namespaces=false'] }],
  ['no', { args: ['--namespaced', '--leader-elect'] }],
  ['no', { command: ['operator', '--namespace=team-*'] }],
  ['no', { envFrom: [{ configMapRef: { name: 'read' } }] }],
  ['no', variable('WATCH_NAMESPACES', { valueFrom: { configMapKeyRef: { name: 'read', key: 'WATCH_NAMESPACE' } } })],
  ['perhaps not', { args: ['--namespace=$(HOME)'], ...variable('HOME', own) }],
  ['perhaps not', { args: ['--deny-namespaces=shop'] }],
  ['yes', variable('WATCH_NAMESPACE', '')],
  ['yes', variable('WATCH_NAMESPACE', '*')],
  ['yes', variable('WATCH_NAMESPACE', 'a, shop')],
  ['yes', variable('WATCH_NAMESPACE', '^(a|shop)$')],
  ['yes', variable('WATCH_NAMESPACE', { valueFrom: { configMapKeyRef: { name: 'settings', key: 'watch' } } })],
  ['yes', variable('POD_NAMESPACE', own)],
  ['yes', { args: ['--namespace=a', '--namespace=s*p'] }],
  ['yes', { args: ['--namespace=ops', '--watch-all-namespaces'] }],
  ['yes', { args: ['--leader-election-namespace=ops', '--cluster-resource-namespace=ops'] }],
  ['yes', { args: ['--namespaces', '--verbose'] }],
  ['yes', { args: ['--namespaced', '--managed-namespace', 'shop'] }],
  ['yes', { args: ['--deny-namespaces=kube-system'] }],
])('%s: %j', (answer, container) => {
  const template = { metadata: { annotations: { targets: 'a' } }, spec: { containers: [{ name: 'm', ...container }] } };
  const scope = watchScopeOf('ops', settingsOf('ops', template, new Map([['read', { WATCH_NAMESPACE: 'a' }]])));
  expect(isWatched(scope, 'shop') ? 'yes' : scope.isCertain ? 'no' : 'perhaps not').toBe(answer);
});
