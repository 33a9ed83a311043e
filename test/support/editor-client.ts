import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { LanguageClient } from '../../scripts/sandbox/language-client';
import { waitFor } from '../../scripts/sandbox/processes';
import { CLI } from '../../scripts/sandbox/project';

const RECORDED = ['statusChanged', 'operatorsChanged', 'logGrew', 'outputChanged'].map((name) => `kubeTriage/${name}`);

/** Starts `kube-triage lsp --stdio` for one test, and records what it sends. */
export async function startServer(
  root: string,
  { env = {}, settings = {}, args = [], trusted = true, capabilities = {} } = {},
) {
  const sent = [];
  const options = {
    root,
    args: [CLI, 'lsp', '--stdio', ...args],
    env: { ...process.env, ...env },
    settings: { kubeTriage: settings },
    initializationOptions: { trusted },
    capabilities,
  };
  const client = await LanguageClient.start(options, (connection) => {
    for (const method of [...RECORDED, 'window/showMessage', 'window/logMessage']) {
      connection.onNotification(method, (params) => void sent.push({ method, params }));
    }
    for (const method of ['workspace/applyEdit', 'window/showDocument', 'workspace/codeLens/refresh']) {
      connection.onRequest(method, (params) => (sent.push({ method, params }), { applied: true, success: true }));
    }
  });
  onTestFinished(() => client.stop().then(() => undefined));

  const uriOf = (path) => (path.includes(':') ? path : pathToFileURL(join(root, path)).href);
  const all = (name) => sent.filter(({ method }) => method.endsWith(name)).map(({ params }) => params);
  const request = (method, path, params) =>
    client.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: uriOf(path) }, ...params });
  const diagnostics = (path) => client.diagnostics.get(uriOf(path))?.diagnostics;
  return {
    client,
    uriOf,
    all,
    request,
    diagnostics,
    open: (path, language = 'yaml', text = readFileSync(join(root, path), 'utf8')) =>
      client.open(uriOf(path), language, text),
    save: (path) => client.connection.sendNotification('textDocument/didSave', { textDocument: { uri: uriOf(path) } }),
    show: (screen) =>
      client.connection.sendNotification('kubeTriage/screenChanged', {
        operatorsVisible: false,
        podLogs: [],
        ...screen,
      }),
    execute: (command, ...args) =>
      client.connection.sendRequest('workspace/executeCommand', { command, arguments: args }),
    actions: (path, line, only?) => {
      const position = { line, character: 0 };
      return request('codeAction', path, {
        range: { start: position, end: position },
        context: { diagnostics: [], only },
      });
    },
    /** Waits until the latest notification of this name satisfies `wanted`. */
    latest: (name, wanted) => waitFor(`${name} ${wanted}`, () => wanted(all(name).at(-1)) && all(name).at(-1), 25_000),
    /** Waits until the document's diagnostics have exactly these codes. */
    codes: (path, ...codes) =>
      waitFor(
        `[${codes}] in ${path}`,
        () =>
          String(
            diagnostics(path)
              .map(({ code }) => code)
              .sort(),
          ) === String(codes.sort()) && diagnostics(path),
        25_000,
      ),
  };
}
