import { excerpt } from '../../diagnostics/connection/problem';
import { ApiError, ConnectionError } from '../errors';
import type { AnswerShape } from './answer-shape';
import { apiError, isFromApiServer, isWebPage, parseStatus, refusesLogin, retryAfterMs } from './answers';
import { Backoff } from './timing/backoff';
import { Exchange, RequestTimeout, type Timeouts } from './transport/exchange';
import type { ConnectionHealth } from './health';
import type { ClientParts } from './probe';
import { withSignals } from './timing/signals';
import { type HttpRequest, isNetworkError } from './transport/transport';

export interface RequestOptions {
  readonly method?: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly accept?: string;
  readonly body?: object | string;
  readonly contentType?: string;
  /** Any `Impersonate-` header here replaces all of the kubeconfig's. */
  readonly headers?: Readonly<Record<string, string | readonly string[]>>;
  readonly signal?: AbortSignal;
  /** Set it where a 5xx from the API server is a normal answer. It is then neither retried nor followed by a probe. */
  readonly tries?: 1;
  /** For a stream: the server has accepted it, though it may have nothing to send yet. */
  readonly onOpen?: () => void;
}

export interface JsonOptions extends RequestOptions {
  /** What the answer must look like; for a list or a watch, each of its objects. */
  readonly shape?: AnswerShape;
}

/** A failed attempt, with the number of attempts that this kind of failure allows and the pause before the next. */
class RequestFailure extends Error {
  constructor(
    readonly error: ApiError,
    readonly tries: number,
    readonly pauseMs = 0,
  ) {
    super(error.message);
  }
}

/** Sends requests until they succeed or the fault is known to be the request's (ApiError) or the connection's. */
export class Requests {
  constructor(
    private readonly client: ClientParts,
    private readonly health: ConnectionHealth,
  ) {}

  /**
   * `read` is given a successful response. If the body breaks off while it reads, the request is sent again. That is
   * safe for any method, since only reviews and dry runs are ever posted.
   */
  async send<T>(path: string, options: RequestOptions, read: (exchange: Exchange) => T | Promise<T>): Promise<T> {
    const outgoing = this.outgoing(path, options);
    const backoff = new Backoff(100);
    let pausedMs = 0;
    let silenceMs = this.client.limits.silence;
    return withSignals([this.client.signal, options.signal], async (signal) => {
      for (let tries = 1; ; tries++) {
        signal.throwIfAborted();
        await this.health.admit();
        try {
          const result = await read(await this.start(outgoing, options, silenceMs));
          this.health.noteAnswer();
          return result;
        } catch (error) {
          signal.throwIfAborted();
          const failure = await this.assess(path, error);
          if (failure.error.status === 504) silenceMs = 2 * this.client.limits.silence;
          pausedMs += failure.pauseMs;
          const last = tries >= failure.tries || pausedMs > this.client.limits.retryAfter;
          // For a 401 or a gateway's 403, the probe also renews the credential.
          if (last || [401, 403].includes(failure.error.status)) await this.health.check();
          if (last) throw failure.error;
          await backoff.wait(signal, failure.pauseMs);
        }
      }
    });
  }

  /** The error to throw when a stream breaks off. It is not retried, since its reader would get the start twice. */
  async explain(path: string, options: RequestOptions, error: unknown): Promise<ApiError> {
    return withSignals([this.client.signal, options.signal], async () => {
      const failure = await this.assess(path, error);
      await this.health.check();
      return failure.error;
    });
  }

  timeouts({ signal }: RequestOptions, silenceMs: number): Timeouts {
    const { limits } = this.client;
    return {
      signals: [this.client.signal, this.health.signal, signal],
      silenceMs,
      whileSlow: { everyMs: limits.slow, call: () => this.health.probeIfSilent(limits.slow) },
    };
  }

  /** For a watch or a followed log, where silence is normal and so is borne for longer. */
  endlessTimeouts(options: RequestOptions): Timeouts {
    const { quiet, ping } = this.client.limits;
    const call = (): void => {
      // A connection that has failed is probed already, with backoff.
      if (!this.health.failure) this.health.probeIfSilent(ping);
    };
    return { ...this.timeouts(options, quiet), whileSlow: { everyMs: ping / 10, call } };
  }

  private async start(outgoing: HttpRequest, options: RequestOptions, silenceMs: number): Promise<Exchange> {
    const { transport, login, limits } = this.client;
    const credential = await login.credential();
    const timeouts = { ...this.timeouts(options, silenceMs), deadline: Date.now() + limits.answer };
    const exchange = await Exchange.start(transport, outgoing, credential, timeouts);
    const { status } = exchange;
    if ((status < 300 || status === 304) && !isWebPage(exchange)) {
      if (isFromApiServer(exchange) || this.health.passedRecently) return exchange;
      await this.health.check().catch((error: unknown) => {
        exchange.close();
        throw error;
      });
      return exchange;
    }
    const text = await exchange.errorBody();
    const error = apiError(exchange, text);
    const recognised = isFromApiServer(exchange) || parseStatus(text);
    if (status >= 500 && recognised && options.tries) throw error;
    if (status === 429) throw new RequestFailure(error, 6, retryAfterMs(exchange));
    if (status >= 500) throw new RequestFailure(error, 3, retryAfterMs(exchange));
    if (status === 401) throw new RequestFailure(error, 2);
    const lockedOut =
      status === 403 &&
      (/^\/apis?$/.test(outgoing.path) || refusesLogin(exchange, text) || text.includes('cannot impersonate'));
    if (!recognised || (lockedOut && !this.impersonatesOther(outgoing))) {
      throw new RequestFailure(error, status === 403 ? 2 : 1);
    }
    this.health.noteAnswer();
    throw error;
  }

  /** Says how to retry after an error. Throws the error if a retry cannot help. */
  private async assess(path: string, error: unknown): Promise<RequestFailure> {
    if (error instanceof RequestFailure) return error;
    // If no credential could be obtained, a probe fails in the same way and records that as the connection's failure.
    if (error instanceof ConnectionError && !this.health.failure) await this.health.check();
    if (error instanceof ConnectionError || error instanceof ApiError || !isNetworkError(error)) throw error;
    const message = `The request for ${path} failed: ${excerpt(error.message)}.`;
    this.client.transport.dropIdleSockets();
    return error instanceof RequestTimeout
      ? new RequestFailure(new ApiError(504, message, 'Timeout'), 2)
      : new RequestFailure(new ApiError(502, message), 3);
  }

  private impersonatesOther({ headers }: HttpRequest): boolean {
    return headers['impersonate-user'] !== this.client.context.user.impersonation['impersonate-user'];
  }

  private outgoing(path: string, options: RequestOptions): HttpRequest {
    const { method = 'GET', query = {}, accept = 'application/json, */*', body, contentType } = options;
    const given = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const);
    const pairs = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    const search = new URLSearchParams(pairs).toString();
    return {
      method,
      path: search ? `${path}${path.includes('?') ? '&' : '?'}${search}` : path,
      headers: {
        accept,
        ...(body !== undefined && { 'content-type': contentType ?? 'application/json' }),
        ...(!given.some(([name]) => name.startsWith('impersonate-')) && this.client.context.user.impersonation),
        ...Object.fromEntries(given),
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    };
  }
}
