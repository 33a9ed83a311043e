import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { unescape } from 'node:querystring';
import tls from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksClient } from 'socks';
import { clusterAuthority, systemAuthorities } from '../kubeconfig/certificates';
import type { Context } from '../kubeconfig/context';
import { hostOf } from '../kubeconfig/proxy';

/** Takes the signal because destroying an agent does not close a socket that is still connecting to the proxy. */
export function proxyAgent(
  proxy: URL,
  { cluster, env }: Context,
  pool: http.AgentOptions,
  signal: AbortSignal,
): http.Agent {
  const secure = cluster.url.protocol === 'https:';
  if (proxy.protocol.startsWith('socks')) return socksAgent(proxy, secure, pool, signal);
  // kubectl checks a TLS proxy against the cluster's own authority.
  const trust = proxy.protocol === 'https:' && {
    ca: clusterAuthority(cluster) ?? systemAuthorities(env),
    rejectUnauthorized: !cluster.skipTLSVerify,
  };
  const options = { ...pool, ...trust, signal };
  return secure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

/** Not the package socks-proxy-agent, which cannot abort a handshake, and whose time limit would end a quiet watch. */
function socksAgent(proxy: URL, secure: boolean, pool: http.AgentOptions, signal: AbortSignal): http.Agent {
  const address = { host: hostOf(proxy), port: Number(proxy.port || 1080) };

  async function connect(options: tls.ConnectionOptions): Promise<net.Socket> {
    const socket = net.connect({ ...address, signal });
    await once(socket, 'connect');
    await SocksClient.createConnection({
      command: 'connect',
      proxy: { ...address, type: 5, userId: unescape(proxy.username), password: unescape(proxy.password) },
      destination: { host: options.host ?? '', port: Number(options.port) },
      existing_socket: socket,
    });
    return secure ? tls.connect({ ...options, socket }) : socket;
  }

  return Object.assign(new (secure ? https : http).Agent(pool), {
    createConnection(options: tls.ConnectionOptions, done: (error: unknown, socket?: net.Socket) => void): void {
      connect(options).then((socket) => done(null, socket), done);
    },
  });
}
