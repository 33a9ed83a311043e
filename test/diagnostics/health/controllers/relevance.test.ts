import { expect, test } from 'vitest';
import { ControllerLog } from '../../../../src/diagnostics/health/controllers/controller-log';
import { Mentions } from '../../../../src/diagnostics/health/controllers/mentions';
import { blockingErrors, currentErrors } from '../../../../src/diagnostics/health/controllers/relevance';
import { waitsForLease } from '../../../../src/diagnostics/health/controllers/state';
import { workloadFrom } from '../../../../src/diagnostics/health/controllers/workload';
import { refusal } from '../../../support/servers/operators';
import { at, KINDS, widget } from './widget';

const entry = (name: string, fields: object) =>
  JSON.stringify({ level: 'info', controllerKind: 'Widget', namespace: 'shop', name, ...fields });
const failure = (error: string, name = 'web', more = {}) =>
  entry(name, { level: 'error', msg: 'Reconciler error', error, ...more });
const DATABASE = failure('dial tcp 10.0.0.7:5432: connect: connection refused');
const QUOTA = failure(
  'pods "web-0" is forbidden: exceeded quota: small, requested: pods=1, used: pods=1, limited: pods=1',
);
const UNAUTHORIZED = 'E0105 10:02:00.000000 1 reflector.go:1] Failed to watch *v1.Widget: Unauthorized';
const CHANGED = { generation: 2, managedFields: [{ manager: 'kubectl', time: at(5), fieldsV1: { 'f:spec': {} } }] };

/** `log` is by minute, and it is now minute 10. */
function read(log: Record<number, string>, resource = widget(), hasCrashed = false) {
  const lines = Object.entries(log).map(([minute, text]) => `${at(Number(minute))} ${text}\n`);
  const {
    findings,
    awaitedLease,
    succeededAt = 0,
    mentionedAt = 0,
    workedAt = 0,
  } = new ControllerLog(lines, resource, new Mentions(resource, KINDS), hasCrashed);
  const activity = { succeededAt, mentionedAt, workedAt };
  const codes = [
    ...blockingErrors(findings.ofProgram, resource, activity, Date.parse(at(10))),
    ...currentErrors(findings.ofObject, resource, activity),
  ].map(({ severity, code }) => `${severity} ${code}`);
  return { codes, findings, awaitedLease };
}

test('an error stands until the object itself is reconciled, in a later pass', () => {
  const done = (name: string, more = {}) => entry(name, { msg: 'Reconciled', ...more });
  expect(read({ 2: DATABASE, 3: done('web-2') }).codes).toEqual(['error service-unreachable']);
  expect(read({ 2: DATABASE, 3: done('web') }).codes).toEqual([]);
  const pass = { reconcileID: 'a' };
  expect(read({ 2: failure('no size', 'web', pass), 3: done('web', pass) }).codes).toEqual(['error other-error']);
});

test('an error that another has replaced is over, and two that alternate are not', () => {
  expect(read({ 2: DATABASE, 3: QUOTA, 4: QUOTA }).codes).toEqual(['error quota-exceeded']);
  expect(read({ 2: DATABASE, 3: QUOTA, 4: DATABASE, 5: QUOTA }).codes).toHaveLength(2);
});

test('an error of an earlier generation, or of an earlier object of that name, is no cause', () => {
  expect(read({ 0: DATABASE }).codes).toEqual([]);
  expect(read({ 2: DATABASE }, widget(CHANGED)).codes).toEqual(['info service-unreachable']);
  expect(read({ 2: DATABASE }, widget(CHANGED, { observedGeneration: 2 })).codes).toEqual([]);
  expect(read({ 2: DATABASE, 6: DATABASE }, widget(CHANGED)).codes).toEqual(['error service-unreachable']);
});

test('an error that names no object counts if it stops the controller, and nothing has been done since', () => {
  const timeout = JSON.stringify({
    ...{ level: 'error', msg: 'Could not wait for Cache to sync', controllerKind: 'Gadget' },
    error: 'failed to wait for gadget caches to sync: timed out waiting for cache to be synced',
  });
  expect(read({ 9: timeout }).codes).toEqual(['error cache-sync-timeout']);
  expect(read({ 9: UNAUTHORIZED }).codes).toEqual(['error unauthorized']);
  expect(read({ 2: UNAUTHORIZED, 3: entry('api', { msg: 'Reconciled' }) }).codes).toEqual([]);
  expect(read({ 9: refusal('ops/acme', 'list', 'secrets') }).codes).toEqual(['error rbac-forbidden']);
  expect(read({ 9: refusal('ops/acme', 'create', 'events') }).codes).toEqual([]);
  expect(read({ 9: 'ERROR could not send telemetry: 500 Internal Server Error' }).codes).toEqual([]);
});

test('a refused list is only a warning where the controller gets to the object all the same', () => {
  const refused = refusal('ops/acme', 'list', 'secrets');
  expect(read({ 2: refused, 3: QUOTA, 9: refused }).codes).toEqual(['warning rbac-forbidden', 'error quota-exceeded']);
});

test("a crashed run's last error belongs to the program, whichever object it names", () => {
  const log = { 2: failure('no size', 'api') };
  expect(read(log, widget(), true).findings.ofProgram).toHaveLength(1);
  expect(read(log, widget(), false).findings.ofProgram).toEqual([]);
});

test.each([
  'I0105 10:02:00.000000 1 leaderelection.go:250] attempting to acquire leader lease locks/1a2b.acme.io...',
  'I0105 10:02:00.000000 1 leaderelection.go:258] "Attempting to acquire leader lease..." lock="locks/1a2b.acme.io"',
])('a controller waits for a lease that a stranger holds: %s', (attempt) => {
  const workload = workloadFrom('Deployment', { metadata: { namespace: 'ops', name: 'acme' } });
  const leases = [{ namespace: 'locks', name: '1a2b.acme.io', holder: 'laptop_77' }];
  const messageAt = (minute: number) =>
    waitsForLease(workload, read({ 2: attempt }).awaitedLease, leases, Date.parse(at(minute)))?.message;
  expect(messageAt(3)).toBeUndefined();
  expect(messageAt(10)).toBe('Deployment ops/acme has waited 8 min for Lease locks/1a2b.acme.io, which laptop holds.');
  expect(read({ 2: attempt, 3: 'successfully acquired lease locks/1a2b.acme.io' }).awaitedLease).toBeUndefined();
});
