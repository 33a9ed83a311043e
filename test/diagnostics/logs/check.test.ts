import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { faultsOf } from '../../../scripts/log-classes/check';
import { LOG_CLASSES } from '../../../src/diagnostics/logs/classes';

const licenceExpired = {
  code: 'licence-expired',
  rank: 1,
  patterns: [/Licence expired/],
  examples: ['Licence expired for product "data"'],
};
const UNMATCHED = 'no example matches /never said/';

test('the classes are sound, and so is one more', () => {
  expect(faultsOf([...LOG_CLASSES, licenceExpired])).toEqual([]);
});

test.each([
  [{ patterns: [/Licence expired/, /never said/] }, UNMATCHED],
  [{ clientPatterns: [/never said/] }, UNMATCHED],
  [{ complaintPatterns: [/never said/] }, UNMATCHED],
  [{ factPatterns: [/never said/] }, UNMATCHED],
  [{ harmless: [{ pattern: /never said/, example: 'all is well' }] }, UNMATCHED],
  [{ patterns: [/Licence/, /for product/] }, '/for product/ is taken by an earlier pattern'],
  [{ patterns: [/Licence expired for (?<thing>\w+)/] }, 'the fact thing is not in factForms'],
  [{ examples: [...licenceExpired.examples, 'leader election lost'] }, 'classified as leader-election-lost'],
  [{ commonPhrases: ['product'] }, "no pattern has the phrase 'product'"],
  [{ patterns: [], examples: [] }, 'it has no example'],
])('a fault is named with its class: %o', (change, fault) => {
  const faults = faultsOf([...LOG_CLASSES, { ...licenceExpired, ...change }]);
  expect(faults).toEqual([expect.stringContaining(fault)]);
  expect(faults[0]).toMatch(/^licence-expired: /);
});

test('two classes may not share a rank', () => {
  const [first] = LOG_CLASSES;
  expect(faultsOf([...LOG_CLASSES, { ...licenceExpired, rank: first.rank }])).toContain(
    `licence-expired: it has the same rank as ${first.code}`,
  );
});

test('the build fails on a pattern that no example matches', () => {
  const root = mkdtempSync(join(tmpdir(), 'log-class-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ['src', 'scripts']) cpSync(folder, join(root, folder), { recursive: true });
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'), 'junction');
  const path = join(root, 'src/diagnostics/logs/classes/other-error.ts');
  writeFileSync(path, readFileSync(path, 'utf8').replace('patterns: []', 'patterns: [/never said/]'));

  const env = { ...process.env, KUBE_TRIAGE_DIST: 'dist' };
  const { status, stderr } = spawnSync(process.execPath, ['scripts/build.mjs'], { cwd: root, env, encoding: 'utf8' });
  expect(stderr).toContain(`other-error: ${UNMATCHED}`);
  expect(status).toBe(1);
});
