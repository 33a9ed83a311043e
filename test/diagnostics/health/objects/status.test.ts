import { expect, test } from 'vitest';
import { ownStatusOf } from '../../../../src/diagnostics/health/objects/built-in-status';

const now = Date.parse('2026-01-02T12:00:00Z');
const ago = (minutes: number) => new Date(now - minutes * 60_000).toISOString();
const condition = (type: string, status?: string, reason = '', message = '', more = {}) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: ago(5),
  ...more,
});
const having = (...conditions: object[]) => ({ status: { conditions } });
const READY = condition('Ready', 'True');

function verdictOn({ metadata = {}, ...rest }: { metadata?: object }, hasStatus = true) {
  const object = {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'a', generation: 2, creationTimestamp: ago(60), ...metadata },
    ...rest,
  };
  const { health, findings } = ownStatusOf(object, { hasStatus, now });
  return [health, ...findings.map(({ severity, code }) => `${severity} ${code}`)].join(', ');
}

test.each<[string, object]>([
  [
    'conditions of negative polarity that are false',
    having(READY, condition('Degraded', 'False', 'NoErrors'), condition('Stalled', 'False')),
  ],
  ['a false condition that is a mere fact', having(READY, condition('UpgradeAvailable', 'False', 'UpToDate'))],
  ['a condition that was turned off', having(condition('ScalingActive', 'False', 'ScalingDisabled'))],
  ['a history of conditions that ends well', having(condition('Ready', 'False', 'Error'), READY)],
  [
    'an operation that failed in the past',
    { status: { health: { status: 'Healthy' }, operationState: { phase: 'Failed', finishedAt: ago(90) } } },
  ],
  ['a hash in place of a generation', { status: { observedGeneration: '7d9c5b' } }],
  ['a status of any shape', { status: { conditions: 'none', phase: 3, parts: [null, 4] } }],
])('%s is healthy', (_, object) => {
  expect(verdictOn(object)).toBe('healthy');
});

test.each<[string, object, string]>([
  [
    'Degraded beside Ready',
    having(READY, condition('Degraded', 'True', 'ReplicaLost')),
    'failing, error condition-failed',
  ],
  [
    'two conditions with one message',
    having(condition('Ready', 'False', 'Bad', 'no such chart'), condition('Stalled', 'True', 'Bad', 'no such chart')),
    'failing, error condition-failed',
  ],
  [
    'a message of a log class',
    having(condition('Ready', 'False', 'Bad', 'secrets "db" not found')),
    'failing, error reference-missing',
  ],
  [
    'a condition without a status',
    having(condition('ComparisonError', undefined, '', 'no such path')),
    'failing, error condition-failed',
  ],
  [
    "a condition of one of the status's parts",
    { status: { parents: [having(condition('Accepted', 'False', 'NoMatchingParent')).status] } },
    'failing, error condition-failed',
  ],
  ['a failed phase', { status: { phase: 'Failed' } }, 'failing, error condition-failed'],
  ['an error field', { status: { error: 'the plan is not sold here' } }, 'failing, error condition-failed'],
  ['work under way', having(condition('Ready', 'Unknown', 'Progressing')), 'progressing, warning condition-failed'],
  [
    'work that never ends',
    having(condition('Ready', 'Unknown', 'Progressing', '', { lastTransitionTime: ago(45) })),
    'failing, error condition-failed',
  ],
  ['an unseen change', { status: { observedGeneration: 1, conditions: [READY] } }, 'failing, error not-reconciled'],
  [
    'a failed attempt at the latest change',
    {
      status: {
        observedGeneration: 1,
        conditions: [condition('Ready', 'False', 'Bad', '', { observedGeneration: 2 })],
      },
    },
    'failing, error condition-failed',
  ],
  ['a new object without a status', { metadata: { creationTimestamp: ago(1) } }, 'progressing, warning not-reconciled'],
  [
    'a finalizer',
    { metadata: { deletionTimestamp: ago(9), finalizers: ['example.com/x'] }, ...having(READY) },
    'failing, error stuck-finalizer',
  ],
  [
    'a pod that its node never ends',
    { apiVersion: 'v1', kind: 'Pod', metadata: { deletionTimestamp: ago(9) } },
    'failing, error condition-failed',
  ],
  [
    'a node that has gone quiet',
    {
      apiVersion: 'v1',
      kind: 'Node',
      ...having(condition('Ready', 'Unknown', 'NodeStatusUnknown', 'Kubelet stopped posting node status.')),
    },
    'failing, error node-not-ready',
  ],
])('%s is trouble', (_, object, verdict) => {
  expect(verdictOn(object)).toBe(verdict);
});

const apps = (kind: string, spec: object, status: object) => ({
  apiVersion: 'apps/v1',
  kind,
  spec,
  status: { observedGeneration: 2, ...status },
});
const ONE_READY = { replicas: 1, readyReplicas: 1 };
const budget = (pods: number) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  status: { observedGeneration: 2, expectedPods: pods, currentHealthy: pods },
});
const INGRESS = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' };
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };

test.each<[string, object, object]>([
  [
    'a paused rollout',
    apps('Deployment', { paused: true }, ONE_READY),
    apps('Deployment', { paused: true }, { ...ONE_READY, updatedReplicas: 1 }),
  ],
  [
    'a rollout by deletion',
    apps('StatefulSet', ON_DELETE, ONE_READY),
    apps('StatefulSet', ON_DELETE, { ...ONE_READY, updatedReplicas: 1 }),
  ],
  [
    'a DaemonSet without nodes',
    apps('DaemonSet', {}, {}),
    apps('DaemonSet', {}, { desiredNumberScheduled: 1, numberReady: 1 }),
  ],
  ['a budget without pods', budget(0), budget(1)],
  ['an old Ingress without an address', INGRESS, { ...INGRESS, metadata: { creationTimestamp: ago(1) } }],
  ['an unknown health', { status: { health: { status: 'Unknown' } } }, { status: { health: { status: 'Healthy' } } }],
  ['an unknown verdict', having(condition('Available', 'Unknown')), having(READY, condition('Available', 'Unknown'))],
])('%s is a warning, and its twin is healthy', (_, object, twin) => {
  expect([verdictOn(object), verdictOn(twin)]).toEqual(['progressing, warning condition-failed', 'healthy']);
});

test('a kind that has no status subresource is never "not reconciled"', () => {
  expect([verdictOn({}, false), verdictOn({ status: { observedGeneration: 1 } } as object, false)]).toEqual([
    'healthy',
    'healthy',
  ]);
});

test("a condition's message shows no credential", () => {
  const object = having(condition('Ready', 'False', 'Bad', 'cannot use postgres://shop:hunter2hunter2@db/orders'));
  const status = JSON.stringify(ownStatusOf(object, { hasStatus: true, now }));
  expect(status).toContain('postgres://');
  expect(status).not.toContain('hunter2');
});
