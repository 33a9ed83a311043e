import { describe, expect, test } from 'vitest';
import { operatorLog } from '../../../scripts/bench/operator-log';
import { examplesOf } from '../../../scripts/log-classes/check';
import { LOG_CLASSES } from '../../../src/diagnostics/logs/classes';
import { isSuspect } from '../../../src/diagnostics/logs/classify';
import { classifyMessage, scanLog } from '../../../src/diagnostics/logs/scan';
import { refusalOf } from '../../../src/diagnostics/rbac/refusals/refusal';
import { FORMATS } from './formats';
import { CONFLICT, REFUSAL, UNREACHABLE } from './messages';

describe.each(LOG_CLASSES)('$code', (logClass) => {
  const { code, harmless = [] } = logClass;

  test.each(harmless)('is harmless: $example', ({ example }) => {
    expect(scanLog(FORMATS.klog!(example))).toEqual([]);
  });

  test.each(examplesOf(logClass))('$text', ({ text, facts = {}, wholeLine }) => {
    for (const [name, format] of Object.entries(wholeLine ? { terminal: String } : FORMATS)) {
      expect(scanLog(format(text)), name).toMatchObject([{ code, facts }]);
    }
    const { title, message: said, explanation } = classifyMessage(text)!;
    for (const sentence of [title, said, ...Object.values(explanation!)]) {
      expect(sentence).toMatch(/\w/);
      expect(sentence).not.toContain('undefined');
    }
  });
});

test.each([
  'I0304 10:00:01.000000 1 main.go:9] Waiting for caches to sync for backup',
  'I0304 10:00:01.000000 1 main.go:9] Watching for pods in CrashLoopBackOff or ImagePullBackOff',
  'I0304 10:00:01.000000 1 leaderelection.go:248] failed to acquire lease ops/backup',
  'W0304 10:00:01.000000 1 main.go:9] Flag --port has been deprecated',
  'level=info msg="secrets \\"tls\\" not found, creating it"',
  'level=debug msg="retry policy" on="connection refused, Unauthorized, panic" level_on_failure=error',
  '{"level":"info","msg":"done","error":null,"config":{"level":"error"}}',
  '{"ts":1741082401000,"v":0,"msg":"cannot be sure yet, failed to 0 nodes: ok"}',
  'namespaces "shop" already exists, skipping',
  'client.go:9: [debug] Ignoring delete failure for "migrate" batch/v1, Kind=Job: jobs.batch "migrate" not found',
  'level=info msg="Made a self-signed certificate for kubernetes.default.svc"',
  'Error: <nil>',
  ...['<nil>', 'nil', 'null', 'none', '0'].map((nothing) => `the job ended with error: ${nothing}`),
  '2025/03/04 10:00:01 Setting the log level to ERROR',
  'log_entries_total{level="error"} 0',
  'NAME      STATUS    MESSAGE   ERROR',
  'localhost : ok=4 changed=1 unreachable=0 failed=0',
  '  --strict   If the server is unable to start: exit. Use level=error to see why.',
  '  Normal  Pulled  4s  kubelet  Successfully pulled image "errors:1"',
  'kim@laptop:~$ kubectl logs backup-0 | grep "leader election lost"',
])('leaves alone: %s', (line) => {
  expect(scanLog(line)).toEqual([]);
});

test.each([
  ['The Backup "nightly" is invalid: ', 'invalid-object', { kind: 'Backup' }],
  ['* spec.ports[0].name: Too long: may not be more than 15 bytes', 'invalid-object', { field: 'spec.ports[0].name' }],
  ['* rules[0].verbs: Required value', 'invalid-object', { field: 'rules[0].verbs' }],
  ['Warning: unknown field "spec.tempalte"', 'invalid-object', { field: 'spec.tempalte', wording: 'dropped' }],
  ['Warning: annotation "example.com/class" is deprecated, use the field', 'api-deprecated', {}],
  ['Exception when calling BatchV1Api->list_namespaced_job: (403)', 'rbac-forbidden', {}],
  ['pods "a" is forbidden: Failed quota: small: must specify cpu', 'quota-exceeded', { quota: 'small' }],
  ['Get https://10.0.0.1:6443/api: cannot validate certificate for 10.0.0.1', 'tls-untrusted', {}],
  ['Backup is deprecated, use Snapshot {"code": 299, "agent": "-"}', 'api-deprecated', {}],
  ['stopping: leader lease lost', 'leader-election-lost', {}],
  ['the job ended with error: disk full', 'other-error', {}],
  ['Error: POST https://10.0.0.1:6443/deploy.Service/Create failed with status code 403', 'credentials-refused', {}],
  ['Error: validation: chart.metadata.name "A b" is invalid', 'other-error', {}],
])('reads one line of a terminal: %s', (line, code, facts) => {
  expect(scanLog(line)).toMatchObject([{ code, facts }]);
});

