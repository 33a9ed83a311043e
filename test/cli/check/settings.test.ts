import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kubeTriageJson } from '../../support/command';
import { configMap, DUPLICATE_KEY, FLOW_SCHEMA, folder, MISSPELT } from './manifests';

const SETTINGS = '.kube-triage.yaml';
const UNREACHABLE = `apiVersion: v1
kind: Config
current-context: gone
clusters: [{name: gone, cluster: {server: "https://127.0.0.1:1"}}]
contexts: [{name: gone, context: {cluster: gone, user: gone}}]
users: [{name: gone, user: {token: a}}]
`;

test('the settings, snapshot and baseline that were stored in format 1 still serve', async () => {
  const shop = folder({});
  cpSync('test/cli/check/stored', shop.cwd, { recursive: true });
  expect(await shop.check()).toMatchObject({
    status: 1,
    shown: ['apps/new.yaml warning duplicate-key', 'clusters/prod/widgets.yaml error rule-failed'],
    baseline: { accepted: 1, stale: 0 },
    summary: { unchecked: 0, excludedFiles: 1 },
    bases: [{ version: '1.30' }, { source: 'snapshot', file: 'clusters/prod.snapshot.json' }],
  });
});

test('the nearest file counts, wherever the command is run, and a flag wins over it', async () => {
  const shop = folder({
    [SETTINGS]: 'kubernetesVersion: 1.30\nfailOn: warning\n',
    'a/flow.yaml': FLOW_SCHEMA,
    [`b/${SETTINGS}`]: 'kubernetesVersion: "1.32"\n',
    'b/flow.yaml': FLOW_SCHEMA,
  });
  expect((await shop.check()).shown).toEqual([
    'a/flow.yaml warning api-deprecated',
    'b/flow.yaml error kind-not-served',
  ]);
  expect(await shop.checkIn('a')).toMatchObject({ status: 1, basis: { source: 'release', version: '1.30' } });
  expect((await shop.check('--kubernetes-version', '1.31', '--fail-on', 'error')).status).toBe(0);
  const piped = await kubeTriageJson(['check', '-'], { cwd: join(shop.cwd, 'b'), input: FLOW_SCHEMA });
  expect(piped.basis.version).toBe('1.32');
});

test('its target wins over the current context, but not over one that is asked for', async () => {
  const shop = folder(
    { [SETTINGS]: 'kubernetesVersion: "1.32"', 'a.yaml': configMap(), config: UNREACHABLE },
    { KUBECONFIG: 'config' },
  );
  expect((await shop.run()).status).toBe(0);
  for (const flags of [['--context', 'gone'], ['--server-dry-run']]) {
    expect(await shop.run(...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining('127.0.0.1') });
  }
  expect((await shop.run('--context', 'gone', '--kubernetes-version', '1.32')).stderr).toContain('cannot be used with');
});

test('what a project excludes stays so, even with settings of its own that are wrong', async () => {
  const shop = folder({
    [SETTINGS]: 'exclude: [vendor]',
    [`vendor/${SETTINGS}`]: 'oops: 1',
    'vendor/a.yaml': MISSPELT,
  });
  expect(await shop.check()).toMatchObject({ status: 0, shown: [] });
});

test('--fix leaves a code alone that is off', async () => {
  const shop = folder({ [SETTINGS]: 'severity: {kind-not-served: off}', 'a.yaml': FLOW_SCHEMA });
  expect((await shop.check('--fix')).fixed).toEqual([]);
  expect(readFileSync(join(shop.cwd, 'a.yaml'), 'utf8')).toBe(FLOW_SCHEMA);
});

test('UTF-16 with CRLF and empty documents is read like any other', async () => {
  const text = '\uFEFF# ours\r\n---\r\nseverity:\r\n  duplicate-key: error\r\nexclude:\r\n---\r\n';
  const shop = folder({ [SETTINGS]: Buffer.from(text, 'utf16le'), 'a.yaml': DUPLICATE_KEY });
  expect((await shop.check()).shown).toEqual(['a.yaml error duplicate-key']);
});

test.each([
  ['exclude: []\nkubernetesVerison: "1.32"', ':2: The settings file has no field "kubernetesVerison". Did you mean'],
  ['context: prod', ':1: The settings file has no field "context"'],
  ['\nkubernetesVersion: latest', ':2: This is no version of Kubernetes.'],
  ['kubernetesVersion: "1.32"\nsnapshot: a.json', ':1: Give kubernetesVersion or snapshot, not both.'],
  ['severity:\n  unknown-feild: "off"', ':2: severity has no field "unknown-feild". Did you mean "unknown-field"?'],
  ['severity:\n  unknown-field: never', ':2: unknown-field must be error, warning, info or off.'],
  ['exclude: vendor', ':1: exclude must be'],
  ['overrides:\n  - snapshot: a.json', ':2: '],
  ['charts:\n  - path: nowhere', ':2: There is no Chart.yaml'],
  ['failOn: error\nfailOn: warning', ':1: "failOn" is written again'],
  ['exclude: []\n---\npartial: []', ':2: The settings are one document'],
  ['- a', ':1: The settings must be a map'],
  ['exclude: []\npartial: [a\n', /:[23]: /],
])('%j is refused with its name and line', async (text, message) => {
  const { status, stdout, stderr } = await folder({ [SETTINGS]: text, 'a.yaml': configMap() }).run();
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(typeof message === 'string' ? `kube-triage: ${SETTINGS}${message}` : message);
});
