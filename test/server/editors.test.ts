import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createMessageConnection } from 'vscode-languageserver-protocol/node';
import { waitFor } from '../../scripts/sandbox/processes';
import { CLI, EXAMPLES } from '../../scripts/sandbox/project';
import { uriOf } from '../../src/sources/files/disk-files';
import { folderWith } from '../support/command';

const MISSPELT = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n';
const INGRESS = readFileSync(join(EXAMPLES, 'manifests/ingress.yaml'), 'utf8');

/** An editor that declares what the test says, and answers only the requests in `answers`. */
async function startEditor({ capabilities = {}, answers = {}, env = {}, ...params }: Record<string, object | string>) {
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { env: { ...process.env, ...(env as object) } });
  onTestFinished(() => void child.kill());
  const connection = createMessageConnection(child.stdout, child.stdin);
  const heard = [];
  connection.onNotification((method, params) => void heard.push({ method, params }));
  connection.onRequest((method, params) => {
    heard.push({ method, params });
    return answers[method] ? answers[method](params) : new Promise(() => undefined);
  });
  connection.listen();
  await connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities, ...params });
  await connection.sendNotification('initialized', {});

  const all = (name) => heard.filter(({ method }) => method.endsWith(name)).map(({ params }) => params);
  const problems = (uri) => all('publishDiagnostics').findLast((params) => params.uri === uri)?.diagnostics;
  return {
    connection,
    all,
    open: (uri, languageId, text) =>
      connection.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId, version: 1, text } }),
    execute: (command, ...args) => connection.sendRequest('workspace/executeCommand', { command, arguments: args }),
    problems: (uri, count) => waitFor(`${count} problems in ${uri}`, () => problems(uri)?.length === count, 25_000),
    actions: (uri, line, only?) => {
      const range = { start: { line, character: 0 }, end: { line, character: 0 } };
      const params = { textDocument: { uri }, range, context: { diagnostics: [], only } };
      return connection.sendRequest<{ title; kind; edit; command }[]>('textDocument/codeAction', params);
    },
  };
}

