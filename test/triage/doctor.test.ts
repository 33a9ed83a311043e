import dns from 'node:dns';
import { writeFileSync } from 'node:fs';
import http, { type RequestListener } from 'node:http';
import net from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort, waitFor } from '../../scripts/sandbox/processes';
import type { ConnectionOptions } from '../../src/cluster/connection';
import { diagnose } from '../../src/triage/doctor';
import { certify } from '../support/certificates';
import {
  base64,
  configOf,
  failureOf,
  folderWith,
  jwt,
  kubeconfigOf,
  open,
  plugin,
  serve,
  webServer,
} from '../support/connections';
import { doctor, failures, stepOf } from '../support/diagnosis';

const TOKEN = 'plainly-a-credential';
const authority = certify('test-authority', { authority: true });
const tls = certify('server', { issuer: authority, hosts: ['127.0.0.1'] });
const trusting = (server: string, more = {}) => ({
  server,
  'certificate-authority-data': base64(authority.cert),
  ...more,
});
const at = (server: string, more = {}) => ({ kubeconfig: kubeconfigOf(trusting(server, more), { token: TOKEN }) });
const nowhere = async () => `https://127.0.0.1:${await freePort()}`;
const page =
  (status: number, headers: object, body = ''): RequestListener =>
  (_, response) =>
    response.writeHead(status, { ...headers }).end(body);
const HTML = { 'content-type': 'text/html; charset=utf-8' };

/** The one thing that the doctor finds wrong with a cluster that cannot be used. */
async function verdict(options: ConnectionOptions) {
  const diagnosis = await doctor(options);
  expect(diagnosis.usable).toBe(false);
  expect(JSON.stringify(diagnosis)).not.toContain(TOKEN);
  expect(diagnosis.steps.map(({ outcome }) => outcome[0]).join('')).toMatch(/^[ps]*fs+$/);
  expect(failures(diagnosis)).toHaveLength(1);
  return failures(diagnosis)[0];
}

describe('the kubeconfig', () => {
  const valid = configOf({ server: 'https://cluster.invalid' }, { token: TOKEN });
  const withFile = (config: string | object) => ({ kubeconfig: folderWith({ config })('config') });

  test('with none, the localhost:8080 trap is explained, and nothing is dialled', async () => {
    const connect = vi.spyOn(net.Socket.prototype, 'connect').mockImplementation(() => {
      throw new Error('dialled');
    });
    onTestFinished(() => connect.mockRestore());
    const path = folderWith({ empty: '' });
    expect(await verdict({ env: { HOME: path() } })).toContain(
      `Kubeconfig: no-kubeconfig: There is no kubeconfig: ${path('.kube/config')} does not exist. kubectl then talks to localhost:8080`,
    );
    expect(await verdict({ env: { KUBECONFIG: path('empty') } })).toMatch(/no-kubeconfig: .*empty holds no context/);
    expect(await verdict(withFile({ ...valid, 'current-context': '' }))).toMatch(
      /no current-context.*8080.*use-context: dev/,
    );
    expect(connect).not.toHaveBeenCalled();
  });

  test.each([
    [{ ...valid, 'current-context': 'deb' }, 'no context named "deb". Did you mean "dev"?'],
    [{ ...valid, clusters: [] }, 'no cluster named "dev". Add the file'],
    [{ ...valid, users: [{ name: 'production' }] }, 'no user named "dev". Name one that it has (production)'],
    [configOf({}), 'has no server'],
    [configOf({ server: `ftp://me:${TOKEN}@cluster.invalid` }), 'has a server that is no http(s) URL'],
    [configOf({ server: 'https://cluster.invalid', 'proxy-url': `ftp://me:${TOKEN}@x.invalid` }), 'from its proxy-url'],
    [configOf({ server: 'https://cluster.invalid', 'certificate-authority': 'ca.crt' }), 'ca.crt does not exist'],
    [configOf({ server: 'https://cluster.invalid', 'certificate-authority-data': 'AAAA' }), 'holds no certificate'],
    [configOf({ server: 'https://cluster.invalid' }, { tokenFile: 'jwt' }), 'jwt does not exist'],
    [configOf({ server: 'https://cluster.invalid' }, { token: `${TOKEN}\n${TOKEN}` }), 'holds a line break'],
    [
      configOf(
        { server: 'https://cluster.invalid' },
        { 'client-certificate-data': base64(tls.cert), 'client-key-data': base64(authority.key) },
      ),
      'no client-key that fits',
    ],
    [configOf({ server: 'https://cluster.invalid' }, { token: [TOKEN] }), 'needs a string at users[0].user.token'],
    [`users:\n- user:\n    token: "${TOKEN}\\q"\n`, 'is not valid YAML at line 3'],
    [`users:\n- user:\n    token: *${TOKEN}\n`, 'alias'],
    [TOKEN, 'needs a mapping at its top level'],
  ])('what is wrong in it is named, and no credential quoted (%#)', async (config, words) => {
    const found = await verdict(withFile(config));
    expect(found).toMatch(/^Kubeconfig: kubeconfig-invalid: /);
    expect(found).toContain(words);
  });

  test('a file or a context that was asked for must exist', async () => {
    const path = folderWith();
    expect(await verdict({ kubeconfig: path('absent') })).toContain(
      `kubeconfig-invalid: The kubeconfig file ${path('absent')} does not exist.`,
    );
    expect(await verdict({ kubeconfig: path() })).toContain('cannot be read (EISDIR)');
    expect(await verdict({ context: 'prod', env: { HOME: path() } })).toContain('no context named "prod"');
  });
});

