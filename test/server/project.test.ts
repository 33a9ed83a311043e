import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FLOW_SCHEMA } from '../cli/check/manifests';
import { folderWith } from '../support/command';
import { startServer } from '../support/editor-client';

const SETTINGS = '.kube-triage.yaml';
const WIDGETS = 'clusters/prod/widgets.yaml';

function storedProject() {
  const root = folderWith({});
  cpSync('test/cli/check/stored', root, { recursive: true });
  return root;
}

test('the editor shows what the command does, even with a folder of the project as its root', async () => {
  const root = storedProject();
  const server = await startServer(root);
  for (const path of ['apps/new.yaml', 'apps/old.yaml', 'vendor/theirs.yaml', 'patches/replicas.yaml', WIDGETS])
    await server.open(path);
  await server.codes(WIDGETS, 'rule-failed');
  await server.codes('apps/new.yaml', 'duplicate-key');
  for (const path of ['apps/old.yaml', 'vendor/theirs.yaml', 'patches/replicas.yaml']) await server.codes(path);
  await server.show({ activeDocument: server.uriOf(WIDGETS) });
  await server.latest('statusChanged', ({ state, label }) => state === 'saved' && label === 'prod.snapshot.json');
  expect(await server.client.connection.sendRequest('kubeTriage/listSavedTargets')).toEqual({
    releases: expect.arrayContaining(['1.34', '1.25']),
    snapshots: ['clusters/prod.snapshot.json'],
  });

  const inner = await startServer(join(root, 'apps'));
  expect(await inner.execute('kubeTriage.server.checkWorkspace')).toBe(
    'Kube Triage checked 2 files: 1 finding. 3 objects checked, none unchecked.',
  );
});

test('follows the settings, the baseline and the snapshot on disk, and says when one cannot be used', async () => {
  const root = storedProject();
  const server = await startServer(root);
  const edit = (path, before, after) =>
    writeFileSync(join(root, path), readFileSync(join(root, path), 'utf8').replace(before, after));
  for (const path of ['apps/old.yaml', WIDGETS]) await server.open(path);
  await server.codes(WIDGETS, 'rule-failed');

  edit(SETTINGS, '1.30', '1.32');
  await server.codes('apps/old.yaml', 'kind-not-served');
  edit('.kube-triage-baseline.json', '"id": "', '"id": "x');
  edit('clusters/prod.snapshot.json', '<= 10', '<= 20');
  await server.codes('apps/old.yaml', 'kind-not-served', 'unknown-field');
  expect((await server.codes(WIDGETS, 'settings-invalid'))[0].message).toContain('prod.snapshot.json:4');
  edit('clusters/prod.snapshot.json', '<= 20', '<= 10');
  await server.codes(WIDGETS, 'rule-failed');

  edit(SETTINGS, 'failOn', 'failsOn');
  expect((await server.codes('apps/old.yaml', 'settings-invalid'))[0].message).toContain(`${SETTINGS}:5`);
  expect(await server.execute('kubeTriage.server.checkWorkspace')).toContain('Some files were not checked');
});

test("follows the snapshot of the editor's own settings, and names a version that is none", async () => {
  const root = storedProject();
  const server = await startServer(root, { settings: { snapshot: 'later.json' } });
  await server.open(WIDGETS);
  await server.codes(WIDGETS, 'settings-invalid');
  cpSync(join(root, 'clusters/prod.snapshot.json'), join(root, 'later.json'));
  await server.codes(WIDGETS, 'rule-failed');
  const other = await startServer(root, { settings: { kubernetesVersion: 'latest' } });
  await other.open(WIDGETS);
  expect((await other.codes(WIDGETS, 'settings-invalid'))[0].message).toContain('latest is no version');
});

test('a settings file that is new counts once it is saved', async () => {
  const root = folderWith({ 'a.yaml': FLOW_SCHEMA });
  const server = await startServer(root);
  await server.open('a.yaml');
  await server.codes('a.yaml', 'kind-not-served');
  writeFileSync(join(root, SETTINGS), 'kubernetesVersion: "1.31"');
  await server.client.connection.sendNotification('workspace/didChangeWatchedFiles', {
    changes: [{ uri: server.uriOf(SETTINGS), type: 1 }],
  });
  await server.codes('a.yaml', 'api-deprecated');
});

test.each([
  [{ kubernetesVersion: '1.31' }, 'api-deprecated', 2],
  [{ severity: { 'kind-not-served': 'info' } }, 'kind-not-served', 3],
  [{ offline: true }, 'kind-not-served', 2],
])("the editor's settings %j win where they differ", async (settings, code, severity) => {
  const project = 'kubernetesVersion: "1.32"\nseverity: {kind-not-served: warning}';
  const server = await startServer(folderWith({ 'a.yaml': FLOW_SCHEMA, [SETTINGS]: project }), { settings });
  await server.open('a.yaml');
  expect(await server.codes('a.yaml', code)).toMatchObject([{ severity }]);
});

test('the settings file has squiggles, a fix, completion and hover of its own', async () => {
  const server = await startServer(folderWith({ [SETTINGS]: 'exlude: []\nfailOn: \nseverity:\n  api-\n' }));
  await server.open(SETTINGS, 'yaml', 'exlude: []\nfailOn: \nseverity:\n  \n');
  expect(await server.codes(SETTINGS, 'unknown-field')).toMatchObject([{ severity: 1, range: { start: { line: 0 } } }]);
  expect(await server.actions(SETTINGS, 0)).toMatchObject([{ title: 'Rename to exclude' }]);
  const labelsAt = async (line, character) =>
    (await server.request('completion', SETTINGS, { position: { line, character } })).map(({ label }) => label);
  expect(await labelsAt(1, 8)).toEqual(['error', 'warning']);
  expect(await labelsAt(3, 2)).toContain('api-deprecated');
  expect(await labelsAt(4, 0)).toEqual(expect.arrayContaining(['kubernetesVersion', 'charts']));
  const hover = await server.request('hover', SETTINGS, { position: { line: 1, character: 2 } });
  expect(hover.contents.value).toContain('lowest level');
});
