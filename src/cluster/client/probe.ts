import type { PeerCertificate } from 'node:tls';
import { discoveryForbidden, expiredCredential, loginRefused } from '../../diagnostics/connection/login';
import { networkFinding } from '../../diagnostics/connection/network';
import { describeAnswer, notKubernetes, serverFailing } from '../../diagnostics/connection/web-server';
import type { Finding } from '../../model/finding';
import { ConnectionError } from '../errors';
import { parseObject } from '../json';
import { parseStatus, refusesLogin, retryAfterMs, webAnswer } from './answers';
import type { Credential, Login } from './login/credentials';
import { Exchange } from './transport/exchange';
import type { Context } from './kubeconfig/context';
import { showAddress } from './kubeconfig/proxy';
import type { Limits } from './timing/limits';
import { isNetworkError, type Transport } from './transport/transport';

/** What all the requests of one connection share. */
export interface ClientParts {
  readonly context: Context;
  readonly login: Login;
  readonly transport: Transport;
  readonly limits: Limits;
  readonly signal: AbortSignal;
}

export interface Outage {
  readonly finding: Finding;
  /** The probe took long to fail, so further requests should fail at once and not wait as well. */
  readonly slow?: boolean;
  readonly retryAfterMs?: number;
}

/**
 * Asks for `/api`, which is tiny, needs a login, and depends on no aggregated API or kubelet. So its answer tells a
 * fault of the connection from a fault of one request.
 */
export async function probe(client: ClientParts, refusedBefore: boolean): Promise<Outage | undefined> {
  const { login } = client;
  try {
    const credential = await login.credential();
    const outage = await ask(client, credential);
    if (outage?.finding.code !== 'unauthorized') return outage;
    login.refused(credential, refusedBefore);
    const renewed = await login.credential();
    const unchanged = renewed.authorization === credential.authorization && renewed.cert === credential.cert;
    return unchanged ? outage : await ask(client, renewed);
  } catch (error) {
    if (error instanceof ConnectionError) return { finding: error.finding };
    throw error;
  }
}

async function ask(client: ClientParts, credential: Credential): Promise<Outage | undefined> {
  const { context, transport, limits, signal } = client;
  const started = Date.now();
  const outgoing = {
    method: 'GET',
    path: '/api',
    headers: { accept: 'application/json', ...context.user.impersonation },
  };
  const timeouts = { signals: [signal], silenceMs: limits.probe, deadline: started + limits.probe };
  let outage: Outage | undefined;
  try {
    const exchange = await Exchange.start(transport, outgoing, credential, timeouts);
    const finding = checkAnswer(showAddress(context.cluster.url), exchange, await exchange.errorBody(), credential);
    outage = finding && { finding, retryAfterMs: retryAfterMs(exchange) };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ConnectionError || !isNetworkError(error)) throw error;
    transport.dropIdleSockets();
    outage = { finding: explainNetworkError(client, error) };
  }
  return (
    outage && { ...outage, slow: outage.finding.code === 'apiserver-unreachable' && Date.now() - started > limits.slow }
  );
}

function checkAnswer(server: string, exchange: Exchange, text: string, { info }: Credential): Finding | undefined {
  const { status } = exchange;
  const answer = webAnswer(exchange, text);
  if (status === 200 && /^API(Versions|GroupDiscoveryList)$/.test(String(parseObject(text)?.kind))) return undefined;
  if (status === 429 || status >= 500) return serverFailing(server, answer);
  const isStatus = parseStatus(text) !== undefined;
  if (refusesLogin(exchange, text)) {
    // An API server's own refusal says no more than "Unauthorized".
    return loginRefused(server, info, Date.now(), isStatus ? undefined : describeAnswer(answer));
  }
  if (status === 403 && isStatus) return discoveryForbidden(server, answer.text);
  const expired = status === 401 || status === 403 ? expiredCredential(info, Date.now()) : undefined;
  return expired ?? notKubernetes(server, answer);
}

function explainNetworkError(
  { context, transport }: ClientParts,
  error: NodeJS.ErrnoException & { cert?: PeerCertificate },
): Finding {
  const { url, proxy } = context.cluster;
  // A TLS error during a write has only EPROTO for a code, and OpenSSL's reason in its text.
  const reason = /:SSL routines:[^:]*:([^:]+)/.exec(error.message)?.[1];
  return networkFinding({
    code: reason ? `ERR_SSL_${reason.toUpperCase().replaceAll(' ', '_')}` : (error.code ?? 'unknown'),
    message: reason ?? error.message,
    server: showAddress(url),
    proxy: proxy && showAddress(proxy),
    expectedName: transport.expectedName,
    certificateNames: error.cert?.subjectaltname?.replace(/DNS:|IP Address:/g, ''),
  });
}