describe('the credentials', () => {
  const withUser = async (user: object) => ({ kubeconfig: kubeconfigOf(trusting(await nowhere()), user) });

  test('an expired token is dated, even while the server is down', async () => {
    expect(failures(await doctor(await withUser({ token: jwt({ exp: 1_600_000_000 }) })))).toEqual([
      expect.stringContaining('Credentials: unauthorized: The token of user "dev" expired on 2020-09-13 12:26 UTC.'),
      expect.stringContaining('Address: apiserver-unreachable'),
    ]);
  });

  test('a missing plugin comes with its install hint', async () => {
    const { user } = plugin('', { command: 'absent-login-plugin', installHint: 'Run:\n  brew install login' });
    expect(await verdict(await withUser(user))).toContain(
      'Credentials: credential-plugin-failed: The credential plugin absent-login-plugin was not found. The kubeconfig says: "Run: brew install login".',
    );
  });

  test.each([
    [
      `console.error('\\x1b[31mSSO session ended\\x1b[0m'); process.exit(3)`,
      'failed with exit status 3. It said: "SSO session ended".',
    ],
    [
      `console.error('bad', process.env.CLIENT_SECRET, 'Bearer abc123def456'); process.exit(1)`,
      'It said: "bad [masked] Bearer [masked]"',
    ],
    [`console.log('${TOKEN}')`, 'printed something that is no ExecCredential'],
    [`info.apiVersion = 'v0'; reply({ token: '${TOKEN}' })`, 'answered in another apiVersion'],
    [`reply({})`, 'gave neither a token nor a client certificate'],
    [`reply({ clientKeyData: '${TOKEN}' })`, 'do not belong together'],
  ])('a plugin that fails is quoted, less its secrets (%#)', async (body, words) => {
    const { user } = plugin(body, { env: [{ name: 'CLIENT_SECRET', value: TOKEN }] });
    expect(await verdict(await withUser(user))).toContain(words);
  });

  test('a plugin that hangs is stopped', async () => {
    const { user, runs } = plugin(`console.error('Open your browser'); setInterval(() => {}, 1000)`);
    expect(await verdict({ ...(await withUser(user)), limits: { plugin: 2000 } })).toContain(
      'gave no answer in 2 s and was stopped. It said: "Open your browser".',
    );
    await waitFor('its end', () => expect(() => process.kill(runs()[0].pid, 0)).toThrow() ?? true);
  });

  test('a plugin that failed runs again only when the user asks', async () => {
    const { user, runs, path } = plugin(`reply({ token: file('token') })`);
    const connection = open(await withUser(user));
    await Promise.all([1, 2, 3].map(() => failureOf(connection.json('/version'))));
    writeFileSync(path('token'), TOKEN);
    expect(await failureOf(connection.json('/version'))).toMatchObject({ code: 'credential-plugin-failed' });
    expect(connection.failure?.finding.code).toBe('credential-plugin-failed');
    expect(runs()).toHaveLength(1);

    expect(stepOf(await diagnose(connection), 'Credentials').outcome).toBe('passed');
    expect(runs()).toHaveLength(2);
  });

  test("a browser that holds on to a plugin's output does not hold up the login", async () => {
    const { user } = plugin(`
      const browser = require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => process.stderr.write("."), 50)'], { stdio: 'inherit' });
      browser.unref();
      reply({ token: 'x' })`);
    expect(stepOf(await doctor(await withUser(user)), 'Credentials').outcome).toBe('passed');
  });
});

