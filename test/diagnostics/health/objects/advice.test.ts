import { expect, test } from 'vitest';
import { knownCause } from '../../../../src/diagnostics/health/objects/live-finding';
import { podCauses } from '../../../../src/diagnostics/health/objects/pod-causes';
import { podOf } from '../../../../src/diagnostics/health/pods/pod';
import { statusFindings } from '../../../../src/diagnostics/health/pods/status-findings';
import { closestTo } from '../../../../src/diagnostics/installs/links/closest-pods';

const objectOf = (kind: string) => ({ kind, metadata: { namespace: 'shop', name: 'web' } });
const adviceOn = (kind: string, message: string) => knownCause(objectOf(kind), message).explanation;

test('a missing key leads to the keys of the Secret', () => {
  const { nextStep } = adviceOn('Pod', "couldn't find key pasword in Secret shop/db");
  expect(nextStep).toBe('See which keys it has: kubectl describe Secret db -n shop');
});

test('only a pod gets a command for a pod', () => {
  const refusal = 'pq: password authentication failed for user "shop"';
  expect(adviceOn('Pod', refusal).nextStep).toMatch(/: kubectl describe pod web -n shop$/);
  expect(adviceOn('Source', refusal).nextStep).toMatch(/^Check which Secret[^:]*\.$/);
});

test('an exception is not blamed on a reconcile', () => {
  expect(adviceOn('Pod', "KeyError: 'DATABASE_URL'").cause).toContain('environment variable');
  expect(adviceOn('Pod', "KeyError: 'size'").cause).toMatch(/^A bug(?!.*reconcile)/);
});

test('a container that exits with 0 has not crashed', () => {
  const state = { waiting: { reason: 'CrashLoopBackOff' } };
  const containerStatuses = [{ name: 'app', restartCount: 6, state, lastState: { terminated: { exitCode: 0 } } }];
  const pod = { ...objectOf('Pod'), spec: { containers: [{ name: 'app' }] }, status: { containerStatuses } };
  const [{ message, explanation }] = statusFindings(podOf(pod), 0);
  expect(message).toContain('keeps exiting without an error');
  expect(explanation.nextStep).toContain('Job');
});

test('an error of no class is no second cause beside a failing probe', () => {
  const causes = podCauses(objectOf('Pod'), [
    { id: 'a', code: 'probe-failed', severity: 'error', message: 'The probe fails.' },
    { id: 'b', code: 'other-error', severity: 'error', message: 'cart is empty', log: { container: 'app' } },
  ]);
  expect(causes).toMatchObject([{ code: 'probe-failed', evidence: [expect.stringContaining('cart is empty')] }]);
});

test('of pods that miss a selector alike, the nearest in spelling are closest', () => {
  const candidates = ['badkey', 'db', 'web'].map((app) => ({ owner: app, labels: { app } }));
  expect(closestTo({ labels: { app: 'wbe' } } as never, candidates as never).pods.owner).toBe('web');
});
