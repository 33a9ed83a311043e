const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) /;

interface Instant {
  /** Whole seconds, in milliseconds since the epoch. */
  readonly second: number;
  readonly nanos: number;
}

export function hasTimestamp(line: string): boolean {
  return TIMESTAMP.test(line);
}

/**
 * How far a container's log has been read. A log can be resumed only from a whole second, and lines can share a
 * timestamp, so the cursor remembers the text of the lines that have the latest timestamp.
 */
export class LogCursor {
  private last: Instant | undefined;
  private lines = new Map<string, number>();
  /** Lines from before the tail may have the latest timestamp too. They were never read, and must not show up now. */
  private skipsLastInstant = false;

  get sinceTime(): string | undefined {
    return this.last && new Date(this.last.second).toISOString().replace('.000', '');
  }

  /** A filter for the lines of one response: it drops those that were read before, and moves past the others. */
  resume(): (line: string) => boolean {
    const { last, skipsLastInstant } = this;
    const repeats = new Map(this.lines);
    let replaying = last !== undefined;
    return (line) => {
      const instant = instantOf(line);
      if (!instant) return false;
      if (replaying && last) {
        const order = compare(instant, last);
        const left = repeats.get(line) ?? 0;
        if (order === 0 && left > 0) repeats.set(line, left - 1);
        if (order < 0 || (order === 0 && (skipsLastInstant || left > 0))) return false;
        replaying = order === 0;
      }
      this.advance(line, instant);
      return true;
    };
  }

  /** Call it after reading a tail that may not reach back to the start of the log. */
  cutBefore(firstLine: string): void {
    const first = instantOf(firstLine);
    if (!first || !this.last || compare(first, this.last) !== 0) return;
    this.skipsLastInstant = true;
    this.lines = new Map();
  }

  private advance(line: string, instant: Instant): void {
    // Standard output and standard error get their timestamps separately, so time can step back a little.
    const order = this.last ? compare(instant, this.last) : 1;
    if (order > 0) [this.last, this.lines, this.skipsLastInstant] = [instant, new Map<string, number>(), false];
    if (order >= 0) this.lines.set(line, (this.lines.get(line) ?? 0) + 1);
  }
}

function instantOf(line: string): Instant | undefined {
  const [, time, fraction = '', zone = ''] = TIMESTAMP.exec(line) ?? [];
  const second = time ? Date.parse(time + zone) : NaN;
  return Number.isNaN(second) ? undefined : { second, nanos: Number(fraction.padEnd(9, '0')) };
}

function compare(a: Instant, b: Instant): number {
  return a.second - b.second || a.nanos - b.nanos;
}
