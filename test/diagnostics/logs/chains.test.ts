import { describe, expect, test } from 'vitest';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { FORMATS } from './formats';
import { CONFLICT } from './messages';

const REFUSED = 'dial tcp 10.4.0.7:5432: connect: connection refused';

describe('the class is that of the innermost cause', () => {
  test.each([
    [`Error: UPGRADE FAILED: pre-upgrade hooks failed: ${REFUSED}`, 'service-unreachable'],
    ['Error: kustomize build failed: lookup git.example.com: no such host', 'dns-failed'],
    [
      'java.lang.IllegalStateException: no pool\n\tat shop.Pool.open(Pool.java:9)\nCaused by: java.net.UnknownHostException: db',
      'dns-failed',
    ],
    [
      `Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nOSError: [Errno 30] Read-only file system: '/app'`,
      'file-permission',
    ],
  ])('%s', (text, code) => {
    expect(scanLog(text)).toMatchObject([{ code }]);
  });

  test.each([
    [`Error: failed calling webhook "check.example.com": ${REFUSED}`, 'webhook-unavailable'],
    [`Error: Failed to pull image "web:9": ${REFUSED}`, 'image-pull'],
    [`Error: Liveness probe failed: ${REFUSED}`, 'probe-failed'],
  ])('unless the wrapping names who failed: %s', (text, code) => {
    expect(scanLog(text)).toMatchObject([{ code, message: expect.stringContaining('refuse') }]);
  });
});

describe('an unknown error carries its innermost cause', () => {
  const CAUSE = 'the schedule has no window';
  const body = (message: string) => JSON.stringify({ id: 'x'.repeat(400), message });

  test.each([
    ['Go', FORMATS['zap JSON']!(`${'could not reconcile the nightly backup: '.repeat(20)}${CAUSE}`)],
    ['Go, with advice after it', `Error: ${'could not plan: '.repeat(20)}${CAUSE}. ${'Try again. '.repeat(50)}`],
    [
      'Java',
      `java.lang.RuntimeException: sync\nCaused by: a.PlanException: plan\nCaused by: a.PlanException: ${CAUSE}`,
    ],
    ['Python', `Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nValueError: ${CAUSE}`],
    ['the Python client', `ApiException: (400)\nReason: Bad Request\nHTTP response body: ${body(CAUSE)}`],
    ['JSON inside JSON', FORMATS['zap JSON']!(`the planner said ${body(body(CAUSE))}`)],
  ])('%s', (_, text) => {
    const findings = scanLog(text);
    expect(findings).toMatchObject([{ code: 'other-error', message: expect.stringContaining(CAUSE) }]);
    expect(findings[0]?.message.length).toBeLessThanOrEqual(360);
  });
});

test.each([
  [FORMATS.klog!(CONFLICT), 'info'],
  [`Error: UPGRADE FAILED: ${CONFLICT}`, 'error'],
  [`Error from server (Conflict): ${CONFLICT}`, 'error'],
  [FORMATS.klog!(`Helm upgrade failed: ${CONFLICT}`), 'error'],
  [FORMATS.klog!('secret "db" not found'), 'warning'],
  ['Error: secret "db" not found', 'error'],
  [FORMATS.klog!(REFUSED), 'error'],
  [`level=info msg="failed to connect, retrying: ${REFUSED}"`, 'warning'],
  [FORMATS.klog!('the snapshot is corrupt, and falling back to the last one failed too'), 'error'],
  [`command "pg_isready | grep ok" failed: ${REFUSED}`, 'error'],
])('severity follows the outcome: %s', (text, severity) => {
  expect(scanLog(text)).toMatchObject([{ severity }]);
});

test.each([
  'Error: cannot open postgres://kim:a@swordfish.b@db:5432/shop: connection refused',
  'Error: cannot open kim:swordfish@tcp(db:3306)/shop: connection refused',
  'Error: mysql -h db -pswordfish shop: exit status 1',
  'NAME   READY   MESSAGE\nshop   False   cannot clone https://kim:swordfish@git.example.com/shop',
  `- message: 'Liveness probe failed: redis-cli -a swordfish ping'\n  status: "False"\n  type: Ready`,
])('no part of a finding holds the password: %s', (text) => {
  const findings = scanLog(text);
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain('swordfish');
});
