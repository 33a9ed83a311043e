import { describe, expect, test } from 'vitest';
import { MAX_LENGTH } from '../../../src/diagnostics/logs/entries/lines';
import { MAX_GROUPS } from '../../../src/diagnostics/logs/groups';
import { mergeFindings } from '../../../src/diagnostics/logs/merge';
import { classifyMessage, scanLog } from '../../../src/diagnostics/logs/scan';
import type { Finding } from '../../../src/model/finding';
import { FORMATS } from './formats';
import { CONFLICT, FINALIZERS, REFUSAL, UNREACHABLE } from './messages';

const START = Date.parse('2025-03-04T10:00:00Z');
const SYNC = 'timed out waiting for cache to be synced';

const at = (minute: number, error: string, level = 'ERROR') =>
  `${new Date(START + minute * 60_000).toISOString()}\t${level}\t${error}\n`;
const repeated = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');
const outline = (findings: readonly Finding[]): string[] =>
  findings.flatMap(({ code, history, symptoms = [] }) => [
    `${code} ${history?.count}`,
    ...outline(symptoms).map((row) => `  ${row}`),
  ]);

describe('one finding for one cause', () => {
  test('across formats', () => {
    const log = Object.values(FORMATS).map((format) => format(REFUSAL));
    const findings = scanLog(log.join('\n'), { keepRanges: true });
    expect(outline(findings)).toEqual([`rbac-forbidden ${log.length}`]);
    expect(findings[0]?.history?.ranges?.map(({ start }) => start.line)).toEqual([...log.keys()]);
  });

  test('across objects, none of which it then names', () => {
    const refusal = (name: string) =>
      at(
        0,
        `pods "${name}" is forbidden: User "kim" cannot get resource "pods" in API group "" in the namespace "shop"`,
      );
    expect(scanLog(refusal('a') + refusal('a'))[0]?.facts?.name).toBe('a');
    const findings = scanLog(refusal('a') + refusal('b') + refusal('a'));
    expect(outline(findings)).toEqual(['rbac-forbidden 3']);
    expect(findings[0]?.facts).not.toHaveProperty('name');
  });

  test('but not across permissions', () => {
    expect(
      scanLog(at(0, REFUSAL) + at(0, REFUSAL.replace('shop', 'ops')) + at(0, REFUSAL.replace('list', 'watch'))),
    ).toHaveLength(3);
  });

  const owned = (kind: string) => `${FINALIZERS} {"controllerGroup": "example.com", "controllerKind": "${kind}"}`;

  test('finalizers entries without an owner join the one that names it', () => {
    const findings = scanLog(at(0, FINALIZERS) + at(1, owned('Backup')) + at(2, FINALIZERS), { keepRanges: true });
    expect(findings).toMatchObject([
      {
        message: expect.stringContaining('finalizers of Backup'),
        range: { start: { line: 0 } },
        history: {
          count: 3,
          key: classifyMessage(owned('Backup'))?.history?.key,
          ranges: [0, 1, 2].map((line) => ({ start: { line } })),
        },
      },
    ]);
  });

  test('and stay apart where two owners fit', () => {
    expect(scanLog(at(0, FINALIZERS) + at(0, owned('Backup')) + at(0, owned('Restore')))).toHaveLength(3);
  });

  test('a failed pull that names no image joins that of its own pod', () => {
    const pull = (pod: string) => at(0, `Failed to pull image "${pod}:9" pod="shop/${pod}"`);
    expect(scanLog(pull('web') + pull('db') + at(0, 'ErrImagePull pod="shop/db"'))).toMatchObject([
      { facts: { image: 'web:9' }, history: { count: 1 } },
      { facts: { image: 'db:9' }, history: { count: 2 } },
    ]);
  });

  test('unknown errors, by shape, after the known ones', () => {
    const log = repeated(3, (index) => at(0, `upload of "part${index}" to 10.0.0.${index}:9000 took ${index}s`));
    expect(outline(scanLog(log + at(0, 'rotation stopped') + at(0, REFUSAL)))).toEqual([
      'rbac-forbidden 1',
      'other-error 3',
      'other-error 1',
    ]);
  });

  test('past the limit, further causes are counted together', () => {
    const findings = scanLog(repeated(MAX_GROUPS + 30, (index) => at(0, REFUSAL.replace('shop', `shop-${index}`))));
    expect(findings).toHaveLength(MAX_GROUPS + 1);
    expect(findings.at(-1)).toMatchObject({
      history: { count: 30 },
      message: expect.stringContaining(`over ${MAX_GROUPS}`),
    });
    expect(findings.at(-1)?.facts).toEqual({});
  });
});

