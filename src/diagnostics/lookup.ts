import { isDeepStrictEqual } from 'node:util';

/** Tracks facts that rules ask for synchronously, and that take a while to fetch. */
export class Arrivals {
  /** Grows whenever an answer changes. */
  revision = 0;
  private misses = 0;
  private readonly pending = new Set<Promise<unknown>>();
  private readonly listeners: (() => void)[] = [];

  onDidChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  changed(): void {
    this.revision++;
    for (const listener of this.listeners) listener();
  }

  missed(): void {
    this.misses++;
  }

  expect(arrival: Promise<unknown>): void {
    this.pending.add(arrival);
    void arrival.finally(() => this.pending.delete(arrival));
  }

  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  /** Runs `compute` again until it has asked for nothing that was still on its way from any of the sources. */
  static async complete<T>(sources: readonly Arrivals[], compute: () => T): Promise<T> {
    const countMisses = (): number => sources.reduce((sum, { misses }) => sum + misses, 0);
    for (;;) {
      const before = countMisses();
      const result = compute();
      if (countMisses() === before) return result;
      await Promise.all(sources.map((source) => source.settled()));
    }
  }
}

interface Entry<T> {
  value?: T;
  state: 'loading' | 'loaded' | 'failed';
  /** Only the latest load may answer. */
  loads: number;
}

/** Answers at once with what it has, and fetches what it is asked for the first time. */
export class Lookup<T> {
  private readonly entries = new Map<string, Entry<T>>();

  /** Where `load` rejects, the key keeps the answer that it had. */
  constructor(
    private readonly arrivals: Arrivals,
    private readonly load: (key: string, previous: T | undefined) => Promise<T | undefined>,
  ) {}

  get keys(): string[] {
    return [...this.entries.keys()];
  }

  get(key: string): T | undefined {
    let entry = this.entries.get(key);
    if (!entry) {
      this.entries.set(key, (entry = { state: 'loading', loads: 0 }));
      void this.start(key, entry);
    }
    if (entry.state === 'loading') this.arrivals.missed();
    return entry.value;
  }

  /** Fetches answers again. The old ones serve meanwhile, so that nothing flickers. */
  async reload(isDue: (key: string, failed: boolean) => boolean = () => true): Promise<void> {
    const due = [...this.entries].filter(([key, { state }]) => isDue(key, state === 'failed'));
    await Promise.all(due.map(([key, entry]) => this.start(key, entry)));
  }

  private start(key: string, entry: Entry<T>): Promise<void> {
    const turn = ++entry.loads;
    const finish = (state: Entry<T>['state'], value: T | undefined): void => {
      if (turn !== entry.loads) return;
      entry.state = state;
      if (isDeepStrictEqual(value, entry.value)) return;
      entry.value = value;
      this.arrivals.changed();
    };
    const arrival = this.load(key, entry.value).then(
      (value) => finish('loaded', value),
      () => finish('failed', entry.value),
    );
    this.arrivals.expect(arrival);
    return arrival;
  }
}
