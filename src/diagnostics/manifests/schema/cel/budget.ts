import { membersOf } from './values';

/** For all the rules of one object. The server's own budget, in similar units, is five times this. */
export const COST_LIMIT = 2_000_000;

/** Reading a character or an item is far cheaper than evaluating an operator. */
const READS_PER_STEP = 10;

/** What is left to spend on rules. Compiled rules pay before they loop over a value or hand it to a function. */
export class Budget {
  private left = COST_LIMIT;
  private readonly sizes = new WeakMap<object, number>();

  get exhausted(): boolean {
    return this.left < 0;
  }

  spend(steps: number): void {
    this.left -= steps;
    if (this.exhausted) throw new RangeError('The cost limit is reached.');
  }

  loop(range: unknown, stepsEach: bigint): unknown {
    this.spend((Array.isArray(range) ? range : membersOf(range)).length * Number(stepsEach));
    return range;
  }

  read(value: unknown): unknown {
    this.spend(this.sizeOf(value) / READS_PER_STEP);
    return value;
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