describe('ids', () => {
  const ids = (findings: readonly Finding[]): string[] =>
    findings.flatMap(({ id, symptoms = [] }) => [id, ...ids(symptoms)]);
  const errors = [REFUSAL, REFUSAL.replace('list', 'get'), SYNC, CONFLICT, FINALIZERS, 'disk is full', 'no such user'];
  const log = errors.map((error) => at(5, error)).join('');
  const overflowing = repeated(
    MAX_GROUPS + 5,
    (index) => at(5, REFUSAL.replace('shop', `shop-${index}`)) + at(5, CONFLICT.replace('backups', `backups${index}`)),
  );

  test.each([
    ['healthy lines', at(0, 'fine', 'INFO').repeat(3)],
    [
      'earlier entries of the same causes',
      errors
        .map((error) => FORMATS.logfmt!(error) + '\n')
        .reverse()
        .join(''),
    ],
    ['another fault', at(0, UNREACHABLE)],
  ])('outlive %s above them', (_, above) => {
    for (const text of [log, log + overflowing]) {
      expect(ids(scanLog(above + text))).toEqual(expect.arrayContaining(ids(scanLog(text))));
    }
  });

  test('differ within a log, overflow groups and the length limit included', () => {
    const findings = scanLog(log + overflowing + at(5, 'x'.repeat(MAX_LENGTH), 'INFO'));
    expect(findings.filter(({ title }) => title === 'More of the same class')).toHaveLength(2);
    expect(findings.at(-1)?.code).toBe('limit-exceeded');
    expect(new Set(ids(findings)).size).toBe(ids(findings).length);
  });

  test('of joined entries do not depend on which came first', () => {
    const owned = at(0, `${FINALIZERS} {"controllerKind": "Backup"}`);
    expect(ids(scanLog(at(0, FINALIZERS) + owned))).toEqual(ids(scanLog(owned)));
    expect(ids(scanLog(owned + at(0, FINALIZERS)))).toEqual(ids(scanLog(owned)));
  });
});

test('the trend covers the whole log, so that an error that stopped looks it', () => {
  const log = repeated(600, (index) => at(index / 10, REFUSAL)) + at(120, 'fine', 'INFO');
  const { firstSeen, lastSeen, trend = [] } = scanLog(log)[0]!.history!;
  expect([firstSeen, lastSeen]).toEqual([START, START + 59.9 * 60_000]);
  expect(trend.map((count) => Math.round(count / 100))).toEqual([1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]);
});

describe('symptoms', () => {
  test.each([
    [
      [REFUSAL, SYNC],
      ['rbac-forbidden 1', '  cache-sync-timeout 1'],
    ],
    [
      [REFUSAL.replace('list', 'create'), SYNC],
      ['rbac-forbidden 1', 'cache-sync-timeout 1'],
    ],
    [
      [UNREACHABLE, 'leader election lost', 'Back-off restarting failed container'],
      ['apiserver-unreachable 1', '  leader-election-lost 1', '  crash-loop 1'],
    ],
    [
      ['the server could not find the requested resource (get pods)', 'django.request: Not Found: /api/v1/pods'],
      ['not-kubernetes 1', '  resource-not-served 1'],
    ],
  ])('%j', (errors, expected) => {
    expect(outline(scanLog(errors.map((error) => at(0, error)).join('')))).toEqual(expected);
  });

  test('an old fault explains nothing', () => {
    expect(scanLog(at(0, UNREACHABLE) + at(600, 'leader election lost'))).toHaveLength(2);
  });
});

test.each([
  ['a burst', repeated(40, (index) => at(index / 60, CONFLICT)), 'info'],
  ['now and then', repeated(12, (index) => at(index * 60, CONFLICT)), 'info'],
  ['on and on', repeated(12, (index) => at(index, CONFLICT)), 'warning'],
  ['many with no time', `${CONFLICT}\n`.repeat(20), 'warning'],
  ['fatal', at(0, CONFLICT, 'FATAL'), 'error'],
])('routine noise: %s', (_, log, severity) => {
  expect(scanLog(log)).toMatchObject([{ code: 'conflict', severity }]);
});

describe('merging logs', () => {
  const from = (source: string, log: string) => scanLog(log).map((finding) => ({ ...finding, source }));

  test('adds up a cause, and nests a symptom from the other log', () => {
    const merged = mergeFindings([
      ...from('current', at(9, REFUSAL)),
      ...from('previous', at(1, REFUSAL) + at(2, SYNC)),
    ]);
    expect(outline(merged)).toEqual(['rbac-forbidden 2', '  cache-sync-timeout 1']);
    expect(merged[0]).toMatchObject({
      source: 'current',
      history: { firstSeen: START + 60_000, lastSeen: START + 9 * 60_000, trend: [1, ...Array(10).fill(0), 1] },
      symptoms: [{ source: 'previous' }],
    });
    expect(mergeFindings(merged)).toEqual(merged);
  });

  test('noise can persist across them', () => {
    const half = (start: number) => scanLog(repeated(6, (index) => at(start + index, CONFLICT)));
    expect(mergeFindings([...half(0), ...half(6)])).toMatchObject([{ severity: 'warning', history: { count: 12 } }]);
  });

  test('keeps findings that have no history', () => {
    const finding = { code: 'crash-loop', severity: 'error', message: 'It crashes.' } as const;
    expect(mergeFindings([finding, { ...finding }])).toHaveLength(2);
  });
});

test('a Warning event is a finding whatever it says', () => {
  const seen = { count: 4, firstSeen: START, lastSeen: START + 1 };
  expect(classifyMessage('The container hung', seen)).toMatchObject({
    code: 'other-error',
    severity: 'warning',
    history: seen,
  });
  expect(classifyMessage(' ')).toBeUndefined();
});
