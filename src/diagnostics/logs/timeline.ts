import type { History } from '../finding';

const MAX_BUCKETS = 96;
const TREND_LENGTH = 12;

export interface Bucket {
  readonly first: number;
  readonly last: number;
  readonly count: number;
}

/** When entries came, in bounded space: buckets widen as they grow too many. */
export class Timeline {
  constructor(
    private byStart = new Map<number, Bucket>(),
    private width = 1000,
  ) {}

  get buckets(): Bucket[] {
    return [...this.byStart.values()];
  }

  add(time: number): void {
    this.put({ first: time, last: time, count: 1 });
    while (this.byStart.size > MAX_BUCKETS) {
      const narrow = this.buckets;
      this.byStart = new Map();
      this.width *= 2;
      for (const bucket of narrow) this.put(bucket);
    }
  }

  copy(): Timeline {
    return new Timeline(new Map(this.byStart), this.width);
  }

  private put(bucket: Bucket): void {
    const start = Math.floor(bucket.first / this.width);
    const { first, last, count } = this.byStart.get(start) ?? { ...bucket, count: 0 };
    this.byStart.set(start, {
      first: Math.min(first, bucket.first),
      last: Math.max(last, bucket.last),
      count: count + bucket.count,
    });
  }
}

/** The first and last time in the buckets, and their trend over a stretch that also takes in the times of `log`. */
export function timesOf(
  buckets: readonly Bucket[],
  log: readonly number[] = [],
): Pick<History, 'firstSeen' | 'lastSeen' | 'trend'> {
  if (buckets.length === 0) return {};
  const firstSeen = buckets.reduce((time, { first }) => Math.min(time, first), Infinity);
  const lastSeen = buckets.reduce((time, { last }) => Math.max(time, last), -Infinity);
  const start = Math.min(firstSeen, ...log);
  const length = Math.max(lastSeen, ...log) - start;
  const trend = new Array<number>(TREND_LENGTH).fill(0);
  for (const { first, last, count } of buckets) {
    const share = length === 0 ? 1 : ((first + last) / 2 - start) / length;
    const index = Math.min(TREND_LENGTH - 1, Math.floor(share * TREND_LENGTH));
    trend[index] = (trend[index] ?? 0) + count;
  }
  return { firstSeen, lastSeen, trend };
}

/** Roughly the buckets that a history was made from, so that histories of different stretches can be added up. */
export function bucketsOf({ firstSeen, lastSeen = firstSeen, count, trend = [count] }: History): Bucket[] {
  if (firstSeen === undefined || lastSeen === undefined) return [];
  const busy = trend.slice(trend.findIndex(Boolean), trend.findLastIndex(Boolean) + 1);
  if (busy.length < 2) return [{ first: firstSeen, last: lastSeen, count }];
  return busy.map((entries, index) => {
    const time = Math.round(firstSeen + ((lastSeen - firstSeen) * index) / (busy.length - 1));
    return { first: time, last: time, count: entries };
  });
}
