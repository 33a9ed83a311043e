import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import http, { type RequestListener } from 'node:http';
import https from 'node:https';
import type { Server, Socket } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { listen } from '../../../scripts/sandbox/processes';
import { Connection, type ConnectionOptions } from '../../../src/cluster/client/connection';
import { ConnectionError } from '../../../src/cluster/errors';

export const base64 = (text: string) => Buffer.from(text).toString('base64');

/** A new folder with these files, below the tests' own home. Objects become YAML. Returns the path of a name in it. */
export function folderWith(files: Record<string, string | Buffer | object> = {}) {
  const folder = mkdtempSync(join(homedir(), 'files-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content);
    writeFileSync(join(folder, name), bytes, { mode: 0o700 });
  }
  return (name = '') => join(folder, name);
}

export function configOf(cluster: object, user: object = {}, name = 'dev', context: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  };
}

export function kubeconfigOf(cluster: object, user?: object) {
  return folderWith({ config: configOf(cluster, user) })('config');
}

/** Closed when the test ends. */
export function tryOpen(options: ConnectionOptions) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return Connection.open(options, lifetime.signal);
}

export function open(options: ConnectionOptions) {
  const opened = tryOpen(options);
  if (opened instanceof ConnectionError) throw opened;
  return opened;
}

/** The finding that a request fails with. */
export async function failureOf(request: Promise<unknown>) {
  const outcome = await request.catch((error) => error);
  if (outcome instanceof ConnectionError) return outcome.finding;
  throw new Error(`Expected a ConnectionError, and got: ${String(outcome)}`);
}

/** Listens on loopback until the test ends, and resolves to the port. */
export function serve(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return listen(server);
}

export async function webServer(handler: RequestListener, tls?: https.ServerOptions) {
  const port = await serve(tls ? https.createServer(tls, handler) : http.createServer(handler));
  return `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
}

/** A credential plugin made of `body`, which may call `reply(status)` and `file(name)`. It counts its runs. */
export function plugin(body: string, exec: object = {}) {
  const path = folderWith({
    runs: '',
    'plugin.cjs': `
      const fs = require('node:fs');
      const file = (name) => fs.readFileSync(__dirname + '/' + name, 'utf8');
      const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      const reply = (status) => console.log(JSON.stringify({ kind: info.kind, apiVersion: info.apiVersion, status }));
      fs.appendFileSync(__dirname + '/runs', JSON.stringify({ pid: process.pid, info }) + '\\n');
      ${body}`,
  });
  const apiVersion = 'client.authentication.k8s.io/v1';
  return {
    path,
    user: {
      exec: { apiVersion, command: process.execPath, args: [path('plugin.cjs')], interactiveMode: 'Never', ...exec },
    },
    runs: () =>
      readFileSync(path('runs'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

/** An unsigned token with these claims. */
export function jwt(claims: object) {
  const parts = [{ alg: 'none' }, claims, 'signature'];
  return parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
}
