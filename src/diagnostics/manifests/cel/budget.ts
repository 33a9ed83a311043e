import { membersOf } from './values';

/**
 * For the defaults and the CEL rules of one object. The server's own budget for rules, in similar units, is five times
 * this.
 */
export const COST_LIMIT = 2_000_000;

/** Reading a character or an item is far cheaper than evaluating an operator. */
const READS_PER_STEP = 10;

/** What is left to spend on one object. Compiled rules pay before they loop over a value or hand it to a function. */
export class Budget {
  private left = COST_LIMIT;
  private readonly sizes = new WeakMap<object, number>();

  get exhausted(): boolean {
    return this.left < 0;
  }

  /** Returns whether there was enough. */
  spend(steps: number): boolean {
    this.left -= steps;
    return !this.exhausted;
  }

  loop(range: unknown, stepsEach: bigint): unknown {
    this.spendOrStop((Array.isArray(range) ? range : membersOf(range)).length * Number(stepsEach));
    return range;
  }

  read(value: unknown): unknown {
    this.spendOrStop(this.sizeOf(value) / READS_PER_STEP);
    return value;
  }

  private spendOrStop(steps: number): void {
    if (!this.spend(steps)) throw new RangeError('The cost limit is reached.');
  }

  private sizeOf(value: unknown): number {
    if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
    if (typeof value !== 'object' || value === null) return 1;
    const size =
      this.sizes.get(value) ?? membersOf(value).reduce((sum, [, member]) => sum + this.sizeOf(member), READS_PER_STEP);
    this.sizes.set(value, size);
    return size;
  }
}
