import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operatorLog } from '../../../scripts/bench/operator-log';
import { examplesOf } from '../../../scripts/log-classes/check';
import { LOG_CLASSES } from '../../../src/diagnostics/logs/classes';
import { MAX_LENGTH } from '../../../src/diagnostics/logs/entries/lines';
import { LogScan, scanLog } from '../../../src/diagnostics/logs/scan';
import { FORMATS, PREFIXES } from './formats';
import { REFUSAL, UNREACHABLE } from './messages';

const NOW = Date.parse('2025-06-01T00:00:00Z');
const HEALTHY = 'I0304 10:00:02.000000       1 main.go:9] all is well';

const MANY_LINES: Record<string, [code: string, lines: string[]]> = {
  'a Go panic': [
    'panic',
    [
      'panic: runtime error: invalid memory address or nil pointer dereference [recovered]',
      '\tpanic: runtime error: invalid memory address or nil pointer dereference',
      '[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x1]',
      '',
      'goroutine 7 [running]:',
      'example.com/op/controllers.(*Reconciler).Reconcile(0xc000, {0x1, 0x2})',
      '\t/src/controllers/backup.go:88 +0x1c',
      'created by example.com/op.Start in goroutine 1',
      '\t/src/main.go:20 +0x2f',
    ],
  ],
  "zap's stack": [
    'rbac-forbidden',
    [FORMATS['zap console']!(REFUSAL), 'example.com/op.(*Controller).handleError', '\t/src/controller.go:12'],
  ],
  'a Python traceback': [
    'rbac-forbidden',
    [
      'ERROR:root:Handler stopped',
      'Traceback (most recent call last):',
      '  File "/app/main.py", line 3, in sync',
      '    raise ValueError("leader election lost")',
      'KeyError: 0',
      '',
      'During handling of the above exception, another exception occurred:',
      '',
      'Traceback (most recent call last):',
      '  File "/app/main.py", line 5, in sync',
      'kubernetes.client.exceptions.ApiException: (403)',
      'Reason: Forbidden',
      "HTTP response headers: HTTPHeaderDict({'Content-Type': 'application/json'})",
      `HTTP response body: ${JSON.stringify({ message: REFUSAL })}`,
    ],
  ],
  "Python's printed exception": [
    'rbac-forbidden',
    [
      'Exception when calling CoreV1Api->list_namespaced_secret: (403)',
      'Reason: Forbidden',
      `HTTP response body: ${JSON.stringify({ message: REFUSAL })}`,
    ],
  ],
  "Java's causes": [
    'apiserver-unreachable',
    [
      '2025-03-04 10:00:01 ERROR Operator:41 - Sync stopped',
      'io.fabric8.kubernetes.client.KubernetesClientException: Operation: [list] failed.',
      '\tat com.example.Operator.run(Operator.java:12)',
      'Caused by: java.net.ConnectException: Connection refused',
      '\tat java.base/sun.nio.ch.Net.connect(Net.java:579)',
      '\t... 12 more',
    ],
  ],
  "Helm's advice": [
    'kind-not-served',
    [
      'Error: INSTALLATION FAILED: no matches for kind "Backup" in version "example.com/v1"',
      'ensure CRDs are installed first',
    ],
  ],
  "kubectl's causes": [
    'invalid-object',
    [
      'The Job "a" is invalid: ',
      '* spec.parallelism: Invalid value: -1: must not be negative',
      '* spec.template: Required value',
    ],
  ],
  "Helm's list": [
    'already-exists',
    ['Error: INSTALLATION FAILED: 1 error occurred:', '\t* jobs.batch "a" already exists'],
  ],
  'an escalation': [
    'rbac-escalation',
    [
      'Error: user "kim" (groups=["a"]) is attempting to grant RBAC permissions not currently held:',
      '{APIGroups:[""], Resources:["pods"], Verbs:["get"]}',
      '{APIGroups:[""], Resources:["secrets"], Verbs:["get"]}',
    ],
  ],
  "a policy's reasons": [
    'admission-denied',
    [
      'Error from server: admission webhook "check.example.com" denied the request:',
      '',
      'owners:',
      '  label: "error: none"',
    ],
  ],
  "Ansible's result": [
    'rbac-forbidden',
    [
      'fatal: [localhost]: FAILED! => {',
      '    "changed": false,',
      `    "stderr": ${JSON.stringify(`E0304 10:00:01.000000 1 a.go:1] ${REFUSAL}`)},`,
      `    "msg": ${JSON.stringify(REFUSAL)}`,
      '}',
    ],
  ],
  'a folded status': [
    'rbac-forbidden',
    [`message: '${REFUSAL.replace(' in API', '\n  in API')}'`].flatMap((text) => text.split('\n')),
  ],
};

