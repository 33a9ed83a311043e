import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import pLimit, { type LimitFunction } from 'p-limit';
import type { CredentialInfo } from '../../diagnostics/connection/login';
import type { ServerCertificate } from '../../diagnostics/connection/network';
import { ApiError, ConnectionError } from '../errors';
import { parseObject } from '../json';
import { assertShape } from './answer-shape';
import { warningsOf } from './answers';
import { Login } from './login/credentials';
import { RequestTimeout } from './transport/exchange';
import { ConnectionHealth } from './health';
import { type Context, type ContextOptions, resolveContext } from './kubeconfig/context';
import { showAddress } from './kubeconfig/proxy';
import { LIMITS, type Limits } from './timing/limits';
import { list, type ListClient, type ListOptions, watch, type WatchListener } from './list-watch';
import type { ClientParts } from './probe';
import { type JsonOptions, type RequestOptions, Requests } from './requests';
import { withSignals } from './timing/signals';
import { Transport } from './transport/transport';

export { apiPath } from './api-path';
export type { RequestOptions };

export interface ConnectionOptions extends ContextOptions {
  readonly limits?: Partial<Limits>;
}

export interface TextResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly warnings: string[];
}

/**
 * One login and one pool of sockets to one cluster. A request rejects with a ConnectionError when the cluster cannot be
 * used, with an ApiError when only that request failed, and with the signal's reason once a signal aborts.
 */
export class Connection {
  readonly context: string;
  /** Without any credential that its URL holds. */
  readonly server: string;
  readonly namespace: string;
  /** A digest of what the kubeconfig says about this context, its cluster and its user. */
  readonly identity: string;
  private readonly client: ClientParts;
  private readonly health: ConnectionHealth;
  private readonly requests: Requests;
  private readonly slots: Record<'requests' | 'logs', LimitFunction>;
  private readonly lists: ListClient;

  private constructor(
    /** What the kubeconfig resolved to. It holds credentials. */
    readonly settings: Context,
    limits: Limits,
    signal: AbortSignal,
  ) {
    const { name, namespace, cluster, user, kubectlRefusals } = settings;
    this.context = name;
    this.server = showAddress(cluster.url);
    this.namespace = namespace;
    this.identity = createHash('sha256')
      .update(JSON.stringify([name, namespace, cluster, user, kubectlRefusals]))
      .digest('hex');
    const [login, transport] = [new Login(settings, limits, signal), new Transport(settings, signal)];
    this.client = { context: settings, login, transport, limits, signal };
    this.health = new ConnectionHealth(this.client);
    this.requests = new Requests(this.client, this.health);
    this.slots = { requests: pLimit(limits.inFlight), logs: pLimit(limits.inFlight) };
    this.lists = {
      limits,
      json: (path, options) => this.json(path, options),
      stream: (path, options) => this.stream(path, options),
      recovered: (until) => this.health.recovered(until),
    };
    setMaxListeners(0, signal);
  }

  /** Uses neither the network nor a plugin. Aborting the signal ends every request, timer, socket and plugin. */
  static open(options: ConnectionOptions, signal: AbortSignal): Connection | ConnectionError {
    try {
      return new Connection(resolveContext(options), { ...LIMITS, ...options.limits }, signal);
    } catch (error) {
      if (error instanceof ConnectionError) return error;
      throw error;
    }
  }

  /** Why the cluster cannot be used. It becomes undefined again when the server is back. */
  get failure(): ConnectionError | undefined {
    return this.health.failure;
  }

  /** Known once a request has been answered over TLS. */
  get serverCertificate(): ServerCertificate | undefined {
    return this.client.transport.certificate;
  }

  onDidChangeHealth(listener: () => void): void {
    this.health.changes.onDidChange(listener);
  }

  /** Lets a plugin that failed run again, and a silent server be tried again. Call it only when the user asks. */
  retryLogin(): void {
    this.client.login.retry(this.failure?.finding.code === 'unauthorized');
    this.health.allowRetry();
  }

  /** Rejects unless a Kubernetes API server answers and accepts the login. */
  verify(): Promise<void> {
    return this.health.check();
  }

  async describeLogin(): Promise<readonly CredentialInfo[]> {
    return (await this.client.login.credential()).info;
  }

  async request(path: string, options: RequestOptions = {}): Promise<TextResponse> {
    const { answerMiB } = this.client.limits;
    const release = await this.takeSlot(this.slots.requests, options);
    try {
      return await this.requests.send(path, options, async (exchange) => {
        const text = await exchange.text(answerMiB * 2 ** 20);
        if (text.length > answerMiB * 2 ** 20) {
          throw new ApiError(502, `The answer for ${path} is over the limit of ${answerMiB} MiB.`);
        }
        return { status: exchange.status, headers: exchange.headers, text, warnings: warningsOf(exchange) };
      });
    } finally {
      release();
    }
  }

  async json<T>(path: string, options: JsonOptions = {}): Promise<T> {
    const answer = parseObject((await this.request(path, options)).text);
    if (!answer) {
      await this.verify();
      throw new ApiError(502, `The answer for ${path} is not JSON.`);
    }
    assertShape(answer, options.shape ?? {}, path);
    return answer as T;
  }

  /** Yields a list one page at a time. */
  list<T>(path: string, options: ListOptions = {}): AsyncIterable<readonly T[]> {
    return list(this.lists, path, options);
  }

  /** Every page of a list that is small enough to hold. */
  async all<T>(path: string, options?: ListOptions): Promise<T[]> {
    const pages = [];
    for await (const page of this.list<T>(path, options)) pages.push(page);
    return pages.flat();
  }

  /**
   * Yields a body as it arrives. With `follow` or `watch` in its query, the stream does not count towards the limit on
   * concurrent requests, and it ends without an error if it is silent for too long.
   */
  async *stream(path: string, options: RequestOptions = {}): AsyncIterable<string> {
    const { limits } = this.client;
    const endless = [options.query?.follow, options.query?.watch].some((flag) => String(flag) === 'true');
    const release = endless ? undefined : await this.takeSlot(this.slots.logs, options);
    // The logs of a dead node must not hold up those of the others.
    const slow = release && setTimeout(release, limits.slow);
    try {
      const exchange = await this.requests.send(path, options, (opened) => opened).finally(() => clearTimeout(slow));
      options.onOpen?.();
      const timeouts = endless
        ? this.requests.endlessTimeouts(options)
        : this.requests.timeouts(options, limits.silence);
      try {
        yield* exchange.chunks(timeouts);
      } catch (error) {
        if (!(endless && error instanceof RequestTimeout)) throw await this.requests.explain(path, options, error);
      }
    } finally {
      release?.();
    }
  }

  /** Lists, then watches through every outage. Resolves when a signal aborts, and rejects only on 403 and 404. */
  async watch<T>(path: string, options: ListOptions, on: WatchListener<T>): Promise<void> {
    const signals = [this.client.signal, options.signal];
    try {
      await withSignals(signals, (signal) => watch(this.lists, path, { ...options, signal }, on));
    } catch (error) {
      if (!signals.some((signal) => signal?.aborted)) throw error;
    }
  }

  /** Waits until the limit on concurrent requests allows one more. Resolves to the function that frees its slot. */
  private takeSlot(slots: LimitFunction, options: RequestOptions): Promise<() => void> {
    return withSignals([this.client.signal, options.signal], (signal) => {
      return new Promise((granted) => {
        void slots(async () => {
          if (signal.aborted) return;
          await new Promise<void>((release) => {
            signal.addEventListener('abort', () => release());
            granted(release);
          });
        });
      });
    });
  }
}