/** A kubeconfig whose server takes connections and says nothing. */
async function silentCluster() {
  const server = createServer((socket) => socket.on('error', () => undefined).resume()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const path = join(folderWith({}), 'config');
  const use = (name) =>
    writeFileSync(
      path,
      JSON.stringify({
        'current-context': name,
        contexts: [{ name, context: { cluster: name } }],
        clusters: [
          {
            name,
            cluster: { server: `http://127.0.0.1:${name === 'silent' ? (server.address() as AddressInfo).port : 1}` },
          },
        ],
      }),
    );
  use('silent');
  return { env: { KUBECONFIG: path }, use };
}

test.each(['file:///C:/My%20Repo/d%C3%A9ploy%20(1)%23.yaml', 'file:///tmp/a+b@c.yaml', 'untitled:Untitled-1'])(
  'with no capability, folder or home, %s is answered in its own spelling',
  async (uri) => {
    const editor = await startEditor({ env: { HOME: join(folderWith({}), 'missing') } });
    await editor.open(uri, 'yaml', MISSPELT);
    await editor.problems(uri, 1);
    const [{ edit }] = await editor.actions(uri, 3);
    expect(edit.changes).toMatchObject({ [uri]: [{ newText: 'data' }] });
    expect(await editor.execute('kubeTriage.server.checkWorkspace')).toMatch(/^Kube Triage checked/);
  },
);

test('an editor that cannot show a document is not asked to', async () => {
  const answers = { 'workspace/applyEdit': () => ({ applied: true }) };
  const editor = await startEditor({ rootUri: uriOf(EXAMPLES), answers });
  await editor.open('file:///a.log', 'log', readFileSync(join(EXAMPLES, 'logs/backup-operator.log'), 'utf8'));
  const actions = await waitFor(
    'the fix',
    async () => (await editor.actions('file:///a.log', 5)).find(Boolean) && editor.actions('file:///a.log', 5),
  );
  expect(actions.map(({ title }) => title)).toEqual([expect.stringMatching(/^Add /)]);
  await editor.execute(actions[0].command.command, ...actions[0].command.arguments);
  expect(Object.keys(editor.all('applyEdit')[0].edit.changes)).toEqual([
    uriOf(join(EXAMPLES, 'operators/backup-operator.yaml')),
  ]);
  expect(await editor.actions('file:///a.log', 5, ['source.fixAll'])).toEqual([]);
});

test('the settings that it started with outlast a failed request for them, and a change to other settings', async () => {
  const editor = await startEditor({
    capabilities: { workspace: { configuration: true } },
    answers: { 'workspace/configuration': () => Promise.reject(new Error('no')) },
    initializationOptions: { kubeTriage: { offline: true } },
  });
  await editor.connection.sendNotification('workspace/didChangeConfiguration', { settings: { yaml: {} } });
  await editor.open('file:///a.yaml', 'yaml', MISSPELT);
  await editor.problems('file:///a.yaml', 1);
  expect(editor.all('statusChanged').filter(({ state }) => state !== 'offline')).toEqual([]);
});

test('fixes for the workspace are previewed, and tied to the version that they were worked out for', async () => {
  const root = folderWith({ 'a.yaml': INGRESS });
  const uri = uriOf(join(root, 'a.yaml'));
  const editor = await startEditor({
    rootUri: uriOf(root),
    capabilities: { workspace: { workspaceEdit: { documentChanges: true, changeAnnotationSupport: {} } } },
    answers: { 'workspace/applyEdit': () => ({ applied: false }) },
  });
  await editor.open(uri, 'yaml', INGRESS);
  expect(await editor.execute('kubeTriage.server.fixWorkspace')).toBe('Nothing was changed.');
  const [{ documentChanges, changeAnnotations }] = editor.all('applyEdit').map(({ edit }) => edit);
  expect(documentChanges).toMatchObject([{ textDocument: { uri, version: 1 } }]);
  expect(changeAnnotations[documentChanges[0].edits[0].annotationId].needsConfirmation).toBe(true);
  const both = await editor.actions(
    uri,
    INGRESS.split('\n').findIndex((line) => line.startsWith('apiVersion')),
    ['quickfix', 'source'],
  );
  expect(both.map(({ kind }) => kind)).toEqual(['quickfix', 'quickfix', 'source.fixAll.kubeTriage']);
});

test('the problems of a folder go when it is deleted, or leaves the workspace', async () => {
  const roots = [folderWith({ 'old/a.yaml': MISSPELT }), folderWith({ 'b.yaml': MISSPELT })];
  const [deleted, left] = [uriOf(join(roots[0], 'old/a.yaml')), uriOf(join(roots[1], 'b.yaml'))];
  const workspaceFolders = roots.map((root) => ({ uri: uriOf(root), name: 'root' }));
  const editor = await startEditor({ workspaceFolders, capabilities: { workspace: { workspaceFolders: true } } });
  expect(await editor.execute('kubeTriage.server.checkWorkspace')).toContain('checked 2 files: 2 findings.');

  rmSync(join(roots[0], 'old'), { recursive: true });
  const changes = [{ uri: uriOf(join(roots[0], 'old')), type: 3 }];
  await editor.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
  await editor.problems(deleted, 0);
  await editor.problems(left, 1);
  const event = { added: [], removed: [workspaceFolders[1]] };
  await editor.connection.sendNotification('workspace/didChangeWorkspaceFolders', { event });
  await editor.problems(left, 0);
});

test('while the cluster is silent, a check can be cancelled, and a switch ends it and restarts a diagnosis', async () => {
  const { env, use } = await silentCluster();
  const editor = await startEditor({
    env,
    rootUri: uriOf(folderWith({ 'a.yaml': MISSPELT })),
    capabilities: { window: { workDoneProgress: true } },
    answers: { 'window/workDoneProgress/create': () => null },
  });
  const begun = [];
  editor.connection.onUnhandledProgress(({ token, value }) => value.kind === 'begin' && begun.push(token));
  const cancelled = editor.execute('kubeTriage.server.checkWorkspace');
  const token = await waitFor('the progress', () => begun[0]);
  await editor.connection.sendNotification('window/workDoneProgress/cancel', { token });
  expect(await cancelled).toBe('Cancelled.');

  const diagnosis = editor.connection.sendRequest('kubeTriage/diagnose');
  const check = editor.execute('kubeTriage.server.checkWorkspace');
  await waitFor('the progress', () => begun[1]);
  use('gone');
  expect(await check).toBe('Stopped, because the cluster was switched.');
  expect(await diagnosis).toMatch(/^# gone cannot be used/);
});
