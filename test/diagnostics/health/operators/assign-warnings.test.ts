import { expect, test } from 'vitest';
import { assignWarnings } from '../../../../src/diagnostics/health/operators/assign-warnings';
import { warningEventOf } from '../../../../src/diagnostics/health/pods/warning-event';
import { pod, warning } from '../fixtures';

function operator(name, workload, { writes = [], namespace = 'ops', leads = false } = {}) {
  return {
    pod: pod(name, { namespace }),
    workload: { kind: 'Deployment', namespace, name: workload },
    writes: writes.map((resource) => ({ group: 'example.com', resource })),
    lease: leads ? { holder: `${name}_1` } : undefined,
  };
}

const OPERATORS = [
  operator('policy-a', 'policy', { writes: ['policies/status', 'reports'] }),
  operator('policy-b', 'policy', { writes: ['policies/status', 'reports'], leads: true }),
  operator('audit-a', 'audit', { writes: ['policies', 'reports'] }),
  operator('east-a', 'tenant', { writes: ['tenants'], namespace: 'east' }),
  operator('west-a', 'tenant', { writes: ['tenants'], namespace: 'west' }),
];
const custom = (kind, namespace = 'shop') => ({ apiVersion: 'example.com/v1', kind, namespace });

test.each([
  ['on its pod', warning({ name: 'policy-a', uid: 'policy-a' }), ['policy-a']],
  ['on an earlier pod of that name', warning({ name: 'policy-a', uid: 'earlier' }), []],
  ['on another pod', warning({ name: 'web' }, { reporter: 'kubelet', instance: 'node-1' }), []],
  ['that names its pod as the reporter', warning(custom('Policy'), { instance: 'auditor-audit-a' }), ['audit-a']],
  ['that names its workload as the reporter', warning({ kind: 'Secret' }, { reporter: 'audit' }), ['audit-a']],
  ['on a kind whose status it writes, for the leader', warning(custom('Policy')), ['policy-b']],
  ['on a kind that several write', warning(custom('Report')), []],
  ['in the namespace of one of its copies', warning(custom('Tenant', 'west')), ['west-a']],
])('an event %s', (_, event, names) => {
  expect([...assignWarnings(OPERATORS, [event]).keys()].map(({ pod }) => pod.name)).toEqual(names);
});

test('an event of the newer API keeps its count, times and reporter', () => {
  const event = {
    metadata: {},
    involvedObject: { kind: 'Pod', name: 'a' },
    source: {},
    firstTimestamp: null,
    eventTime: '2030-01-01T00:00:00.000000Z',
    series: { count: 4, lastObservedTime: '2030-01-01T00:05:00.000000Z' },
    reportingComponent: 'audit',
  };
  const firstSeen = Date.UTC(2030, 0, 1);
  expect(warningEventOf(event)).toMatchObject({
    count: 4,
    firstSeen,
    lastSeen: firstSeen + 300_000,
    reporter: 'audit',
  });
});