describe.each(Object.entries(MANY_LINES))('%s is one entry', (_, [code, lines]) => {
  test.each(Object.entries({ nothing: '', ...PREFIXES }))('behind %s', (_, prefix) => {
    const log = [HEALTHY, ...lines, HEALTHY].map((line) => `${prefix}${line}\n`).join('');
    expect(scanLog(log)).toMatchObject([
      {
        code,
        history: { count: 1 },
        range: {
          start: { line: 1, character: prefix.length },
          end: { line: lines.length, character: prefix.length + lines.at(-1)!.length },
        },
      },
    ]);
  });
});

test('errors below a heading are entries of their own', () => {
  const log = `TASK [Look for an error: any] ***\n    "stderr": "error: leader election lost",\n    "stderr": "error: no space left on device",`;
  expect(scanLog(log).map(({ code }) => code)).toEqual(['leader-election-lost', 'disk-full']);
});

test('indented JSON gives its error, and nothing for its level', () => {
  const log = JSON.stringify({ level: 'error', msg: 'Sync stopped', error: REFUSAL }, undefined, 2);
  expect(scanLog(log).map(({ code }) => code)).toEqual(['rbac-forbidden']);
});

test('an entry that names no image joins the one that does', () => {
  const log =
    'Warning  Failed  kubelet  Failed to pull image "web:9": not found\nWarning  Failed  kubelet  Error: ErrImagePull';
  expect(scanLog(log)).toMatchObject([{ facts: { image: 'web:9' }, history: { count: 2 } }]);
  expect(scanLog(`${log}\nError: Failed to pull image "db:1"`)).toHaveLength(3);
});

test('joins the parts of a line that the container runtime cut', () => {
  const line = FORMATS.klog!(REFUSAL);
  const log = `2025-03-04T10:00:01Z stderr P ${line.slice(0, 90)}\n2025-03-04T10:00:01Z stderr F ${line.slice(90)}\n`;
  expect(scanLog(log)).toMatchObject([{ facts: { user: 'system:serviceaccount:ops:backup', namespace: 'shop' } }]);
});

test.each([
  ['five backslashes', REFUSAL.replaceAll('"', '\\\\\\\\\\"')],
  ['smart quotes', REFUSAL.replace(/"([^"]*)"/g, '“$1”')],
  ['CSV', REFUSAL.replaceAll('"', '""')],
  ['lost quotes', REFUSAL.replaceAll('"', '')],
  ['HTML', REFUSAL.replaceAll('"', '&quot;')],
  ["Markdown's links", REFUSAL.replace('"shop"', '"[shop](http://shop/)"')],
  ["grep's colour", REFUSAL.replace('forbidden', '\x1b[01;31m\x1b[Kforbidden\x1b[m\x1b[K')],
])('reads through %s', (_, line) => {
  expect(scanLog(line)[0]?.facts).toEqual(scanLog(REFUSAL)[0]?.facts);
});

test('columns count colour, and UTF-16 units', () => {
  const prefix = '\x1b[32mbackup-0\x1b[0m \x1b[36mmanager\x1b[0m ';
  const line = `${prefix}Error: 备份 🚀 stopped`;
  expect(scanLog(`${line}  \r\n`)[0]?.range).toEqual({
    start: { line: 0, character: prefix.length },
    end: { line: 0, character: line.length },
  });
});

describe('times', () => {
  const seen = (log: string) => new Date(scanLog(log, { now: NOW })[0]!.history!.lastSeen!).toISOString();

  test.each(Object.entries(FORMATS))('in %s', (_, format) => {
    expect(seen(format(REFUSAL))).toBe('2025-03-04T10:00:01.000Z');
  });

  test("the kubelet's comes before the line's own", () => {
    expect(seen(`2024-01-02T03:04:05.678901234Z ${FORMATS['zap JSON']!(REFUSAL)}`)).toBe('2024-01-02T03:04:05.678Z');
  });

  test('klog takes the year of a dated entry, even a later one', () => {
    const log = `E1231 23:59:59.000000 1 a.go:1] ${REFUSAL}\ntime="2022-01-01T00:00:01Z" level=info msg=hello`;
    expect(seen(log)).toBe('2021-12-31T23:59:59.000Z');
  });

  test('klog alone is never in the future', () => {
    expect(seen(`E1130 08:00:00.000000 1 a.go:1] ${REFUSAL}`)).toBe('2024-11-30T08:00:00.000Z');
  });
});

