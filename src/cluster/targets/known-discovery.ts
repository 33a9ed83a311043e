import { isDeepStrictEqual } from 'node:util';
import { describeBasis, type Discovery } from '../../model/target/discovery';
import type { StoreGroup } from '../../model/store';
import type { Cached, ClusterCache } from './cache';
import type { ServedApis } from './discovery';
import { loadBundledCatalog } from './saved/releases';

const CACHE_KEY = 'discovery';

/**
 * The best discovery at hand: the cluster's live answer, else its last one, else the bundled catalog. `current` is
 * replaced, and that is announced, only when a finding would read differently.
 */
export class KnownDiscovery {
  current: Discovery | undefined;
  /** The cluster's last answer, in this run or an earlier one. */
  private last: Cached<ServedApis> | undefined;

  constructor(
    private readonly group: StoreGroup,
    private readonly context: string | undefined,
    private readonly cache: ClusterCache | undefined,
  ) {}

  get isLive(): boolean {
    return this.current?.basis.source === 'live';
  }

  get lastAnswer(): ServedApis | undefined {
    return this.last?.value;
  }

  async useCache(): Promise<void> {
    this.last = await this.cache?.read<ServedApis>(CACHE_KEY);
    this.useLastAnswer();
  }

  /** `reload` runs before the announcement, or else what the listeners ask for would be fetched and then reloaded. */
  async useLive(answer: ServedApis, reload: () => Promise<unknown>): Promise<void> {
    const before = this.lastAnswer;
    const served = before && isDeepStrictEqual(answer, before) ? before : answer;
    this.last = { value: served, confirmedAt: Date.now() };
    const changed = this.replace({ ...served, basis: { source: 'live', context: this.context ?? '' } });
    const reloaded = reload();
    if (changed) this.group.announce();
    if (served !== before || !(await this.cache?.confirm(CACHE_KEY))) await this.cache?.write(CACHE_KEY, served);
    await reloaded;
  }

  /** `provisional` says that there is a cluster, which did not answer. */
  async useFallback(provisional: boolean): Promise<void> {
    this.useLastAnswer();
    if (this.last) return;
    const { discovery } = await loadBundledCatalog();
    this.publish({ ...discovery, basis: { ...discovery.basis, ...(provisional && { provisional }) } });
  }

  private useLastAnswer(): void {
    const { last, context } = this;
    if (!last || context === undefined) return;
    this.publish({ ...last.value, basis: { source: 'cache', context, ageMs: Date.now() - last.confirmedAt } });
  }

  private publish(next: Discovery): void {
    if (this.replace(next)) this.group.announce();
  }

  private replace(next: Discovery): boolean {
    const { current } = this;
    const sameKinds = current && (next.basis.source === 'bundled' || current.kinds === next.kinds);
    if (sameKinds && describeBasis(current.basis) === describeBasis(next.basis)) return false;
    this.current = next;
    return true;
  }
}
