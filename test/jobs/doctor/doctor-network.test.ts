import dns from 'node:dns';
import http, { type RequestListener } from 'node:http';
import net from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../scripts/sandbox/processes';
import { certify } from '../../support/servers/certificates';
import { base64, failureOf, jwt, kubeconfigOf, open, serve, webServer } from '../../support/servers/connections';
import { doctor, failures, onlyFailure, TOKEN } from '../../support/diagnosis';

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

describe('the address', () => {
  test('refused, without the password in it', async () => {
    const server = await nowhere();
    expect(await onlyFailure(at(server.replace('//', `//me:${TOKEN}@`)))).toContain(
      `Address: apiserver-unreachable: ${server} refused the connection.`,
    );
  });

  test('timed out', async () => {
    const server = `https://127.0.0.1:${await serve(net.createServer())}`;
    expect(await onlyFailure({ ...at(server), limits: { probe: 200 } })).toMatch(
      /^Address: apiserver-unreachable: \S+ timed out/,
    );
  });

  test('an unknown name', async () => {
    const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, done) => {
      setImmediate(done, Object.assign(new Error('getaddrinfo ENOTFOUND'), { code: 'ENOTFOUND' }));
    });
    onTestFinished(() => lookup.mockRestore());
    expect(await onlyFailure(at('https://cluster.invalid'))).toContain(
      'https://cluster.invalid has a host name that does not resolve',
    );
  });

  test.each(['http', 'socks5'])('a %s proxy that is down, without its password', async (scheme) => {
    const proxy = `127.0.0.1:${await freePort()}`;
    expect(
      await onlyFailure(at('https://cluster.invalid', { 'proxy-url': `${scheme}://me:${TOKEN}@${proxy}` })),
    ).toContain(`The proxy ${scheme}://${proxy} for https://cluster.invalid refused the connection.`);
  });

  test('a proxy that refuses the tunnel', async () => {
    const proxy = http.createServer().on('connect', (_, client) => client.end('HTTP/1.1 407 Who are you\r\n\r\n'));
    const options = at('https://cluster.invalid', { 'proxy-url': `http://127.0.0.1:${await serve(proxy)}` });
    expect(await onlyFailure(options)).toMatch(/^Address: .*the proxy answered 407/);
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
    expect(await onlyFailure(at(await webServer(handler, certificate)))).toMatch(
      new RegExp(`^TLS: tls-untrusted: .*${words}`),
    );
    expect(handler).not.toHaveBeenCalled();
  });

  test('a gateway that wants a client certificate', async () => {
    const server = await webServer(vi.fn(), { ...tls, requestCert: true, ca: authority.cert });
    expect(await onlyFailure(at(server))).toMatch(/^TLS: unauthorized: .*over the client certificate/);
  });

  test('a port without TLS', async () => {
    const server = (await webServer(vi.fn())).replace('http', 'https');
    expect(await onlyFailure(at(server))).toMatch(/^TLS: not-kubernetes: .*answers without TLS/);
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
    expect(await onlyFailure(at(server))).toContain(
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

describe('a gateway that turns the login down', () => {
  const rancher = { Code: { Code: 'Forbidden', Status: 403 }, Message: 'User "system:unauthenticated" cannot get' };

  test.each([
    [page(403, { 'content-type': 'application/json' }, JSON.stringify(rancher)), 'system:unauthenticated'],
    [page(403, {}, 'Jwt is expired'), '403: "Jwt is expired"'],
    [page(403, HTML, '<h1>Invalid access token</h1>'), 'Invalid access token'],
    [page(403, { 'www-authenticate': 'Bearer error="invalid_token"' }), 'It answered 403.'],
  ])('is quoted, and not taken for another server (%#)', async (handler, words) => {
    const found = await onlyFailure(at(await webServer(handler, tls)));
    expect(found).toMatch(/^Identity: unauthorized: .* refused the token of user "dev"/);
    expect(found).toContain(words);
  });

  test('need not say why, if the token has expired', async () => {
    const server = await webServer(page(403, HTML, '<h1>Forbidden</h1>'), tls);
    const kubeconfig = kubeconfigOf(trusting(server), { token: jwt({ exp: 1_600_000_000 }) });
    expect(failures(await doctor({ kubeconfig }))).toEqual([expect.stringMatching(/^Credentials: unauthorized/)]);
  });
});

test('a load balancer with nothing behind it is a server that is down, not another server', async () => {
  const server = await webServer(page(502, HTML, '<title>502 Bad Gateway</title>'), tls);
  expect(await onlyFailure(at(server))).toMatch(/^Kubernetes API: apiserver-unreachable: .*"502 Bad Gateway"/);
});

test('no credential goes to an http:// address', async () => {
  const handler = vi.fn(page(401, {}));
  expect(await onlyFailure(at(await webServer(handler)))).toContain('wants a login, and none was sent');
  expect(handler.mock.calls[0][0].headers).not.toHaveProperty('authorization');
});
