import { surfaceIfBug } from '../../model/errors';
import { StoreGroup } from '../../model/store';
import { ConnectionError } from '../errors';
import { Backoff } from './timing/backoff';
import { type Outage, probe, type ClientParts } from './probe';

/** For this long after a probe has passed, an answer without an API server's headers is trusted without another. */
const TRUST_PROBE_MS = 60_000;

/**
 * Whether the connection as a whole works. Only a probe decides that. While it fails, one loop keeps probing with
 * backoff, so the cost of an outage does not grow with the number of requests and watches.
 */
export class ConnectionHealth {
  failure: ConnectionError | undefined;
  /** Announces when the connection fails, fails in a new way, or works again. */
  readonly changes = new StoreGroup();
  private readonly waiting = new Set<() => void>();
  private inFlight = new AbortController();
  private probing: Promise<void> | undefined;
  private recovering = false;
  /** Until then, requests fail without asking the server. */
  private holdUntil = 0;
  private retryAfterMs = 0;
  private lastAnswer = 0;
  private lastPassed = 0;

  constructor(private readonly client: ClientParts) {}

  /** Aborts, with the failure, when the server has fallen silent. */
  get signal(): AbortSignal {
    return this.inFlight.signal;
  }

  get passedRecently(): boolean {
    return Date.now() - this.lastPassed < TRUST_PROBE_MS;
  }

  /** Call it before a request. Throws if the connection has failed and has not recovered. */
  async admit(): Promise<void> {
    if (this.failure) await this.check();
  }

  /** Call it after a doubtful answer. Throws if the connection is at fault, and not just that request. */
  async check(): Promise<void> {
    if (!this.failure || Date.now() >= this.holdUntil) await this.probe();
    if (this.failure) throw this.failure;
  }

  noteAnswer(): void {
    this.lastAnswer = Date.now();
  }

  /** Probes, unless the server has answered some request within this time. */
  probeIfSilent(ms: number): void {
    if (Date.now() - this.lastAnswer >= ms) this.probe().catch(surfaceIfBug);
  }

  /** Lets the next request try the server again, whatever the failure was. */
  allowRetry(): void {
    this.holdUntil = 0;
    // A probe that is still waiting was sent during the outage, so its result would be out of date.
    if (this.failure) this.probing = undefined;
  }

  /** Resolves when the connection works, or the signal aborts. */
  async recovered(signal: AbortSignal): Promise<void> {
    if (!this.failure || signal.aborted) return;
    await new Promise<void>((resolve) => {
      const done = (): void => {
        this.waiting.delete(done);
        signal.removeEventListener('abort', done);
        resolve();
      };
      this.waiting.add(done);
      signal.addEventListener('abort', done);
    });
  }

  private probe(): Promise<void> {
    if (this.probing) return this.probing;
    const started = Date.now();
    const probing: Promise<void> = probe(this.client, this.failure?.finding.code === 'unauthorized').then(
      (outage) => {
        if (this.probing !== probing) return this.probing;
        this.probing = undefined;
        // A server that answered others meanwhile is slow, not gone.
        if (!outage?.slow || this.lastAnswer <= started) this.record(outage);
      },
      (error: unknown) => {
        if (this.probing === probing) this.probing = undefined;
        throw error;
      },
    );
    return (this.probing = probing);
  }

  private record(outage: Outage | undefined): void {
    const before = this.failure;
    this.failure = outage && new ConnectionError(outage.finding);
    this.retryAfterMs = outage?.retryAfterMs ?? 0;
    this.holdUntil = outage?.slow ? Infinity : Date.now() + this.retryAfterMs;
    this.lastPassed = outage ? 0 : Date.now();
    if (outage?.slow) {
      this.inFlight.abort(this.failure);
      this.inFlight = new AbortController();
    }
    if (outage) {
      void this.recover();
    } else {
      this.noteAnswer();
      for (const resume of this.waiting) resume();
    }
    // Titles are compared because a message may quote a request id, which would make every probe look like a change.
    if (before?.finding.title !== outage?.finding.title) this.changes.announce();
  }

  private async recover(): Promise<void> {
    if (this.recovering) return;
    this.recovering = true;
    const backoff = new Backoff(1000);
    try {
      for (;;) {
        await backoff.wait(this.client.signal, this.retryAfterMs);
        if (!this.failure || this.client.signal.aborted) return;
        await this.probe().catch(surfaceIfBug);
      }
    } finally {
      this.recovering = false;
    }
  }
}