describe('limits', () => {
  test('a long line is read up to the limit, and says so', () => {
    const findings = scanLog(`${HEALTHY}\nError: ${REFUSAL} ${'x'.repeat(MAX_LENGTH)}\n${UNREACHABLE}`);
    expect(findings.map(({ code, range }) => [code, range?.start.line])).toEqual([
      ['rbac-forbidden', 1],
      ['apiserver-unreachable', 2],
      ['limit-exceeded', 1],
    ]);
  });

  test('so is a long entry, but stack frames do not count', () => {
    const codes = (line: string) => scanLog(`Error: stopped\n${line.repeat(5000)}`).map(({ code }) => code);
    expect(codes('  one more reason for it\n')).toEqual(['other-error', 'limit-exceeded']);
    expect(codes('\tat com.example.A.run(A.java:1)\n')).toEqual(['other-error']);
  });
});

describe('properties', () => {
  const errors = LOG_CLASSES.flatMap(examplesOf).map(({ text }) => text);
  const entry = fc.oneof(
    fc
      .tuple(fc.constantFrom(...Object.values(FORMATS)), fc.constantFrom(...errors))
      .map(([format, error]) => format(error)),
    fc.constantFrom(HEALTHY, ...Object.values(MANY_LINES).map(([, lines]) => lines.join('\n'))),
  );
  const log = fc.array(entry, { maxLength: 8 }).map((entries) => entries.join('\n'));
  const options = { keepRanges: true, now: NOW };

  test('chunks, line ends and looking early change nothing', () => {
    fc.assert(
      fc.property(
        log,
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.integer({ min: 20, max: 400 }),
        (text, lineEnd, size) => {
          const saved = text.replaceAll('\n', lineEnd);
          const scan = new LogScan(options);
          for (let at = 0; at < saved.length; at += size) {
            scan.write(saved.slice(at, at + size));
            scan.findings();
          }
          expect(scan.findings()).toEqual(scanLog(`${text}\n`, options));
        },
      ),
    );
  });

  test('a prompt above the log changes nothing but line numbers', () => {
    const shifted = (key: string, value: unknown) => (key === 'line' ? Number(value) + 1 : value);
    fc.assert(
      fc.property(log, (text) => {
        const pasted = scanLog(`[kim@bastion ~]$ kubectl logs backup-0 | grep -i error\n${text}`, options);
        expect(JSON.stringify(pasted)).toBe(JSON.stringify(scanLog(text, options), shifted));
      }),
    );
  });

  test('a prefix changes no cause and no count', () => {
    const causes = (text: string) =>
      scanLog(text)
        .flatMap((finding) => [finding, ...(finding.symptoms ?? [])])
        .map(({ history }) => `${history?.key} ${history?.count}`)
        .sort();
    fc.assert(
      fc.property(log, fc.constantFrom(...Object.values(PREFIXES)), (text, prefix) => {
        expect(causes(text.replace(/^/gm, prefix))).toEqual(causes(text));
      }),
    );
  });

  test('no text crashes it, or gets a control character into a finding', () => {
    const scraps = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('\n', '\x1b[', '\\', '"', 'Error: ', 'E1399 99:99:99 '),
      entry,
    );
    fc.assert(
      fc.property(fc.array(scraps), (parts) => {
        for (const { message, title, history } of scanLog(parts.join(''))) {
          expect(`${message}${title}${history?.sample}`.replace(/[\t\n]/g, '')).not.toMatch(/\p{Cc}/u);
        }
      }),
    );
  });

  test('every error in generated output is counted once, and nothing else', () => {
    const text = [...operatorLog(300_000)].join('');
    const counted = scanLog(text).reduce((sum, { history }) => sum + history!.count, 0);
    expect(counted).toBeGreaterThan(50);
    expect(counted).toBe(text.split('Reconciler error').length - 1);
  });
});
