import { assertExpected } from '../../model/errors';
import { Store, type StoreGroup } from '../../model/store';
import type { ResourceAddress } from '../client/api-path';

/** After this long, or with more answers than this, it is worth finding out which are still wanted. */
const SWEEP = { afterMs: 5 * 60_000, above: 100 };
/** Up to this many answers are asked for again on every save or change of tab. Of more, only the old ones are. */
const RELOAD = { atOnce: 25, afterMs: 2 * 60_000 };

/** The cluster's answers to one kind of request. After a failure the old answer is dropped, since it may be wrong. */
export class ResponseCache<Value extends object | string> {
  /** Null for a failure. */
  private readonly store: Store<ResourceAddress, Value | null>;
  private readonly wanted = new Set<string>();
  private sweptAt = Date.now();

  constructor(
    private readonly group: StoreGroup,
    read: (address: ResourceAddress) => Promise<Value>,
  ) {
    const failure = (error: unknown): null => {
      assertExpected(error);
      return null;
    };
    this.store = new Store({ group, idOf, load: (address) => read(address).catch(failure) });
  }

  get failed(): ResourceAddress[] {
    return this.store.keys.filter((address) => this.hasFailed(address));
  }

  hasFailed(address: ResourceAddress): boolean {
    return this.store.current(address) === null;
  }

  peek(address: ResourceAddress): Value | undefined {
    this.wanted.add(idOf(address));
    return this.store.peek(address) ?? undefined;
  }

  /** Asks again for what is still wanted. The old answers stand meanwhile. */
  reload(): void {
    for (const address of this.store.keys) if (!this.wanted.has(idOf(address))) this.store.forget(address);
    const isFew = this.store.keys.length <= RELOAD.atOnce;
    void this.store.reload((_address, _failed, ageMs) => isFew || ageMs >= RELOAD.afterMs);
    if (this.wanted.size === 0 || (this.wanted.size <= SWEEP.above && Date.now() - this.sweptAt < SWEEP.afterMs))
      return;
    // The rules run again on what is open, and what they no longer ask for is let go the next time.
    this.wanted.clear();
    this.sweptAt = Date.now();
    this.group.announce();
  }
}

function idOf({ apiVersion, resource, namespace = '', name = '' }: ResourceAddress): string {
  return `${apiVersion} ${resource} ${namespace} ${name}`;
}
