import { excerpt } from '../../diagnostics/connection/problem';
import { ApiError, ConnectionError } from '../errors';
import { apiError, isFromApiServer, isWebPage, parseStatus, retryAfterMs } from './answers';
import { Backoff } from './backoff';
import { Exchange, type Patience, Timeout } from './exchange';
import type { Health } from './health';
import type { Route } from './probe';
import { withSignals } from './signals';
import type { Outgoing } from './transport';

export interface RequestOptions {
  readonly method?: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly accept?: string;
  readonly body?: object | string;
  readonly contentType?: string;
  /** Any `Impersonate-` header here replaces all of the kubeconfig's. */
  readonly headers?: Readonly<Record<string, string | readonly string[]>>;
  readonly signal?: AbortSignal;
  /** For a path where an API server's 5xx is an expected answer: it is then neither repeated nor followed by a probe. */
  readonly tries?: 1;
}

/** A try that failed, and how many in all such a failure is worth. */
class Setback extends Error {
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
    private readonly route: Route,
    private readonly health: Health,
  ) {}

  /**
   * `read` takes a good answer; if the body breaks under it, the request is sent again. That is safe for any method,
   * since all that is ever posted is reviews and dry runs.
   */
  async send<T>(path: string, options: RequestOptions, read: (exchange: Exchange) => T | Promise<T>): Promise<T> {
    const outgoing = this.outgoing(path, options);
    const backoff = new Backoff(100);
    let pausedMs = 0;
    let silenceMs = this.route.limits.silence;
    return withSignals([this.route.signal, options.signal], async (signal) => {
      for (let tries = 1; ; tries++) {
        signal.throwIfAborted();
        await this.health.admit();
        try {
          const result = await read(await this.start(outgoing, options, silenceMs));
          this.health.noteAnswer();
          return result;
        } catch (error) {
          signal.throwIfAborted();
          const setback = await this.assess(path, error);
          if (setback.error.status === 504) silenceMs = 2 * this.route.limits.silence;
          pausedMs += setback.pauseMs;
          const last = tries >= setback.tries || pausedMs > this.route.limits.retryAfter;
          // For a 401, the probe also renews the credential.
          if (last || setback.error.status === 401) await this.health.check();
          if (last) throw setback.error;
          await backoff.wait(signal, setback.pauseMs);
        }
      }
    });
  }

  /** What to throw for an error under a stream, which cannot be sent again without repeating its start. */
  async explain(path: string, options: RequestOptions, error: unknown): Promise<ApiError> {
    return withSignals([this.route.signal, options.signal], async () => {
      const setback = await this.assess(path, error);
      await this.health.check();
      return setback.error;
    });
  }

  patience({ signal }: RequestOptions, silenceMs: number): Patience {
    const { limits } = this.route;
    return {
      signals: [this.route.signal, this.health.signal, signal],
      silenceMs,
      whileSlow: { everyMs: limits.slow, call: () => this.health.noteSlowRequest() },
    };
  }

  private async start(outgoing: Outgoing, options: RequestOptions, silenceMs: number): Promise<Exchange> {
    const { transport, login, limits } = this.route;
    const credential = await login.credential();
    const patience = { ...this.patience(options, silenceMs), deadline: Date.now() + limits.answer };
    const exchange = await Exchange.start(transport, outgoing, credential, patience);
    const { status } = exchange;
    if ((status < 300 || status === 304) && !isWebPage(exchange)) {
      if (isFromApiServer(exchange) || this.health.vouched) return exchange;
      await this.health.check().catch((error: unknown) => {
        exchange.close();
        throw error;
      });
      return exchange;
    }
    const text = await exchange.page();
    const error = apiError(exchange, text);
    const recognised = isFromApiServer(exchange) || parseStatus(text);
    if (status >= 500 && recognised && options.tries) throw error;
    if (status === 429) throw new Setback(error, 6, retryAfterMs(exchange));
    if (status >= 500) throw new Setback(error, 3, retryAfterMs(exchange));
    if (status === 401) throw new Setback(error, 2);
    const lockedOut =
      status === 403 && (/^\/apis?$/.test(outgoing.path) || /system:anonymous|cannot impersonate/.test(text));
    if (!recognised || (lockedOut && !this.impersonatesOther(outgoing))) throw new Setback(error, 1);
    this.health.noteAnswer();
    throw error;
  }

  /** Throws what is final. */
  private async assess(path: string, error: unknown): Promise<Setback> {
    if (error instanceof Setback) return error;
    // A credential that cannot be had fails the probe too, which puts it into the status.
    if (error instanceof ConnectionError && !this.health.failure) await this.health.check();
    if (error instanceof ConnectionError || error instanceof ApiError) throw error;
    const message = `The request for ${path} failed: ${excerpt((error as Error).message)}.`;
    this.route.transport.dropIdleSockets();
    return error instanceof Timeout
      ? new Setback(new ApiError(504, message, 'Timeout'), 2)
      : new Setback(new ApiError(502, message), 3);
  }

  private impersonatesOther({ headers }: Outgoing): boolean {
    return headers['impersonate-user'] !== this.route.context.user.impersonation['impersonate-user'];
  }

  private outgoing(path: string, options: RequestOptions): Outgoing {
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
        ...(!given.some(([name]) => name.startsWith('impersonate-')) && this.route.context.user.impersonation),
        ...Object.fromEntries(given),
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    };
  }
}
