import type { Connection } from '../../cluster/client/connection';
import { readLiveObject } from '../../cluster/objects/live-objects';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import type { ClusterView, LiveObjects, ObjectName } from '../../diagnostics/health/confirm/cluster-view';
import type { Discovery } from '../../model/target/discovery';
import { Store, StoreGroup } from '../../model/store';

/** A dead webhook shows in the logs of many operators at once, and they can all use one answer. */
const MAX_AGE_MS = 500;

type ObjectKey = readonly [kind: keyof LiveObjects, name: ObjectName];

/** Runs synchronous rules against the cluster, and fetches only what they look up. */
export class ClusterReader {
  private readonly recent = new Store({
    load: async ([kind, name]: ObjectKey) => this.connection && readLiveObject(this.connection, kind, name),
    maxAgeMs: () => MAX_AGE_MS,
  });

  constructor(
    /** Without one, every object stays unknown. */
    private readonly connection: Connection | undefined,
    private readonly catalog: TargetCatalog,
  ) {}

  /** Runs the rule until it has all that it looks up. Rejects if any of that could not be fetched. */
  async run<T>(rule: (cluster: ClusterView) => T): Promise<T> {
    const loads: Promise<unknown>[] = [];
    const noted = <Value>(load: Promise<Value>): Promise<Value> => {
      loads.push(load);
      return load;
    };
    // These stores last for one run and never expire. On a slow cluster, a rule's first answer would otherwise be gone
    // before its second arrived.
    const group = new StoreGroup();
    const objects = new Store({ group, load: (key: ObjectKey) => noted(this.recent.get(key)) });
    const discovery = new Store({ group, load: () => noted(this.readDiscovery()) });
    const cluster: ClusterView = {
      now: Date.now(),
      discovery: () => discovery.peek('discovery'),
      get: (kind, name) => objects.peek([kind, name]) as LiveObjects[typeof kind] | undefined,
    };
    const result = await StoreGroup.untilLoaded([group], () => rule(cluster));
    await Promise.all(loads);
    return result;
  }

  private async readDiscovery(): Promise<Discovery> {
    const first = await this.catalog.ready();
    // What was known before a login expired or the server went away must not be reported as "not served".
    if (this.connection?.failure) throw this.connection.failure;
    return this.catalog.discovery ?? first;
  }
}
