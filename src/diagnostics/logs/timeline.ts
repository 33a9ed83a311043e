import type { History } from '../../model/finding';

const MAX_BUCKETS = 96;
const TREND_LENGTH = 12;

export type Times = Pick<History, 'firstSeen' | 'lastSeen' | 'trend'>;

interface TimeSpan {
  readonly first: number;
  readonly last: number;
}

interface Bucket extends TimeSpan {
  readonly count: number;
}

/** A histogram of the entries' times. When there are too many buckets, their width is doubled. */
export class Timeline {
  constructor(
    private byStart = new Map<number, Bucket>(),
    private width = 1000,
  ) {}

  buckets(dated: (time: number) => number): Bucket[] {
    return [...this.byStart.values()].map(({ first, last, count }) => ({
      first: dated(first),
      last: dated(last),
      count,
    }));
  }

  add(time: number): void {
    this.put({ first: time, last: time, count: 1 });
    while (this.byStart.size > MAX_BUCKETS) {
      const narrow = this.byStart.values();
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
    const known = this.byStart.get(start);
    this.byStart.set(start, known ? together(known, bucket) : bucket);
  }
}

function together(a: Bucket, b: Bucket): Bucket {
  return { first: Math.min(a.first, b.first), last: Math.max(a.last, b.last), count: a.count + b.count };
}

/** From the earliest to the latest time in the buckets and among `times`. */
export function timeSpanOf(buckets: readonly Bucket[], times: readonly number[] = []): TimeSpan {
  return {
    first: buckets.reduce((time, { first }) => Math.min(time, first), Math.min(...times)),
    last: buckets.reduce((time, { last }) => Math.max(time, last), Math.max(...times)),
  };
}

/** The first and last time in the buckets, and their trend over the time span of their log. */
export function timesOf(buckets: readonly Bucket[], log: TimeSpan = timeSpanOf(buckets)): Times {
  if (buckets.length === 0) return {};
  const { first: firstSeen, last: lastSeen } = timeSpanOf(buckets);
  const length = log.last - log.first;
  const trend = new Array<number>(TREND_LENGTH).fill(0);
  for (const { first, last, count } of buckets) {
    const share = length === 0 ? 1 : ((first + last) / 2 - log.first) / length;
    const index = Math.min(TREND_LENGTH - 1, Math.floor(share * TREND_LENGTH));
    trend[index] = (trend[index] ?? 0) + count;
  }
  return { firstSeen, lastSeen, trend };
}

/** Roughly the buckets that a history was made from, so that histories of different time spans can be added up. */
export function bucketsOf({ firstSeen, lastSeen = firstSeen, count, trend = [count] }: History): Bucket[] {
  if (firstSeen === undefined || lastSeen === undefined) return [];
  const busy = trend.slice(trend.findIndex(Boolean), trend.findLastIndex(Boolean) + 1);
  if (busy.length < 2) return [{ first: firstSeen, last: lastSeen, count }];
  return busy.map((entries, index) => {
    const time = Math.round(firstSeen + ((lastSeen - firstSeen) * index) / (busy.length - 1));
    return { first: time, last: time, count: entries };
  });
}
