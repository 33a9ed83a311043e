import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { delimiter, relative } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { end, freePort, waitFor } from '../../scripts/sandbox/processes';
import type { ConnectionOptions } from '../../src/cluster/connection';
import { certify } from '../support/certificates';
import { describeWith, useControlPlane } from '../support/cluster';
import {
  base64,
  configOf,
  failureOf,
  folderWith,
  kubeconfigOf,
  open,
  plugin,
  serve,
  webServer,
} from '../support/connections';

const REVIEWS = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
const authority = certify('test-authority', { authority: true });
const alice = certify('alice', { issuer: authority });
const BOB = 'system:serviceaccount:default:bob';

describeWith('cluster')('beside kubectl', () => {
  const plane = useControlPlane({ flags: [`--client-ca-file=${folderWith({ ca: authority.cert })('ca')}`] });
  const cluster = (more = {}) => ({
    server: plane().server,
    'certificate-authority': plane().certificateFile,
    ...more,
  });
  const admin = () => ({ token: plane().token });
  let bobsToken: string;

  beforeAll(async () => {
    const accounts = '/api/v1/namespaces/default/serviceaccounts';
    await plane().request('POST', accounts, { metadata: { name: 'bob' } });
    bobsToken = JSON.parse((await plane().request('POST', `${accounts}/bob/token`, { spec: {} })).text).status.token;
  });

  const envOf = ({ env }: ConnectionOptions) => ({ PATH: process.env.PATH, HOME: process.env.HOME, ...env });

  async function kubectl(options: ConnectionOptions, ...args: string[]) {
    const flags = (['kubeconfig', 'context'] as const).flatMap((flag) =>
      options[flag] ? `--${flag}=${options[flag]}` : [],
    );
    const run = promisify(execFile)(plane().programs.kubectl, [...flags, ...args], { env: envOf(options) });
    run.child.stdin!.end();
    return (await run).stdout;
  }

  const kubectlsUser = async (options: ConnectionOptions) =>
    JSON.parse(await kubectl(options, 'auth', 'whoami', '-o', 'json')).status.userInfo;

  async function ourUser(options: ConnectionOptions) {
    const { text } = await open({ ...options, env: envOf(options) }).request(REVIEWS, { method: 'POST', body: {} });
    return JSON.parse(text).status.userInfo;
  }

  async function expectBothToBe(username: string, options: ConnectionOptions) {
    const theirs = await kubectlsUser(options);
    expect(theirs.username).toBe(username);
    expect(await ourUser(options)).toEqual(theirs);
  }

  /** A TLS gateway to the API server, which logs in as the administrator. It records each request. */
  async function gateway(tls: https.ServerOptions | undefined, prefix = '') {
    const seen: http.IncomingMessage[] = [];
    const server = await webServer((request, response) => {
      seen.push(request);
      const { pathname, search } = new URL(request.url!, 'http://gateway.invalid');
      if (!pathname.startsWith(prefix)) return void response.writeHead(404).end();
      const headers = { ...request.headers, host: '127.0.0.1', authorization: `Bearer ${plane().token}` };
      const options = { method: request.method, headers, ca: readFileSync(plane().certificateFile), agent: false };
      const upstream = https.request(plane().server + pathname.slice(prefix.length) + search, options, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      request.pipe(upstream);
    }, tls);
    return { server, seen };
  }

  /** Whatever is asked for, these proxies lead to the API server. */
  function tunnel(client: net.Socket) {
    const upstream = net.connect(plane().port, '127.0.0.1').on('error', () => client.destroy());
    client
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  }

  async function connectProxy(tls?: https.ServerOptions) {
    const seen: string[] = [];
    const server = (tls ? https.createServer(tls) : http.createServer()).on(
      'connect',
      (request, client: net.Socket) => {
        seen.push([request.url, request.headers['proxy-authorization']].join(' ').trim());
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        tunnel(client);
      },
    );
    return { address: `127.0.0.1:${await serve(server)}`, seen };
  }

  const hidden = (more = {}) =>
    cluster({ server: 'https://cluster.invalid:6443', 'tls-server-name': 'kubernetes', ...more });

  test('in a KUBECONFIG list, the first file to define a thing wins, and absent files are skipped', async () => {
    const path = folderWith({
      first: { 'current-context': 'dev', users: [{ name: 'dev', user: { token: bobsToken } }] },
      empty: '',
      second: { ...configOf(cluster(), admin(), 'dev', { namespace: 'shop' }), 'current-context': 'prod' },
      third: configOf(cluster(), admin(), 'prod'),
    });
    const env = {
      KUBECONFIG: [path('absent'), path('first'), '', path('empty'), path('second'), path('first'), path('third')].join(
        delimiter,
      ),
    };
    await expectBothToBe(BOB, { env });
    await expectBothToBe('admin', { env, context: 'prod' });
    await expectBothToBe('admin', { env, kubeconfig: path('third') });
    expect(open({ env }).namespace).toBe(
      await kubectl({ env }, 'config', 'view', '--minify', '-o=jsonpath={..namespace}'),
    );
  });

  test('~/.kube/config, and a KUBECONFIG relative to the working folder', async () => {
    const path = folderWith({
      '.kube/config': configOf(cluster(), admin()),
      other: configOf(cluster(), { token: bobsToken }),
    });
    await expectBothToBe('admin', { env: { HOME: path() } });
    await expectBothToBe(BOB, { env: { HOME: path(), KUBECONFIG: relative('.', path('other')) } });
  });

  test('each path is relative to the file that holds it', async () => {
    const { users, ...rest } = configOf(cluster({ 'certificate-authority': 'pki/ca.crt' }), {
      'client-certificate': 'alice.crt',
      'client-key': '../keys/alice.key',
    });
    const path = folderWith({
      'a/config': rest,
      'a/pki/ca.crt': readFileSync(plane().certificateFile),
      'b/config': { users },
      'b/alice.crt': alice.cert,
      'keys/alice.key': alice.key,
    });
    await expectBothToBe('alice', { env: { KUBECONFIG: path('a/config') + delimiter + path('b/config') } });
  });

  test('certificates within the kubeconfig', async () => {
    const inline = {
      server: plane().server,
      'certificate-authority-data': base64(readFileSync(plane().certificateFile, 'utf8')),
    };
    const user = { 'client-certificate-data': base64(alice.cert), 'client-key-data': base64(alice.key) };
    await expectBothToBe('alice', { kubeconfig: kubeconfigOf(inline, user) });
  });

  test.each([
    ['CRLF and a byte-order mark', (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    [
      "YAML 1.1's booleans",
      (text: string) => text.replace(/certificate-authority: .*/, 'insecure-skip-tls-verify: yes'),
    ],
    [
      'nulls and unknown fields',
      (text: string) => text.replace(/( +)token:/, '$1exec: null\n$1token-file: absent\n$&'),
    ],
  ])('a kubeconfig with %s', async (_, encode) => {
    const config = encode(stringify(configOf(cluster(), admin())));
    await expectBothToBe('admin', { kubeconfig: folderWith({ config })('config') });
  });

  test('tokenFile, alone and beside a token', async () => {
    const path = folderWith({
      token: `${bobsToken}\n`,
      alone: configOf(cluster(), { tokenFile: 'token' }),
      both: configOf(cluster(), { tokenFile: 'token', ...admin() }),
      absent: configOf(cluster(), { tokenFile: 'none', ...admin() }),
    });
    await expectBothToBe(BOB, { kubeconfig: path('alone') });
    await expectBothToBe(BOB, { kubeconfig: path('both') });
    await expectBothToBe('admin', { kubeconfig: path('absent') });
  });

  test('a plugin gets its arguments, its environment and the same KUBERNETES_EXEC_INFO', async () => {
    const env = [{ name: 'TOKEN', value: bobsToken }];
    const { user, runs } = plugin('reply({ token: process.env.TOKEN })', { env, provideClusterInfo: true });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'dev' } }];
    await expectBothToBe(BOB, {
      kubeconfig: kubeconfigOf(cluster({ extensions, 'tls-server-name': 'kubernetes' }), user),
    });
    const [theirs, ours] = runs();
    expect(ours.info).toEqual(theirs.info);
  });

  test.skipIf(process.platform === 'win32')('a plugin by a relative path, or on PATH, that prints YAML', async () => {
    const apiVersion = 'client.authentication.k8s.io/v1beta1';
    const path = folderWith({
      'bin/login': `#!/bin/sh\nprintf 'kind: ExecCredential\\napiVersion: ${apiVersion}\\nstatus: {token: ${bobsToken}}'`,
      relative: configOf(cluster(), { exec: { apiVersion, command: './bin/login' } }),
      bare: configOf(cluster(), { exec: { apiVersion, command: 'login' } }),
    });
    await expectBothToBe(BOB, { kubeconfig: path('relative') });
    await expectBothToBe(BOB, { kubeconfig: path('bare'), env: { PATH: path('bin') } });
  });

  test('a client certificate from a plugin', async () => {
    const { user } = plugin(
      `reply(${JSON.stringify({ clientCertificateData: alice.cert, clientKeyData: alice.key })})`,
    );
    await expectBothToBe('alice', { kubeconfig: kubeconfigOf(cluster(), user) });
  });

  test('a token keeps a plugin from running', async () => {
    const { user, runs } = plugin('process.exit(1)');
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(cluster(), { ...user, ...admin() }) });
    expect(runs()).toEqual([]);
  });

  test("the oidc provider's id-token, without writing the kubeconfig", async () => {
    const config = { 'id-token': bobsToken, 'client-id': 'kubectl', 'idp-issuer-url': plane().server };
    const kubeconfig = kubeconfigOf(cluster(), { 'auth-provider': { name: 'oidc', config } });
    const before = readFileSync(kubeconfig);
    await expectBothToBe(BOB, { kubeconfig });
    expect(readFileSync(kubeconfig)).toEqual(before);
  });

  test('impersonation of a user, a uid, groups and extras', async () => {
    const extra = { 'example.com/scope': ['view', 'édit'] };
    const user = { ...admin(), as: 'zoë', 'as-uid': '7', 'as-groups': ['dev', 'ops'], 'as-user-extra': extra };
    const kubeconfig = kubeconfigOf(cluster(), user);
    await expectBothToBe('zoë', { kubeconfig });

    const { text } = await open({ kubeconfig }).request(REVIEWS, {
      method: 'POST',
      body: {},
      headers: { 'Impersonate-User': 'carol' },
    });
    expect(JSON.parse(text).status.userInfo).toEqual({ username: 'carol', groups: ['system:authenticated'] });
  });

  test('proxy-url, with a password', async () => {
    const { address, seen } = await connectProxy();
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf(hidden({ 'proxy-url': `http://me:p%40ss@${address}` }), admin()),
    });
    expect(seen).toEqual(Array(2).fill(`cluster.invalid:6443 Basic ${base64('me:p@ss')}`));
  });

  test('a proxy that itself speaks TLS', async () => {
    const { address, seen } = await connectProxy({
      cert: readFileSync(plane().certificateFile),
      key: readFileSync(plane().keyFile),
    });
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf(cluster({ 'proxy-url': `https://${address}` }), admin()),
    });
    expect(seen).toHaveLength(2);
  });

  test('a SOCKS proxy resolves the name', async () => {
    const names: string[] = [];
    const socks = net.createServer(async (client) => {
      await once(client, 'data');
      client.write(Buffer.of(5, 0));
      const [request] = await once(client, 'data');
      names.push(request.subarray(5, -2).toString());
      client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      tunnel(client);
    });
    const proxy = `socks5://127.0.0.1:${await serve(socks)}`;
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(hidden({ 'proxy-url': proxy }), admin()) });
    expect(names).toEqual(['cluster.invalid', 'cluster.invalid']);
  });

  test('the proxy variables, which never apply to loopback', async () => {
    const { address, seen } = await connectProxy();
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(cluster(), admin()), env: { HTTPS_PROXY: address } });
    expect(seen).toEqual([]);
    const kubeconfig = kubeconfigOf(hidden(), admin());
    await expectBothToBe('admin', {
      kubeconfig,
      env: { https_proxy: address, NO_PROXY: 'other.invalid,cluster.invalid:1' },
    });
    expect(seen).toHaveLength(2);
  });

  test('HTTP_PROXY for a plain server', async () => {
    const { server, seen } = await gateway(undefined);
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf({ server: 'http://cluster.invalid' }),
      env: { HTTP_PROXY: server },
    });
    expect(seen.at(-1)!.url).toBe(`http://cluster.invalid${REVIEWS}`);
  });

  test('a server URL with a path, tls-server-name, an intermediate authority and a password', async () => {
    const intermediate = certify('intermediate', { issuer: authority, authority: true });
    const { server, seen } = await gateway(
      certify('gateway', { issuer: intermediate, hosts: ['api.invalid'] }),
      '/k8s/c-1',
    );
    const behind = {
      server: `${server}/k8s/c-1/`,
      'tls-server-name': 'api.invalid',
      'certificate-authority-data': base64(intermediate.cert),
    };
    await expectBothToBe('admin', { kubeconfig: kubeconfigOf(behind, { username: 'me', password: 'pä55' }) });
    expect(seen.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Basic ${base64('me:pä55')}`));
  });

  test.skipIf(process.platform !== 'linux')("the system's authorities, where the kubeconfig names none", async () => {
    const kubeconfig = kubeconfigOf({ server: plane().server }, admin());
    await expectBothToBe('admin', { kubeconfig, env: { SSL_CERT_FILE: plane().certificateFile } });
  });

  test('kubectl proxy, with and without a scheme or a user', async () => {
    const port = await freePort();
    const proxy = plane().run('kubectl', ['proxy', `--port=${port}`, `--kubeconfig=${plane().kubeconfig}`]);
    onTestFinished(() => end(proxy));
    await waitFor('kubectl proxy', () => fetch(`http://127.0.0.1:${port}/version`));
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf({ server: `http://127.0.0.1:${port}` }, { token: bobsToken }),
    });
    const config = { ...configOf({ server: `127.0.0.1:${port}` }), users: [] };
    await expectBothToBe('admin', { kubeconfig: folderWith({ config })('config') });
  });

  // kubectl reads the mount from a fixed place, so it cannot take part here.
  test("a pod's own credentials, unless a kubeconfig names a context", async () => {
    const mount = folderWith({ token: bobsToken, namespace: 'shop', 'ca.crt': readFileSync(plane().certificateFile) });
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(plane().port) };
    const inPod = { env: envOf({ env }), serviceAccountFolder: mount() };
    expect(await ourUser(inPod)).toMatchObject({ username: BOB });
    expect(open(inPod)).toMatchObject({ context: 'in-cluster', namespace: 'shop' });
    expect(await ourUser({ ...inPod, kubeconfig: plane().kubeconfig })).toMatchObject({ username: 'admin' });
  });

  test.each([
    [
      'an authority beside insecure-skip-tls-verify',
      () => configOf(cluster({ 'insecure-skip-tls-verify': true }), admin()),
      'kubeconfig-invalid',
    ],
    [
      'a token beside a password',
      () => configOf(cluster(), { ...admin(), username: 'me', password: 'x' }),
      'kubeconfig-invalid',
    ],
    [
      'a name twice in one file',
      () => ({ ...configOf(cluster()), users: Array(2).fill({ name: 'dev', user: admin() }) }),
      'kubeconfig-invalid',
    ],
    ['a removed auth-provider', () => configOf(cluster(), { 'auth-provider': { name: 'gcp' } }), 'kubeconfig-invalid'],
    [
      'a plugin that needs a terminal',
      () => configOf(cluster(), plugin('', { interactiveMode: 'Always' }).user),
      'credential-plugin-failed',
    ],
    [
      'a wrong tls-server-name',
      () => configOf(cluster({ 'tls-server-name': 'other.invalid' }), admin()),
      'tls-untrusted',
    ],
    [
      'impersonation without the right to',
      () => configOf(cluster(), { token: bobsToken, as: 'admin' }),
      'unauthorized',
    ],
  ])('both refuse %s', async (_, config, code) => {
    const options = { kubeconfig: folderWith({ config: config() })('config') };
    await expect(kubectlsUser(options)).rejects.toThrow();
    expect(await failureOf(ourUser(options))).toMatchObject({ code });
  });
});
