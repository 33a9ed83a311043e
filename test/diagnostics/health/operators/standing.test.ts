import { expect, test } from 'vitest';
import { withoutLease } from '../../../../src/diagnostics/health/operators/standing';
import { pod } from '../fixtures';

const NOW = Date.UTC(2030, 0, 1);
const MINUTE = 60_000;
const [LEADER, STANDBY, GONE] = ['backup-7d9c-aaaaa', 'backup-7d9c-bbbbb', 'backup-55f6-ccccc'];

function lease(holder: string, minutesAgo: number, more = {}) {
  const times = { renewedAt: NOW - minutesAgo * MINUTE, durationMs: 15_000 };
  return { namespace: 'ops', name: '86f835c3.example.com', holder: holder && `${holder}_5f1c`, ...times, ...more };
}

function verdict(leases, { runsFor = 60, ...more } = {}) {
  const containers = [{ name: 'main', init: false, restarts: 0, running: { since: NOW - runsFor * MINUTE } }];
  const pods = [LEADER, STANDBY].map((name) => pod(name, { containers, ...more }));
  const workload = { kind: 'Deployment', namespace: 'ops', name: 'backup' };
  const found = withoutLease({ workload, pods, groups: ['storage.example.com'] }, leases, NOW);
  return found && `${found.severity}: ${found.message.replace(/^Lease \S+ |, so no replica.*/g, '')}`;
}

test.each([
  ['its holder has stopped renewing it', [lease(LEADER, 10)], {}, 'error: has expired'],
  ['its holder is gone', [lease(GONE, 10)], { electsLeader: true }, `error: is held by ${GONE}, which is gone`],
  [
    'its holder, which added words to the name of its pod, is gone',
    [lease('', 10, { holder: 'backup-55f6d8c9b-ccccc-external-backup-controller' })],
    {},
    'warning: is held by backup-55f6d8c9b-ccccc, which is gone',
  ],
  ['it was released', [lease('', 10)], { electsLeader: true }, 'error: has no holder'],
  ['it may be a leftover', [lease('', 10, { name: 'backup-leader-election' })], {}, 'warning: has no holder'],
])('an operator is without its lease when %s', (_, leases, pods, expected) => {
  expect(verdict(leases, pods)).toBe(expected);
});

test.each([
  ['it uses no lease', [], {}],
  ['one replica leads and the other stands by', [lease(LEADER, 0)], {}],
  ['the clocks are two minutes apart', [lease(LEADER, 2)], {}],
  ["the holder's clock is ahead", [lease(LEADER, -60)], {}],
  ['an upgrade left another lease behind', [lease(GONE, 900, { name: 'old' }), lease(LEADER, 0)], {}],
  ['it has only just started', [lease(GONE, 900)], { runsFor: 1 }],
  ['leader election was turned off', [lease(GONE, 900)], { electsLeader: false }],
  ['the lease is that of a workload with a longer name', [lease('backup-agent-7d9c-ccccc', 900)], {}],
  ["the released lease is another's", [lease('', 900, { name: '86f835c3.example.org' })], {}],
])('an operator is fine when %s', (_, leases, pods) => {
  expect(verdict(leases, pods)).toBeUndefined();
});