describe('the address', () => {
  test('refused, without the password in it', async () => {
    const server = await nowhere();
    expect(await verdict(at(server.replace('//', `//me:${TOKEN}@`)))).toContain(
      `Address: apiserver-unreachable: ${server} refused the connection.`,
    );
  });

  test('timed out', async () => {
    const server = `https://127.0.0.1:${await serve(net.createServer())}`;
    expect(await verdict({ ...at(server), limits: { probe: 200 } })).toMatch(
      /^Address: apiserver-unreachable: \S+ timed out/,
    );
  });

  test('an unknown name', async () => {
    const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, done) => {
      setImmediate(done, Object.assign(new Error('getaddrinfo ENOTFOUND'), { code: 'ENOTFOUND' }));
    });
    onTestFinished(() => lookup.mockRestore());
    expect(await verdict(at('https://cluster.invalid'))).toContain(
      'https://cluster.invalid has a host name that does not resolve',
    );
  });

  test.each(['http', 'socks5'])('a %s proxy that is down, without its password', async (scheme) => {
    const proxy = `127.0.0.1:${await freePort()}`;
    expect(await verdict(at('https://cluster.invalid', { 'proxy-url': `${scheme}://me:${TOKEN}@${proxy}` }))).toContain(
      `The proxy ${scheme}://${proxy} for https://cluster.invalid refused the connection.`,
    );
  });

  test('a proxy that refuses the tunnel', async () => {
    const proxy = http.createServer().on('connect', (_, client) => client.end('HTTP/1.1 407 Who are you\r\n\r\n'));
    const options = at('https://cluster.invalid', { 'proxy-url': `http://127.0.0.1:${await serve(proxy)}` });
    expect(await verdict(options)).toMatch(/^Address: .*the proxy answered 407/);
  });
});

describe('TLS', () => {
  test.each([
    [certify('other', { hosts: ['127.0.0.1'] }), 'from an authority that the kubeconfig does not trust'],
    [
      certify('server', { issuer: authority, hosts: ['a.invalid', '127.0.0.2'] }),
      'for a.invalid, 127.0.0.2, not for 127.0.0.1',
    ],
    [
      certify('server', { issuer: authority, hosts: ['127.0.0.1'], expires: new Date('2021-01-01') }),
      'that has expired',
    ],
  ])('a server that is not trusted gets no request (%#)', async (certificate, words) => {
    const handler = vi.fn();
    expect(await verdict(at(await webServer(handler, certificate)))).toMatch(
      new RegExp(`^TLS: tls-untrusted: .*${words}`),
    );
    expect(handler).not.toHaveBeenCalled();
  });

  test('a gateway that wants a client certificate', async () => {
    const server = await webServer(vi.fn(), { ...tls, requestCert: true, ca: authority.cert });
    expect(await verdict(at(server))).toMatch(/^TLS: unauthorized: .*over the client certificate/);
  });

  test('a port without TLS', async () => {
    const server = (await webServer(vi.fn())).replace('http', 'https');
    expect(await verdict(at(server))).toMatch(/^TLS: not-kubernetes: .*answers without TLS/);
  });
});

describe.each([
  [
    'a 404 page',
    page(404, { ...HTML, server: 'WSGIServer/0.2' }, '<title>Page not found</title><p>Django'),
    '404 (text/html, from WSGIServer/0.2): "Page not found"',
  ],
  [
    "Go's own 404",
    page(404, { 'content-type': 'text/plain' }, '404 page not found\n'),
    '404 (text/plain): "404 page not found"',
  ],
  ['a login page', page(200, HTML, '<h1>Sign in</h1>'), '200 (text/html): "Sign in"'],
  [
    'a password prompt',
    page(401, HTML, '<h1>Authorization Required</h1>'),
    '401 (text/html): "Authorization Required"',
  ],
  ['a redirect', page(302, { location: `/login?state=${TOKEN}` }), '302 (to /login)'],
  ['a firewall', page(403, {}, 'Blocked'), '403: "Blocked"'],
  ['200 for everything', page(200, {}, 'ok'), '200: "ok"'],
  [
    'JSON for everything',
    page(200, { 'content-type': 'application/json' }, '{"items":[]}'),
    '200 (application/json): "{"items":[]}"',
  ],
  [
    'an echo of the request',
    ((request, response) => response.end(request.headers.authorization!.slice(7))) as RequestListener,
    '200: "[masked]"',
  ],
])('another web server: %s', (_, handler, answered) => {
  test('the doctor says what answered', async () => {
    const server = await webServer(handler, tls);
    expect(await verdict(at(server))).toContain(
      `Kubernetes API: not-kubernetes: ${server} is not a Kubernetes API server: it answered GET /api with ${answered}.`,
    );
  });

  test('no caller takes its answer for the cluster’s', async () => {
    const options = at(await webServer(handler, tls));
    const path = '/api/v1/namespaces/kube-system/configmaps';
    const asks = [
      open(options).request(path),
      open(options).all(path),
      open(options).stream(path)[Symbol.asyncIterator]().next(),
    ];
    for (const finding of await Promise.all(asks.map(failureOf))) expect(finding.code).toBe('not-kubernetes');
  });
});

test('a load balancer with nothing behind it is a server that is down, not another server', async () => {
  const server = await webServer(page(502, HTML, '<title>502 Bad Gateway</title>'), tls);
  expect(await verdict(at(server))).toMatch(/^Kubernetes API: apiserver-unreachable: .*"502 Bad Gateway"/);
});

test('no credential goes to an http:// address', async () => {
  const handler = vi.fn(page(401, {}));
  expect(await verdict(at(await webServer(handler)))).toContain('wants a login, and none was sent');
  expect(handler.mock.calls[0][0].headers).not.toHaveProperty('authorization');
});
