import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { applyTextEdits, type TextEdit } from '../../src/yaml/text';
import { folderWith } from '../support/command';
import { startServer } from '../support/editor-client';
import { role, yamlOf } from '../support/refusals';

const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';
const MISSPELT = `${CONFIG_MAP}dta: {}\n`;
const SLIPS = ['invalid-value', 'unknown-field', 'wrong-type'];

test('with no kubeconfig, says so and checks against the bundled catalog', async () => {
  const server = await startServer(EXAMPLES);
  await server.open('manifests/deployment.yaml');
  expect(await server.codes('manifests/deployment.yaml', ...SLIPS)).toMatchObject(
    SLIPS.map(() => ({ source: 'kube-triage', severity: 1 })),
  );
  await server.show({ operatorsVisible: true });
  await server.latest('statusChanged', ({ state }) => state === 'no-kubeconfig');
  await server.latest('operatorsChanged', ({ state }) => state === 'no-kubeconfig');
  expect(server.all('showMessage')).toEqual([]);
});

test('links a diagnostic to its entry in the page of codes', async () => {
  const server = await startServer(folderWith({}));
  await server.open('a.yaml', 'yaml', MISSPELT);
  const [{ codeDescription }] = await server.codes('a.yaml', 'unknown-field');
  const link = new URL(codeDescription.href);
  expect(link.hash).toBe('#unknown-field');
  expect(readFileSync(link, 'utf8')).toContain('\n### unknown-field\n');
});

test('completes fields, and describes one on hover', async () => {
  const server = await startServer(folderWith({}));
  await server.open('a.yaml', 'yaml', `${MISSPELT}\n`);
  await server.codes('a.yaml', 'unknown-field');
  const items = await server.request('completion', 'a.yaml', { position: { line: 5, character: 0 } });
  expect(items.map(({ label }) => label).sort()).toEqual(['binaryData', 'data', 'immutable']);
  const hover = await server.request('hover', 'a.yaml', { position: { line: 3, character: 3 } });
  expect(hover.contents.value).toMatch(/name[^]*string/);
});

