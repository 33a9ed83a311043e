import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { checkServerIdentity, createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { createGunzip } from 'node:zlib';
import type { ServerCertificate } from '../../../diagnostics/connection/network';
import type { Credential } from '../login/credentials';
import type { Context } from '../kubeconfig/context';
import { hostOf } from '../kubeconfig/proxy';
import { trustedAuthorities } from './authorities';
import { agentOver, dial } from './dial';

/** An idle socket is closed before a NAT forgets it. */
const POOL = { keepAlive: true, timeout: 45_000 };
/** TCP keep-alives detect a dead peer while a watch or a followed log is quiet. */
const KEEP_ALIVE_MS = 15_000;

export interface HttpRequest {
  readonly method: string;
  /** Includes the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string | readonly string[]>>;
  readonly body?: string;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The body, decompressed and decoded as UTF-8. */
  readonly chunks: AsyncIterator<string, undefined>;
}

export interface PendingRequest {
  readonly incoming: Promise<HttpResponse>;
  /** Frees the socket: for reuse if the answer was read to its end, else by closing it. */
  close(): void;
}

/** The sockets to one server: direct or through a proxy, and kept alive. */
export class Transport {
  /** The server's certificate, from the latest TLS handshake. */
  certificate: ServerCertificate | undefined;
  private agent: http.Agent | undefined;
  private creatingAgent: Promise<http.Agent> | undefined;
  private trust: { readonly cert?: string; readonly secureContext: SecureContext } | undefined;

  constructor(
    private readonly context: Context,
    private readonly signal: AbortSignal,
  ) {}

  /** The name that the server's certificate must carry. */
  get expectedName(): string {
    return this.context.cluster.tlsServerName ?? hostOf(this.context.cluster.url);
  }

  async send({ method, path, headers, body }: HttpRequest, credential: Credential): Promise<PendingRequest> {
    const agent = (this.agent ??= await (this.creatingAgent ??= this.createAgent()));
    this.signal.throwIfAborted();
    const { url, compress } = this.context.cluster;
    const secure = url.protocol === 'https:';
    const request = (secure ? https : http).request({
      agent,
      method,
      protocol: url.protocol,
      host: hostOf(url),
      port: url.port || (secure ? 443 : 80),
      path: url.pathname.replace(/\/$/, '') + path,
      headers: asBytes({
        'user-agent': 'kube-triage',
        ...(compress && { 'accept-encoding': 'gzip' }),
        ...(credential.authorization && { authorization: credential.authorization }),
        ...headers,
      }),
      ...(secure && this.tlsOptions(credential)),
    });
    request.setSocketKeepAlive(true, KEEP_ALIVE_MS);
    request.setNoDelay();
    const incoming = this.answerTo(request);
    request.end(body && Buffer.from(body));
    return { incoming, close: () => void request.destroy() };
  }

  /** After a failure, pooled sockets may be dead without knowing it. */
  dropIdleSockets(): void {
    for (const socket of Object.values(this.agent?.freeSockets ?? {}).flat()) socket?.destroy();
  }

  private answerTo(request: ClientRequest): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      request.on('error', reject);
      request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
        if (statusCode !== 200) reject(Object.assign(new Error(String(statusCode)), { code: 'PROXY_REFUSED' }));
      });
      request.on('response', (response) => {
        if (!request.reusedSocket && response.socket instanceof TLSSocket) this.noteCertificate(response.socket);
        const chunks = inflated(response).setEncoding('utf8')[Symbol.asyncIterator]();
        resolve({ status: response.statusCode ?? 0, headers: response.headers, chunks });
      });
    });
  }

  private noteCertificate(socket: TLSSocket): void {
    const peer = socket.getPeerX509Certificate();
    if (!peer) return;
    const verified = !this.context.cluster.skipTLSVerify;
    // Node gives no issuer where the certificate's is empty.
    const issuer = (peer.issuer as string | undefined) ?? 'an unnamed authority';
    this.certificate = { issuer, expires: Date.parse(peer.validTo), verified };
  }

  private tlsOptions({ cert, key }: Credential): https.RequestOptions & { secureContext: SecureContext } {
    const { cluster } = this.context;
    if (!this.trust || this.trust.cert !== cert) {
      const ca = trustedAuthorities(this.context);
      // As in Go, the chain may end at any trusted certificate, even the server's own.
      this.trust = { cert, secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: true }) };
    }
    const name = this.expectedName;
    return {
      // The pool keys its sockets by `cert`, so a renewed certificate gets new ones.
      ...this.trust,
      rejectUnauthorized: !cluster.skipTLSVerify,
      servername: isIP(name) ? '' : name,
      checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
    };
  }

  private async createAgent(): Promise<http.Agent> {
    const { url, proxy } = this.context.cluster;
    const agent = proxy
      ? (await import('./proxy-agents')).proxyAgent(proxy, this.context, POOL, this.signal)
      : agentOver((server) => dial(server, this.signal), url.protocol === 'https:', POOL);
    this.signal.addEventListener('abort', () => agent.destroy());
    return agent;
  }
}

/**
 * Tells a failure of a socket, a proxy, TLS or gzip from a bug. Those failures share no class and some have no code,
 * so this only rules out a TypeError and its like. One with a code is Node's refusal of input, such as a bad header.
 */
export function isNetworkError(error: unknown): error is NodeJS.ErrnoException {
  const isFromLanguage = [TypeError, RangeError, ReferenceError, SyntaxError].some((type) => error instanceof type);
  return error instanceof Error && (!isFromLanguage || ('code' in error && error.code !== 'ERR_INVALID_ARG_TYPE'));
}

function inflated(response: IncomingMessage): Readable {
  // The callback may ignore errors, because `pipeline` also raises them on the stream that is returned.
  return response.headers['content-encoding'] === 'gzip'
    ? pipeline(response, createGunzip(), () => undefined)
    : response;
}

/** Node sends each character of a header as one byte, and the server reads UTF-8. */
function asBytes(headers: HttpRequest['headers']): http.OutgoingHttpHeaders {
  const encode = (value: string): string => Buffer.from(value).toString('latin1');
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      typeof value === 'string' ? encode(value) : value.map(encode),
    ]),
  );
}
