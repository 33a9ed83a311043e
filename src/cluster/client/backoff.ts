import { setTimeout as sleep } from 'node:timers/promises';

/** Pauses for a reconnect loop: each twice the last, with jitter, so that many clients do not return in step. */
export class Backoff {
  private failures = 0;

  constructor(
    private readonly firstMs = 500,
    private readonly longestMs = 30_000,
  ) {}

  /** Resolves after the next pause, or as soon as the signal aborts. */
  async wait(signal?: AbortSignal, atLeastMs = 0): Promise<void> {
    const pause = Math.min(this.firstMs * 2 ** this.failures++, this.longestMs) * (1 + Math.random() / 4);
    await sleep(Math.max(pause, atLeastMs), undefined, { signal }).catch(() => undefined);
  }

  reset(): void {
    this.failures = 0;
  }
}
