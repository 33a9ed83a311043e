import { setTimeout as sleep } from 'node:timers/promises';
import { assertExpected } from '../../../model/errors';

/** Pauses between retries: each twice the last, with jitter, so that many clients do not return in step. */
export class Backoff {
  private failures = 0;

  constructor(
    private readonly firstMs = 500,
    private readonly longestMs = 30_000,
  ) {}

  nextMs(): number {
    return Math.min(this.firstMs * 2 ** this.failures++, this.longestMs) * (1 + Math.random() / 4);
  }

  /** Resolves after the next pause, or as soon as the signal aborts. */
  async wait(signal?: AbortSignal, atLeastMs = 0): Promise<void> {
    await sleep(Math.max(this.nextMs(), atLeastMs), undefined, { signal }).catch(assertExpected);
  }

  reset(): void {
    this.failures = 0;
  }
}