test('no phrase is so common that everyday lines are parsed for it', () => {
  const lines = [...operatorLog(200_000)].join('').split('\n');
  expect(lines.filter((line) => !line.includes('Reconciler error') && isSuspect(line))).toEqual([]);
});

test('an error field makes an info entry a complaint', () => {
  const entry = JSON.stringify({ level: 'info', msg: 'Trying again', error: 'services "web" already exists' });
  expect(scanLog(entry)).toMatchObject([{ code: 'already-exists' }]);
});

test('finds a cause in an info entry', () => {
  for (const cause of [REFUSAL, UNREACHABLE, CONFLICT, 'cannot read the log: pods "web" not found']) {
    expect(scanLog(JSON.stringify({ level: 'info', msg: cause }))).toMatchObject([
      { code: classifyMessage(cause)?.code },
    ]);
  }
});

test.each([
  ['W0304 10:00:01.000000 1 a.go:1] cannot rotate the key', 'warning'],
  ['  Warning  Unhealthy  4s  kubelet  The container hung', 'warning'],
  ['{"level":50,"msg":"rotation stopped"}', 'error'],
  ['2025-03-04 10:00:01.000000 E | op: rotation stopped', 'error'],
  ['Error: UPGRADE FAILED: another operation is in progress', 'error'],
  ['E0304 10:00:01.000000 1 a.go:1] "Streaming ended with an error, falling back to a list"', 'error'],
  ['✗ health check did not pass', 'error'],
  ['2025/03/04 10:00:01 failed to rotate the key: disk full', 'error'],
])('hides no unknown error: %s', (line, severity) => {
  expect(scanLog(line)).toMatchObject([{ code: 'other-error', severity }]);
});

describe('the words point at the cause', () => {
  const said = (line: string) => classifyMessage(line)?.message;

  test('a refusal', () => {
    expect(said(REFUSAL)).toBe('ServiceAccount ops/backup may not list secrets in namespace shop.');
    expect(classifyMessage(REFUSAL)?.explanation?.nextStep).toContain(
      'kubectl auth can-i list secrets -n shop --as=system:serviceaccount:ops:backup',
    );
  });

  test('an unknown resource type, by how widely it is served', () => {
    const unknown = (name: string) => said(`the server doesn't have a resource type "${name}"`);
    expect(unknown('svc')).toMatch(/every cluster has.*localhost:8080/);
    expect(unknown('deployments')).toMatch(/built in, so suspect the login/);
    expect(unknown('backups')).toMatch(/CRD/);
  });

  test('missing metrics may be harmless', () => {
    expect(classifyMessage('Metrics API not available')).toMatchObject({
      severity: 'warning',
      message: expect.stringMatching(/not installed.*harmless/),
    });
  });
});

describe("a stranger's text", () => {
  test.each([
    ['namespace', REFUSAL.replace('"shop"', '"shop;reboot"')],
    ['resource', REFUSAL.replace('"secrets" in', '"$(reboot)" in')],
    ['verb', REFUSAL.replace('cannot list', 'cannot list;reboot')],
    ['group', REFUSAL.replace('group ""', 'group "a,b"')],
    ['namespace', REFUSAL.slice(0, -20)],
  ])('gives no permission without a valid %s', (part, line) => {
    const finding = classifyMessage(line)!;
    expect(finding.facts).toEqual({ ...classifyMessage(REFUSAL)!.facts, [part]: undefined, incomplete: 'true' });
    expect(finding.message).not.toContain('cluster scope');
    expect(refusalOf(finding, undefined)).toBeUndefined();
  });

  test('may name wildcards, which are quoted in a command', () => {
    const finding = classifyMessage('User "kim" cannot * resource "*" in API group "*" at the cluster scope');
    expect(finding?.facts).toEqual({ user: 'kim', verb: '*', resource: '*', group: '*' });
    expect(finding?.explanation?.nextStep).toContain("can-i '*' '*.*' -A");
  });

  test('is quoted in a command, or left out of it', () => {
    const nextStep = (user: string) => classifyMessage(REFUSAL.replace(/system:[^"]+/, user))?.explanation?.nextStep;
    expect(nextStep('oidc|kim lee')).toMatch(/--as='oidc\|kim lee'$/);
    expect(nextStep('$(reboot)')).not.toContain('reboot');
  });

  test('loses its credentials and terminal escapes', () => {
    const findings = scanLog('Error: login with password=swordfish refused\x1b]0;title\x07 \\u001b[2J\x08');
    expect(findings).toHaveLength(1);
    const { history, ...rest } = findings[0]!;
    expect(JSON.stringify([rest, history?.key])).not.toMatch(/swordfish|\\u001b|\\b/);
    expect(history?.sample).toBe('Error: login with password=[masked] refused \\u001b[2J');
  });
});
