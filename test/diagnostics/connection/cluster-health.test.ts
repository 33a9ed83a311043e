import { describe, expect, test } from 'vitest';
import { checkNodes, stateOf } from '../../../src/diagnostics/connection/nodes';
import { checkPendingPods } from '../../../src/diagnostics/connection/system-pods';
import { servicesOf, webhookUnavailable } from '../../../src/diagnostics/connection/webhooks';
import { adviceOf } from '../../support/diagnosis';

const NOW = Date.parse('2025-01-01T12:00:00Z');

const node = (name, ready, taints = []) =>
  stateOf({ metadata: { name }, spec: { taints }, status: { conditions: [{ type: 'Ready', ...ready }] } });

test('nodes that give the same reason are one finding', () => {
  const silent = { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  const nodes = [
    node('a', silent),
    node('b', { status: 'True' }),
    node('c', silent),
    node('d', { status: 'False', message: 'PLEG is not healthy' }),
  ];
  expect(checkNodes(nodes).map(adviceOf)).toEqual([
    expect.stringMatching(/^Nodes a, c are not ready \(NodeStatusUnknown.*journalctl/),
    expect.stringMatching(/^Node d is not ready \(PLEG is not healthy\).*kubectl describe node d$/),
  ]);
});

describe('a Pending system pod', () => {
  const metadata = { name: 'dns', namespace: 'kube-system', creationTimestamp: '2025-01-01T11:59:30Z' };
  const unplaced = (message) => ({ pod: { metadata, status: { conditions: [{ type: 'PodScheduled', message }] } } });
  const placed = (waiting, warning?) => ({
    pod: { metadata, spec: { nodeName: 'a' }, status: { containerStatuses: [{ state: { waiting } }] } },
    warning,
  });
  const tainted = [
    node('a', { status: 'True' }, [
      { key: 'dedicated', effect: 'NoSchedule' },
      { key: 'soft', effect: 'PreferNoSchedule' },
    ]),
  ];

  test.each([
    [unplaced('1 node(s) had untolerated taint(s).'), tainted, 'does not tolerate: dedicated:NoSchedule.'],
    [
      unplaced('1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }'),
      undefined,
      'want of a network plugin',
    ],
    [unplaced('1 Insufficient cpu. preemption: no taint helps'), tainted, 'No node has room'],
    [unplaced(undefined), [], 'The cluster has no nodes.'],
    [unplaced(undefined), tainted, 'the scheduler is not running'],
    [placed({ reason: 'ContainerCreating' }, 'failed to setup network for sandbox'), tainted, 'No network plugin'],
    [placed({ reason: 'ErrImagePull', message: 'not found' }), tainted, 'its kubelet cannot start it'],
  ])('gets its cause (%#)', (pending, nodes, cause) => {
    expect(checkPendingPods([pending], nodes, NOW).map(({ explanation }) => explanation.cause)).toEqual([
      expect.stringContaining(cause),
    ]);
  });

  test('is given time to start', () => {
    const pending = [placed({ reason: 'ContainerCreating' })];
    expect(checkPendingPods(pending, tainted, NOW)).toEqual([]);
    expect(checkPendingPods(pending, tainted, NOW + 600_000)[0].message).toContain(
      'Pod kube-system/dns is Pending (ContainerCreating).',
    );
  });
});

test('the webhooks of one Service are one finding, about those that block', () => {
  const webhook = (name, rule, more = {}) => ({
    name,
    rules: rule && [rule],
    clientConfig: { service: { namespace: 'policy', name: 'engine' } },
    configuration: { kind: 'ValidatingWebhookConfiguration', name: 'engine' },
    ...more,
  });
  const everything = { operations: ['*'], apiGroups: ['*'], resources: ['*'] };
  const services = servicesOf([
    webhook('audit', everything, { failurePolicy: 'Ignore' }),
    webhook('all', everything, { namespaceSelector: { matchLabels: { policy: 'on' } } }),
    webhook('pods', { operations: ['DELETE'], apiGroups: [''], resources: ['pods'] }, { objectSelector: {} }),
    webhook('idle', undefined),
    webhook('outside', everything, { clientConfig: { url: 'https://hook.invalid' } }),
  ]);
  expect(services.map((service) => webhookUnavailable(service, 'It is gone.').message)).toEqual([
    expect.stringContaining(
      'Webhooks all, pods cannot be called. It is gone. That blocks every change of all resources that it selects, delete of pods.',
    ),
  ]);
});
