import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { delimiter } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { end, freePort, waitFor } from '../../../scripts/sandbox/processes';
import { certify } from '../../support/servers/certificates';
import { describeWith, useControlPlane } from '../../support/cluster';
import { base64, configOf, folderWith, kubeconfigOf, open, serve, webServer } from '../../support/servers/connections';
import { besideKubectl, REVIEWS } from '../../support/servers/kubectl';

describeWith('cluster')('proxies and TLS, beside kubectl', () => {
  const plane = useControlPlane();
  const { cluster, admin, kubectlsUser, expectBothToBe } = besideKubectl(plane);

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
    const intermediate = certify('intermediate', { issuer: certify('root', { authority: true }), authority: true });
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

    const damaged = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
    const path = folderWith({
      'a/notes.txt': 'no certificate',
      'b/below/empty': '',
      'b/any-name': damaged + readFileSync(plane().certificateFile, 'utf8'),
    });
    await expectBothToBe('admin', {
      kubeconfig,
      env: { SSL_CERT_DIR: ['absent', 'a', 'b'].map(path).join(delimiter) },
    });
  });

  test('over plain HTTP, kubectl looks for the files that are named, but sets up no TLS and no login', async () => {
    const { server } = await gateway(undefined);
    const exec = { apiVersion: 'client.authentication.k8s.io/v1alpha1', command: 'absent' };
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf(cluster({ server, 'insecure-skip-tls-verify': true }), { exec }),
    });
    for (const kubeconfig of [
      kubeconfigOf({ server, 'certificate-authority': 'absent' }),
      kubeconfigOf({ server }, { 'client-certificate': plane().certificateFile }),
      kubeconfigOf({ server, 'proxy-url': server.replace('http://', '') }),
    ]) {
      await expect(kubectlsUser({ kubeconfig })).rejects.toThrow(/certificate-authority|client-key|proxy-url/);
      expect(open({ kubeconfig }).settings.kubectlRefusals).toHaveLength(1);
    }
  });

  test('kubectl proxy, with and without a scheme or a user', async () => {
    const port = await freePort();
    const proxy = plane().run('kubectl', ['proxy', `--port=${port}`, `--kubeconfig=${plane().kubeconfig}`]);
    onTestFinished(() => end(proxy));
    await waitFor('kubectl proxy', () => fetch(`http://127.0.0.1:${port}/version`));
    await expectBothToBe('admin', {
      kubeconfig: kubeconfigOf({ server: `http://127.0.0.1:${port}` }, { token: 'never-sent' }),
    });
    const config = { ...configOf({ server: `127.0.0.1:${port}` }), users: [] };
    await expectBothToBe('admin', { kubeconfig: folderWith({ config })('config') });
  });
});
