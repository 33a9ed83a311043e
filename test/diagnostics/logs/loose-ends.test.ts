import { expect, test } from 'vitest';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { FORMATS } from './formats';
import { CONFLICT, REFUSAL } from './messages';

const info = (message: string, fields = '') => `level=info msg="${message}" ${fields}`;
const found = (...lines: string[]) => scanLog(lines.join('\n')).map(({ severity, code }) => `${severity} ${code}`);

const WAIT = info('Waiting for the database to start');
const UNREADY = info('Database shop/orders is not ready yet');
const SUCCESS = info('Database is ready');

test.each([
  ['what is not ready', [UNREADY]],
  ['a wait that is repeated', [WAIT, info('Checking'), WAIT]],
  ['a wait for which a controller puts its work off', [info('Waiting for the database', 'controller=backup')]],
  ['a wait that began again', [UNREADY, SUCCESS, UNREADY]],
  ["an init container's loop", ['waiting for db', 'waiting for db']],
])('notices %s', (_, lines) => {
  expect(found(...lines)).toEqual(['warning dependency-not-ready']);
});

test.each([
  ['an exit code', ['Starting', 'backup_1 exited with code 3']],
  ["systemd's status", ['  Process: 12 ExecStart=/bin/backup (code=exited, status=1/FAILURE)']],
  ["Ansible's count", ['node-1 : ok=3    changed=0    unreachable=0    failed=1']],
  ['a complaint after a time', ['Starting', '10:00:01 the plan has an illegal window']],
  ['an error that is logged as information', [info('Skipping the plan', 'error="it has no window"')]],
])('notices %s', (_, lines) => {
  expect(found(...lines)).toEqual(['warning other-error']);
});

test.each([
  ['a wait that is only announced', [WAIT]],
  ['a wait that has ended', [UNREADY, UNREADY, SUCCESS]],
  ['a wait after which the program went on', [UNREADY, info('One'), info('Two'), info('Three')]],
  [
    'a warning after which it went on',
    ['level=warn msg="The plan is not set"', info('One'), info('Two'), info('Three')],
  ],
  ['the waits of every start', [info('Waiting for caches to sync'), info('Waiting for caches to sync')]],
  ['an error that the program got over', [info('Trying again', 'error="it has no window"'), SUCCESS]],
  ['an error in a debug entry', ['level=debug msg="Probing" error="it has no window"']],
  ['what a program expected', ['Release "blue" does not exist. Installing it now.']],
  ['advice', ['Starting', 'If the login is refused, ask for a new key.']],
  ['settings', ['Failure Policy:   Fail', 'Max unavailable:  1']],
  ['the prose of a manifest', ['apiVersion: v1', 'note: |', '  Invalid plans are rejected.']],
])('leaves alone %s', (_, lines) => {
  expect(found(...lines)).toEqual([]);
});

test('a cause silences every hint', () => {
  expect(found(FORMATS.klog!(REFUSAL), UNREADY, 'backup_1 exited with code 3')).toEqual(['error rbac-forbidden']);
});

test('a missing object that is all that a paste shows is a warning, and is counted once', () => {
  const error = FORMATS.klog!('cannot scale: statefulsets.apps "db" not found');
  expect(scanLog(error)).toMatchObject([{ code: 'object-not-found', severity: 'warning', history: { count: 1 } }]);
  expect(found(error, SUCCESS)).toEqual(['info object-not-found']);
});

test('a conflict stays routine', () => {
  expect(found(FORMATS.klog!(CONFLICT))).toEqual(['info conflict']);
});

test("hints count neither in a long log nor in a container's own", () => {
  expect(found(...new Array<string>(600).fill(UNREADY))).toEqual([]);
  expect(scanLog(UNREADY, { isUnselected: true })).toEqual([]);
});
