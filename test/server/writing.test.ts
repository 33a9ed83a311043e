import { expect, test } from 'vitest';
import { applyTextEdits, Lines } from '../../src/yaml/text';
import { folderWith, kubeTriageJson } from '../support/command';
import { startServer } from '../support/editor-client';

const capabilities = { textDocument: { completion: { completionItem: { snippetSupport: true } } } };

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.shop.example}
spec:
  group: shop.example
  names: {kind: Backup, plural: backups}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [claims]
              properties:
                claims: {type: array, items: {type: object, required: [name], properties: {name: {type: string}}}}
                retain: {type: integer}
`;

/** What an editor makes of a snippet when Tab is pressed through it. */
function expanded(snippet) {
  const name = /\$\{1:([^}]*)\}/.exec(snippet)?.[1] ?? '▮';
  return snippet
    .replaceAll(/\$1\b/g, name)
    .replaceAll(/\$\{\d:([^}]*)\}/g, '$1')
    .replaceAll(/\$\d/g, '▮');
}

async function editor(files = {}, options = { capabilities }) {
  const server = await startServer(folderWith(files), { settings: { offline: true }, ...options });
  let count = 0;
  /** `▮` is the cursor. */
  const offered = async (screen) => {
    const [path, text] = [`new-${count++}.yaml`, screen.replace('▮', '')];
    await server.open(path, 'yaml', text);
    const position = new Lines(text).positionAt(screen.indexOf('▮'));
    const answer = await server.request('completion', path, { position });
    return answer.isIncomplete ? offered(screen) : answer;
  };
  const accept = async (screen, label) => {
    const { range, newText } = (await offered(screen)).find((item) => item.label === label).textEdit;
    const indent = /^ */.exec(screen.split('\n')[range.start.line])[0];
    return applyTextEdits(screen.replace('▮', ''), [
      { range, newText: expanded(newText).replaceAll('\n', `\n${indent}`) },
    ]);
  };
  return { server, offered, accept, labels: async (screen) => (await offered(screen)).map(({ label }) => label) };
}

const POD = 'apiVersion: v1\nkind: Pod\n';
const ROLE = 'apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nrules:\n';

test('the very first completion has its schema', async () => {
  expect(await (await editor()).labels(`${POD}spec:\n  ▮`)).toContain('containers');
});

test('each everyday object passes the check as it is inserted', async () => {
  const everyday = (await (await editor()).offered('▮')).filter(
    ({ textEdit }) => textEdit.newText.split('\n').length > 5,
  );
  const objects = everyday.filter(({ label }) => /^[A-Z]/.test(label));
  expect(objects.slice(0, 2).map(({ label }) => label)).toEqual(['Deployment', 'Service']);
  const cwd = folderWith(
    Object.fromEntries(
      objects.map(({ label, textEdit }) => [`${label}.yaml`, expanded(textEdit.newText).replace('▮', '')]),
    ),
  );
  const { findings, summary } = await kubeTriageJson(['check', '.', '--offline'], { cwd });
  expect([findings, summary.checked]).toEqual([[], 17]);
});

test('a Service is fitted to the workload above it', async () => {
  const { accept } = await editor();
  const deployment = (await accept('Depl▮', 'Deployment')).replace('▮', '').replaceAll(': app\n', ': shop\n');
  expect((await accept(`${deployment}---\nServ▮`, 'Service')).split('---\n')[1]).toBe(`apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector:
    app.kubernetes.io/name: shop
  ports:
    - port: 80
      targetPort: http
