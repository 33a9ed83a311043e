import type http from 'node:http';
import type net from 'node:net';
import { unescape } from 'node:querystring';
import { addAbortSignal } from 'node:stream';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksClient } from 'socks';
import type { Context } from '../kubeconfig/context';
import { hostOf } from '../kubeconfig/proxy';
import { trustedAuthorities } from './authorities';
import { agentOver, dial, type Endpoint } from './dial';

/** The HTTP proxy agents leave dialling to Node, which tries one address at a time. Go gives each at least as long. */
const EACH_ADDRESS_MS = 2000;

/** Takes the signal because destroying an agent does not close a socket that is still connecting to the proxy. */
export function proxyAgent(proxy: URL, context: Context, pool: http.AgentOptions, signal: AbortSignal): http.Agent {
  const { cluster } = context;
  const secure = cluster.url.protocol === 'https:';
  if (proxy.protocol.startsWith('socks')) return socksAgent(proxy, secure, pool, signal);
  // kubectl checks a TLS proxy against the cluster's own authority.
  const trust = proxy.protocol === 'https:' && {
    ca: trustedAuthorities(context),
    rejectUnauthorized: !cluster.skipTLSVerify,
  };
  const options = { ...pool, ...trust, signal, autoSelectFamilyAttemptTimeout: EACH_ADDRESS_MS };
  return secure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

/** Not the package socks-proxy-agent, which cannot abort a handshake, and whose time limit would end a quiet watch. */
function socksAgent(proxy: URL, secure: boolean, pool: http.AgentOptions, signal: AbortSignal): http.Agent {
  const address = { host: hostOf(proxy), port: Number(proxy.port || 1080) };

  async function connect(destination: Endpoint): Promise<net.Socket> {
    const socket = addAbortSignal(signal, await dial(address, signal));
    await SocksClient.createConnection({
      command: 'connect',
      proxy: { ...address, type: 5, userId: unescape(proxy.username), password: unescape(proxy.password) },
      destination,
      existing_socket: socket,
    });
    return socket;
  }

  return agentOver(connect, secure, pool);
}