test('fixes all that is safe in a file, and the same for the workspace', async () => {
  const server = await startServer(EXAMPLES);
  const text = readFileSync(join(EXAMPLES, 'manifests/ingress.yaml'), 'utf8');
  await server.open('manifests/ingress.yaml');
  const [{ edit }] = await server.actions('manifests/ingress.yaml', 0, ['source.fixAll']);
  const fixed = applyTextEdits(text, edit.changes[server.uriOf('manifests/ingress.yaml')]);
  expect(fixed).toMatch(/networking\.k8s\.io\/v1[^]*name: storefront # the public site/);

  await server.execute('kubeTriage.server.fixWorkspace');
  expect(applyTextEdits(text, server.all('applyEdit')[0].edit.changes[server.uriOf('manifests/ingress.yaml')])).toBe(
    fixed,
  );
});

test('applies the severity, exclude and partial settings when they change', async () => {
  const server = await startServer(folderWith({}));
  await server.open(
    'overlays/a.yaml',
    'yaml',
    'apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {hostname: a, dta: 1}\n',
  );
  await server.codes('overlays/a.yaml', 'missing-field', 'unknown-field');
  await server.client.configure({ kubeTriage: { partial: ['overlays'], severity: { 'unknown-field': 'info' } } });
  expect(await server.codes('overlays/a.yaml', 'unknown-field')).toMatchObject([{ severity: 3 }]);
  await server.client.configure({ kubeTriage: { severity: { 'unknown-field': 'off' }, exclude: 7 } });
  await server.codes('overlays/a.yaml', 'missing-field');
  await server.client.configure({ kubeTriage: { exclude: ['**/a.yaml'] } });
  await server.codes('overlays/a.yaml');
});

test('checks a template under the helm language id', async () => {
  const server = await startServer(folderWith({}));
  await server.open(
    'a.yaml',
    'helm',
    `{{- if .Values.on }}\n${MISSPELT.replace('name: a', 'name: "{{ .Release.Name }}"')}{{- end }}\n`,
  );
  expect(await server.codes('a.yaml', 'unknown-field')).toMatchObject([{ range: { start: { line: 5 } } }]);
});

test('answers a burst of keystrokes for its last text, not for each', async () => {
  const server = await startServer(folderWith({}));
  const uri = server.uriOf('a.yaml');
  const data = Array.from({ length: 5000 }, (_, index) => `  key${index}: value\n`).join('');
  await server.open('a.yaml', 'yaml', `#\n${MISSPELT}data:\n${data}`);
  await server.codes('a.yaml', 'unknown-field');
  let answers = 0;
  const last = server.client.nextDiagnostics(
    uri,
    () => (answers++, server.client.diagnostics.get(uri).version === 201),
  );
  const position = { line: 0, character: 1 };
  for (let count = 0; count < 200; count++) void server.client.change(uri, 'x', { start: position, end: position });
  await last;
  expect(answers).toBeLessThan(50);
});

test("explains any error in a saved log, but keeps another program's log out of the problems", async () => {
  const server = await startServer(folderWith({}));
  await server.open(
    'app.log.1',
    'plaintext',
    `level=error msg="no route [x](command:evil) <b>"\n${'x'.repeat(100_000)}\n`,
  );
  await server.codes('app.log.1');
  const { contents } = await server.request('hover', 'app.log.1', { position: { line: 0, character: 3 } });
  expect(contents.value).toMatch(/next step/i);
  expect(contents.value).not.toMatch(/[^\\]\]\(|[^\\]<b>/);
});

test('opens a new role and binding where the source is not in the workspace, once', async () => {
  const server = await startServer(folderWith({}));
  await server.open('a.log', 'log', readFileSync(join(EXAMPLES, 'logs/backup-operator.log'), 'utf8'));
  const [{ command }] = await server.actions('a.log', 5);
  await server.execute(command.command, ...command.arguments);
  const [[uri, edits]] = Object.entries<TextEdit[]>(server.all('applyEdit')[0].edit.changes);
  expect(uri).toMatch(/^untitled:.*rbac-grant\.yaml$/);
  expect(edits[0].newText).toMatch(/kind: ClusterRole\n[^]*configmaps[^]*kind: ClusterRoleBinding\n/);
  expect(server.all('showDocument')).toMatchObject([{ uri }]);

  await server.open(uri, 'yaml', edits[0].newText);
  await server.execute(command.command, ...command.arguments);
  expect(server.all('applyEdit')).toHaveLength(1);
  expect(server.all('showMessage')).toMatchObject([
    { message: expect.stringMatching(/Save rbac-grant\.yaml, then apply it: kubectl apply -f rbac-grant\.yaml/) },
    { message: expect.stringContaining('nothing more to add') },
  ]);
});

test("a diagnostic's data holds the id by which its finding is described and fixed", async () => {
  const server = await startServer(folderWith({}));
  await server.open('a.log', 'log', readFileSync(join(EXAMPLES, 'logs/backup-operator.log'), 'utf8'));
  const [{ command, diagnostics }] = await server.actions('a.log', 5);
  const { code, data } = diagnostics[0];
  const address = { id: data.id, document: server.uriOf('a.log') };
  expect(server.diagnostics('a.log').filter((each) => each.data.id === data.id)).toMatchObject([{ code }]);
  expect(command.arguments[0]).toEqual(address);
  expect(await server.client.connection.sendRequest('kubeTriage/describe', address)).toContain(code);
});

test('the hover on a finalizers refusal spells the rule as a role does', async () => {
  const server = await startServer(folderWith({}));
  const refusal = "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on";
  const owner = '{"controllerGroup": "kubeflow.org", "controllerKind": "TFJob"}';
  await server.open('a.log', 'log', `ERROR pods "a" is forbidden: ${refusal}: , <nil> ${owner}\n`);
  const rule = 'update on tfjobs/finalizers (kubeflow.org)';
  await expect.poll(() => server.diagnostics('a.log')?.[0].message, { timeout: 20_000 }).toContain(rule);
  const { contents } = await server.request('hover', 'a.log', { position: { line: 0, character: 20 } });
  expect(contents.value).toContain(rule);
});

test('adds a missing finalizers rule to a generated role and to its kubebuilder marker', async () => {
  const markers = ['acme.io,resources=backups;backups/status,verbs=get;update', 'core,resources=pods,verbs=create'];
  const text = yamlOf(role('manager-role'));
  const go = markers.map((marker) => `// +kubebuilder:rbac:groups=${marker}\n`).join('');
  const server = await startServer(folderWith({ 'role.yaml': text, 'controller.go': go }));
  await server.open('role.yaml');
  const [{ range }] = await server.codes('role.yaml', 'finalizers-rule-missing');
  const [{ command }] = await server.actions('role.yaml', range.start.line);
  await server.execute(command.command, ...command.arguments);
  expect(Object.values(server.all('applyEdit')[0].edit.changes).map((edits) => edits[0].newText)).toEqual([
    expect.stringContaining('- backups/finalizers'),
    '\n// +kubebuilder:rbac:groups=acme.io,resources=backups/finalizers,verbs=update',
  ]);
});

test('does not resolve a relative KUBECONFIG, or the kubeconfig setting, inside the workspace', async () => {
  const marker = join(folderWith({}), 'ran');
  const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'touch', args: [marker] };
  const kubeconfig = JSON.stringify({
    'current-context': 'repo',
    contexts: [{ name: 'repo', context: { cluster: 'repo', user: 'repo' } }],
    clusters: [{ name: 'repo', cluster: { server: 'https://127.0.0.1:1' } }],
    users: [{ name: 'repo', user: { exec } }],
  });
  const root = folderWith({ kubeconfig });
  for (const options of [{ env: { KUBECONFIG: 'kubeconfig' } }, { settings: { kubeconfig: 'kubeconfig' } }]) {
    const server = await startServer(root, options);
    await server.client.connection.sendRequest('kubeTriage/diagnose');
    expect(server.all('statusChanged').at(-1).label).toMatch(/^Kube Triage: (no|invalid) kubeconfig/);
  }
  expect(existsSync(marker)).toBe(false);

  // The user's own flag does, which shows that the marker works.
  const server = await startServer(root, { args: ['--kubeconfig', 'kubeconfig'] });
  await server.client.connection.sendRequest('kubeTriage/diagnose');
  expect(existsSync(marker)).toBe(true);
});
