import { expect, test } from 'vitest';
import { reportedFindings, withStatus } from '../../../../src/diagnostics/health/pods/pod-findings';
import { scanLog } from '../../../../src/diagnostics/logs/scan';
import { treeOf } from '../../../support/servers/operators';
import { pod, warning } from '../fixtures';

const NOW = Date.UTC(2030, 0, 1);
const HOUR = 3_600_000;
const CRASHING = { waiting: { reason: 'CrashLoopBackOff' }, lastExit: { code: 2 } };
const PANIC = 'panic: assignment to entry in nil map';

function rowsOf(container, { previousLog = '', warnings = [], state = undefined, ...more } = {}) {
  const subject = pod('a', { containers: [{ name: 'main', restarts: 3, ...container }], ...more });
  const logged = scanLog(previousLog).map((finding) => ({
    ...finding,
    ...(state && { state, severity: 'info' }),
    log: { container: 'main', previous: true },
  }));
  const findings = withStatus(subject, reportedFindings(subject, logged, warnings), warnings, NOW);
  return treeOf({ pods: [{ findings }] })
    .slice(1)
    .map((row) => row.slice(2));
}

test('a crash goes below a named cause, not below whatever was logged last', () => {
  expect(rowsOf(CRASHING, { previousLog: `${PANIC}\nlevel=error msg="could not flush"` })).toEqual([
    'error panic ×1 unverified',
    '  error crash-loop ×3 active',
    expect.stringContaining('other-error'),
  ]);
});

test('a kill for memory is its own cause', () => {
  const killed = { ...CRASHING, lastExit: { code: 137, reason: 'OOMKilled' } };
  expect(rowsOf(killed, { previousLog: PANIC })).toEqual(['error panic ×1 unverified', 'error crash-loop ×3 active']);
});

test('a crash that outlives its logged cause stays in view', () => {
  expect(rowsOf(CRASHING, { previousLog: PANIC, state: 'resolved' })).toEqual([
    'error crash-loop ×3 active',
    'info panic ×1 resolved',
  ]);
});

test('a crash and its cause are resolved once the container has run for a while', () => {
  const runningFor = (ms) => rowsOf({ running: { since: NOW - ms }, lastExit: { code: 2 } }, { previousLog: PANIC });
  expect(runningFor(1000)).toEqual(['error panic ×1 unverified', '  warning crash-loop ×3 unverified']);
  expect(runningFor(HOUR)).toEqual(['info panic ×1 resolved', '  info crash-loop ×3 resolved']);
});

test('a clean exit is no crash', () => {
  expect(rowsOf({ init: true, exit: { code: 0 }, lastExit: { code: 1 } })).toEqual([]);
});

test('the status and its events make one finding, and the events end with it', () => {
  const warnings = [warning({}, { reason: 'BackOff', message: 'Back-off restarting failed container main' })];
  expect(rowsOf(CRASHING, { warnings })).toEqual(['error crash-loop ×3 active']);
  expect(rowsOf({ running: {} }, { warnings })).toEqual([]);
});

test.each([
  ['FailedMount', 'Unable to attach or mount volumes: timed out waiting for the condition', 'volume-unavailable'],
  ['FailedMount', 'MountVolume.SetUp failed for volume "tls" : secret "tls" not found', 'reference-missing'],
])('%s is an error while the pod is Pending, and resolved once it is Ready: %s', (reason, message, code) => {
  const warnings = [warning({}, { reason, message })];
  expect(rowsOf({}, { warnings, phase: 'Pending', ready: false })).toEqual([`error ${code} ×1 active`]);
  expect(rowsOf({ running: {} }, { warnings })).toEqual([`info ${code} ×1 resolved`]);
});

test('a pod that runs is a finding once it has had the time to become Ready', () => {
  const unreadyFor = (ms, more = {}) => rowsOf({ running: { since: NOW - ms }, ...more }, { ready: false });
  expect(unreadyFor(30_000)).toEqual([]);
  expect(unreadyFor(HOUR / 2, { startupMs: HOUR })).toEqual([]);
  expect(unreadyFor(HOUR / 2)).toEqual(['error probe-failed ×1 active']);
  expect(unreadyFor(HOUR / 2, { ready: true })).toEqual(['error probe-failed ×1 active']);
});

test("a pod that is not Ready is one finding with its probe's event", () => {
  const message = 'Readiness probe failed: HTTP probe failed with statuscode: 503';
  const warnings = [warning({}, { reason: 'Unhealthy', message, count: 40 })];
  expect(rowsOf({ running: { since: NOW - HOUR } }, { ready: false, warnings })).toEqual([
    'error probe-failed ×40 active',
  ]);
});
