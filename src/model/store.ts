import { isDeepStrictEqual } from 'node:util';
import { isExpected } from './errors';

export interface StoreOptions<Key, Value> {
  /** After an expected failure, `peek` goes on giving the value that the key had. */
  load(key: Key, previous: Value | undefined): Promise<Value>;
  /** Tells keys apart. By default a key is compared as JSON. */
  idOf?(key: Key): string;
  /** How long `get` reuses a value. By default, until it is reloaded or forgotten. */
  maxAgeMs?(value: Value): number;
  /** Is told when a value changes. */
  readonly group?: StoreGroup;
}

interface Entry<Key, Value> {
  readonly key: Key;
  value?: Value;
  /** `loading` only until the first answer. During a reload, the old state stands. */
  state: 'loading' | 'loaded' | 'failed';
  bug?: { readonly error: unknown };
  /** Only the latest load may change the entry. */
  latest?: Promise<Value>;
  /** Resolves when the latest load has ended. Absent once it has. */
  running?: Promise<void>;
  /** The load that `reloadInTurn` will start after the running one. */
  queued?: Promise<Value>;
  /** After this time, `get` loads again. */
  expires: number;
  /** When the latest load began. */
  startedAt: number;
}

/**
 * Fetches a value when it is first asked for, and remembers it. Rules `peek`, which never waits, and are run again when
 * the store's group announces a change. Jobs `get`.
 */
export class Store<Key, Value> {
  private readonly entries = new Map<string, Entry<Key, Value>>();

  constructor(private readonly options: StoreOptions<Key, Value>) {}

  get keys(): Key[] {
    return [...this.entries.values()].map(({ key }) => key);
  }

  /** Undefined until the value has arrived. Throws if loading it ran into a bug. */
  peek(key: Key): Value | undefined {
    const entry = this.entryOf(key);
    if (!entry.latest) void this.start(entry);
    if (entry.bug) throw entry.bug.error;
    if (entry.state === 'loading') this.options.group?.noteMiss();
    return entry.value;
  }

  /** The value that has arrived, if any. Unlike `peek`, it starts no load and never throws. */
  current(key: Key): Value | undefined {
    return this.entries.get(this.idOf(key))?.value;
  }

  /** All who ask meanwhile share one load. A failure is not remembered. */
  get(key: Key): Promise<Value> {
    const entry = this.entryOf(key);
    return entry.latest && entry.expires > Date.now() ? entry.latest : this.start(entry);
  }

  /** Loads values again. `peek` gives the old ones meanwhile, so that nothing flickers. */
  async reload(isDue: (key: Key, failed: boolean, ageMs: number) => boolean = () => true): Promise<void> {
    const due = [...this.entries.values()].filter(({ key, state, startedAt }) =>
      isDue(key, state === 'failed', Date.now() - startedAt),
    );
    await Promise.allSettled(due.map((entry) => this.start(entry)));
  }

  /**
   * Loads one value again, after any load of it that is running. All who ask meanwhile share that next load, so a slow
   * load is never overtaken, however often it is asked for.
   */
  reloadInTurn(key: Key): Promise<Value> {
    const entry = this.entryOf(key);
    entry.queued ??= entry.running?.then(() => {
      entry.queued = undefined;
      return this.start(entry);
    });
    return entry.queued ?? this.start(entry);
  }

  forget(key: Key): void {
    this.entries.delete(this.idOf(key));
  }

  clear(): void {
    this.entries.clear();
  }

  private idOf(key: Key): string {
    return this.options.idOf?.(key) ?? (typeof key === 'string' ? key : JSON.stringify(key));
  }

  private entryOf(key: Key): Entry<Key, Value> {
    const id = this.idOf(key);
    const known = this.entries.get(id);
    if (known && !this.isStale(known)) return known;
    if (this.options.maxAgeMs) {
      for (const [other, entry] of this.entries) if (this.isStale(entry)) this.entries.delete(other);
    }
    const entry: Entry<Key, Value> = { key, state: 'loading', expires: Infinity, startedAt: Date.now() };
    this.entries.set(id, entry);
    return entry;
  }

  private isStale({ expires }: Entry<Key, Value>): boolean {
    return this.options.maxAgeMs !== undefined && expires <= Date.now();
  }

  private start(entry: Entry<Key, Value>): Promise<Value> {
    const { options } = this;
    const load = (entry.latest = options.load(entry.key, entry.value));
    entry.expires = Infinity;
    entry.startedAt = Date.now();
    const finish = (outcome: Pick<Entry<Key, Value>, 'state' | 'value' | 'bug' | 'expires'>): void => {
      if (entry.latest !== load) return;
      // An equal value keeps its identity, so that what was worked out from it holds.
      const isSame = options.group && !outcome.bug && !entry.bug && isDeepStrictEqual(outcome.value, entry.value);
      Object.assign(entry, { bug: undefined, running: undefined }, outcome, isSame && { value: entry.value });
      if (!isSame) options.group?.announce();
    };
    const finished = load.then(
      (value) => finish({ state: 'loaded', value, expires: Date.now() + (options.maxAgeMs?.(value) ?? Infinity) }),
      (error: unknown) =>
        finish({ state: 'failed', value: entry.value, bug: isExpected(error) ? undefined : { error }, expires: 0 }),
    );
    entry.running = finished;
    options.group?.noteLoad(finished);
    return load;
  }
}

/** The stores behind one cluster or one workspace. It tells listeners when a rule may now answer differently. */
export class StoreGroup {
  /** Grows with every announcement. */
  revision = 0;
  private misses = 0;
  private readonly loads = new Set<Promise<unknown>>();
  private readonly listeners: (() => void)[] = [];

  /** Runs `compute` again until it has peeked at nothing that any of the groups was still loading. */
  static async untilLoaded<T>(groups: readonly StoreGroup[], compute: () => T): Promise<T> {
    const countMisses = (): number => groups.reduce((sum, { misses }) => sum + misses, 0);
    for (;;) {
      const before = countMisses();
      const result = compute();
      if (countMisses() === before) return result;
      await Promise.all(groups.map((group) => group.settled()));
    }
  }

  onDidChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  announce(): void {
    this.revision++;
    for (const listener of this.listeners) listener();
  }

  /** Resolves when nothing is loading. */
  async settled(): Promise<void> {
    while (this.loads.size > 0) await Promise.all(this.loads);
  }

  noteMiss(): void {
    this.misses++;
  }

  noteLoad(load: Promise<unknown>): void {
    this.loads.add(load);
    void load.finally(() => this.loads.delete(load));
  }
}
