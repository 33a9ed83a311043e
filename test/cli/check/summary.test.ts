import { expect, test } from 'vitest';
import { kubeTriage } from '../../support/command';
import { CHART } from '../../support/renderers';
import { definitionOf } from '../../support/repository';
import { configMap, DUPLICATE_KEY, FLOW_SCHEMA, folder, MISSPELT, widget } from './manifests';

const reasonsIn = ({ summary }) => summary.reasons.map(({ reason, count }) => `${count} ${reason}`);

test('counts what went unchecked and why, and --strict fails on it', async () => {
  const shop = folder({
    'a.yaml': [configMap(), widget('a'), widget('b')].join('---\n'),
    'secret.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nsops: {version: "3"}\n',
    'chart/Chart.yaml': CHART,
    'chart/templates/a.yaml': configMap('"{{ .Release.Name }}"'),
    'package.json': '{"name": "shop"}',
  });
  const report = await shop.check('--no-render');
  expect(report).toMatchObject({ status: 0, summary: { objects: 5, checked: 1, unchecked: 4 } });
  expect(reasonsIn(report)).toEqual(['2 custom-kind', '1 encrypted', '1 unrendered']);
  const { status, stdout, stderr } = await shop.run('--no-render', '--strict');
  expect(stdout).toContain('1 of 5 objects checked, 4 unchecked.\n  2 objects. No CRD is known for Widget.');
  expect([status, stderr]).toEqual([2, expect.stringContaining('--strict: 4 objects went unchecked.')]);
});

test('an object that is refused has its verdict, unless that finding is silenced', async () => {
  const crd = JSON.stringify(definitionOf('Widget', { v1: {} }));
  const files = { 'a.yaml': FLOW_SCHEMA, 'b.yaml': configMap('a', 'data: [\n'), 'c.yaml': widget(), 'crd.json': crd };
  expect(await folder(files).check('--strict')).toMatchObject({ status: 1, summary: { checked: 4, unchecked: 0 } });
  const silenced = folder({ ...files, '.kube-triage.yaml': 'severity: {kind-not-served: off, yaml-syntax: off}' });
  const report = await silenced.check('--strict');
  expect([report.status, ...reasonsIn(report)]).toEqual([2, '1 not-served', '1 unreadable']);
});

test.each(['', '\n# nothing\n---\n', 'Error: no repository\n'])('standard input of %j is status 2', async (input) => {
  const { status, stderr } = await kubeTriage(['check', '-'], { input });
  expect([status, stderr]).toEqual([2, expect.stringContaining('standard input holds no object')]);
});

test('text tells a kind that is not served once, with its count, and JSON each object', async () => {
  const named = (name) => [`${name}.yaml`, FLOW_SCHEMA.replace('name: a', `name: ${name}`)];
  const shop = folder(Object.fromEntries([...'abcdefg'].map(named)));
  const { stdout } = await shop.run();
  expect(stdout.match(/\[kind-not-served\]/g)).toHaveLength(1);
  expect(stdout).toContain('7 objects; the others are at b.yaml:1, c.yaml:1, d.yaml:1, e.yaml:1 and 2 more');
  expect((await shop.check()).findings).toHaveLength(7);
});

test('--fail-on sets the level that fails, and --exclude leaves files out but not their CRDs', async () => {
  const shop = folder({
    'deploy/a.yaml': DUPLICATE_KEY,
    'deploy/b.yaml': widget(),
    'deploy/vendor/a.yaml': MISSPELT,
    'deploy/vendor/crd.json': JSON.stringify(definitionOf('Widget', { v1: {} })),
  });
  for (const glob of ['vendor', 'deploy/vendor/**', './deploy/vendor/', '**/vendor/*']) {
    expect(await shop.check('deploy', '--exclude', glob), glob).toMatchObject({
      status: 0,
      shown: ['deploy/a.yaml warning duplicate-key'],
      summary: { checked: 2, unchecked: 0, excludedFiles: 2 },
    });
  }
  expect((await shop.run('deploy/a.yaml', '--fail-on', 'warning')).status).toBe(1);
});

test('a glob does not reach above the current folder, `!` takes back, and --strict wants an object', async () => {
  const shop = folder({
    'build/repo/a.yaml': MISSPELT,
    'build/repo/vendor/b.yaml': MISSPELT,
    'build/repo/vendor/c.yaml': MISSPELT,
  });
  const filesWith = async (...globs) =>
    (await shop.checkIn('build/repo', ...globs.flatMap((glob) => ['--exclude', glob]))).findings.map(
      ({ file }) => file,
    );
  expect(await filesWith('**/build/**', 'vendor', '!vendor/c.yaml')).toEqual(['a.yaml', 'vendor/c.yaml']);
  expect(await filesWith(`${shop.cwd}/build/repo/vendor`)).toEqual(['a.yaml']);
  expect(await shop.run('--strict', '--exclude', '**')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no object to check'),
  });
});