▮`);
});

test('a field comes with those that it needs', async () => {
  const { accept } = await editor();
  const container = `${POD}spec:\n  containers:\n    - name: ▮\n      image: ▮`;
  expect(await accept(`${POD}spec:\n  cont▮`, 'containers')).toBe(container);
  expect(await accept(`${POD}spec:\n  containers:\n    - ▮`, 'name, image')).toBe(container);
  expect(await accept(`${POD}spec:\n  containers:\n    ▮`, 'name, image')).toBe(container);
  expect(await accept(`${POD}spec:\n  containers:\n  - por▮`, 'ports')).toMatch(/- ports:\n {6}- containerPort: ▮$/);
  expect(await accept(`${POD}meta▮`, 'metadata')).toBe(`${POD}metadata:\n  name: ▮`);
});

test('a field above its own lines brings no others', async () => {
  const { accept } = await editor();
  expect(await accept(`${POD}spec:\n  cont▮\n  - name: a\n`, 'containers')).toBe(
    `${POD}spec:\n  containers:\n  - name: a\n`,
  );
});

test.each(['kustomization.yaml', '.github/workflows/a.yaml', 'compose.yaml', 'a.json'])(
  'an empty %s is offered no object',
  async (path) => {
    const { server } = await editor({ [path]: '' });
    await server.open(path, path.split('.').at(-1));
    expect(await server.request('completion', path, { position: { line: 0, character: 0 } })).toEqual([]);
  },
);

test('an editor without snippets gets plain text', async () => {
  const { accept, labels } = await editor({}, {});
  expect(await labels('▮')).toEqual(['apiVersion', 'kind']);
  expect(await accept(`${POD}spec:\n  cont▮`, 'containers')).toBe(`${POD}spec:\n  containers:`);
});

test('the words of roles and resources', async () => {
  const { labels, accept } = await editor();
  const verbs = await labels(`${ROLE}- resources: [roles]\n  verbs: [get, ▮]`);
  expect([verbs[0], verbs.at(-1)]).toEqual(['list', 'escalate']);
  expect(await accept(`${ROLE}- verbs: ▮`, 'get')).toContain('verbs: [get]');
  const resources = await labels(`${ROLE}- apiGroups: [apps]\n  resources:\n  - ▮`);
  expect(resources).toEqual(expect.arrayContaining(['deployments', 'deployments/scale', 'deployments/finalizers']));
  expect(resources).not.toContain('pods');
  expect(await accept(`${ROLE}- resources: [secrets]\n  apiGroups: [▮]`, '""')).toContain('apiGroups: [""]');
  const limits = `${POD}spec:\n  containers:\n  - resources:\n      limits:\n        cpu: 1\n        ▮`;
  expect(await labels(limits)).toEqual(['memory', 'ephemeral-storage']);
  expect(await labels('apiVersion: v1\nkind: PersistentVolumeClaim\nspec: {resources: {requests: {▮}}}')).toEqual([
    'storage',
  ]);
});

test("the kinds of the workspace's CRDs", async () => {
  const { labels, accept } = await editor({ 'crd.yaml': CRD });
  expect(await labels('kind: ▮')).toContain('Backup');
  expect(await labels('apiVersion: ▮\nkind: Backup')).toEqual(['shop.example/v1']);
  expect(await labels(`${ROLE}- apiGroups: [shop.example]\n  resources: [▮]`)).toContain('backups');
  expect(await accept('▮', 'Backup')).toMatch(/kind: Backup\n[^]*\nspec:\n {2}claims:\n {4}- name: ▮\n/);
});

test.each([
  ['a.yaml', '  # kube-triage-ignore: unknown-field\n'],
  ['chart/templates/a.yaml', '  {{/* # kube-triage-ignore: unknown-field */ -}}\n'],
])('the ignore comment that %s is offered ends the finding', async (path, comment) => {
  const text = 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  slip: 1\n';
  const files = { 'chart/Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n', [path]: text };
  const { server } = await editor(files, { settings: { offline: true, render: false } });
  const has = (wanted) => (found) => found.some(({ code }) => code === 'unknown-field') === wanted;
  await Promise.all([server.client.nextDiagnostics(server.uriOf(path), has(true)), server.open(path)]);
  const { title, edit } = (await server.actions(path, 4)).at(-1);
  const edited = applyTextEdits(text, edit.changes[server.uriOf(path)]);
  expect([title, edited]).toEqual(['Ignore unknown-field on this line', text.replace('  slip', `${comment}  slip`)]);
  await Promise.all([
    server.client.nextDiagnostics(server.uriOf(path), has(false)),
    server.client.change(server.uriOf(path), edited),
  ]);
});

test('Fix Workspace gives one edit for each fix, so no tick box holds half of one', async () => {
  const legacy = `apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: web}
spec:
  backend: {serviceName: web, servicePort: 80}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {a: 1, b: 2}
`;
  const { server } = await editor({ 'a.yaml': legacy });
  await server.execute('kubeTriage.server.fixWorkspace');
  const edits = server.all('applyEdit')[0].edit.changes[server.uriOf('a.yaml')];
  expect(edits.map(({ newText }) => newText)).toEqual([
    expect.stringMatching(/^networking\.k8s\.io\/v1\n[^]*defaultBackend: \{service:/),
    '"1"',
    '"2"',
  ]);
});

test('a code that is turned off is not fixed on save', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {a: 1}\n';
  const offeredWith = async (severity) => {
    const { server } = await editor({ 'a.yaml': text }, { settings: { offline: true, severity } });
    await server.open('a.yaml');
    return (await server.actions('a.yaml', 0, ['source.fixAll'])).length;
  };
  expect([await offeredWith({}), await offeredWith({ 'wrong-type': 'off' })]).toEqual([1, 0]);
});
