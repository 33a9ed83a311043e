import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/command';
import { startServer } from '../support/editor-client';

const MISSPELT = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n';

/** Loaded into the server. When it is sent the word, it runs `fault` outside every handler. */
const faultOn = (word, fault) => `
  const { parse } = JSON;
  JSON.parse = (text, ...rest) => {
    if (String(text).includes('${word}')) setImmediate(() => { ${fault} });
    return parse(text, ...rest);
  };`;
const FAULTS = `{ ${faultOn('reject-now', "Promise.reject(new TypeError('rejected'))")} }
  { ${faultOn('throw-now', "throw new TypeError('thrown')")} }`;

const start = () => {
  const faults = join(folderWith({ 'faults.cjs': FAULTS }), 'faults.cjs');
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(faults)}` };
  return startServer(folderWith({}), { env, settings: { offline: true } });
};

// The handlers trust the editor's parameters, so a missing one stands in for a bug.
test.each(
  Object.entries({
    'a request': (server) =>
      expect(server.client.connection.sendRequest('textDocument/hover', {})).rejects.toThrow(/^Kube Triage hit a bug/),
    'a notification': (server) => server.show({ podLogs: null }),
    'a notification about a document': (server) =>
      server.client.connection.sendNotification('textDocument/didSave', {}),
    'an unhandled rejection': (server) => server.open('b.txt', 'plaintext', 'reject-now'),
    'a callback': (server) => server.open('b.txt', 'plaintext', 'throw-now'),
  }),
)('a bug in %s is logged once and shows in the status, while the rest goes on', async (_name, cause) => {
  const server = await start();
  await server.latest('statusChanged', ({ state }) => state === 'offline');
  await cause(server);
  await cause(server);
  const { label } = await server.latest('statusChanged', ({ state }) => state === 'bug');
  expect(label).toMatch(/^Kube Triage hit a bug · offline/);

  await server.open('a.yaml', 'yaml', MISSPELT);
  await server.codes('a.yaml', 'unknown-field');
  expect(server.all('logMessage')).toEqual([{ type: 1, message: expect.stringMatching(/TypeError.*\n +at /) }]);
  expect(server.all('showMessage')).toEqual([]);
  expect(server.all('statusChanged').at(-1).state).toBe('bug');

  await server.client.connection.sendNotification('kubeTriage/refresh', { byUser: true });
  await server.latest('statusChanged', ({ state }) => state === 'offline');
});

test('a request that fails for an expected reason is no bug', async () => {
  const server = await start();
  await expect(server.client.connection.sendRequest('kubeTriage/listLogs')).rejects.toThrow(/kubeconfig|Offline/);
  await expect(server.execute('kubeTriage.server.unknown')).rejects.toThrow(/has no command/);
  expect(server.all('logMessage')).toEqual([]);
  expect(server.all('statusChanged').filter(({ state }) => state === 'bug')).toEqual([]);
});

test.each(['applyFix', 'showPlace'])("%s without its arguments is the caller's fault, not a bug", async (name) => {
  const server = await start();
  const command = `kubeTriage.server.${name}`;
  await expect(server.client.connection.sendRequest('workspace/executeCommand', { command })).rejects.toThrow(
    /takes a/,
  );
  expect(server.all('logMessage')).toEqual([]);
});
