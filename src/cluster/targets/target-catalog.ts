import type { Finding } from '../../model/finding';
import type { StoreGroup } from '../../model/store';
import type { Discovery } from '../../model/target/discovery';
import type { Catalog } from '../../model/target/target';
import type { ClusterObjects } from './held-objects';

/** A catalog as a job uses it: a cluster's, a snapshot's or a release's. */
export interface TargetCatalog extends Catalog {
  /** Announces when a rule may answer differently. */
  readonly stores: StoreGroup;
  /** Absent unless a cluster answers. */
  readonly held?: ClusterObjects | undefined;
  /** Why discovery fails on a server that answers, or why a snapshot cannot be used. */
  readonly problem: Finding | undefined;
  /** The apiVersions whose schema a check needed and did not get from the cluster. */
  readonly unavailable: readonly string[];
  /** Such as `v1.34.3`, where it is known. */
  serverVersion(): Promise<string | undefined>;
  /** Looks again at what is served. It rejects only for a bug. */
  refresh(): Promise<void>;
  /** Waits for the first refresh, and starts it if need be. */
  ready(): Promise<Discovery>;
  /** Stays current from now on. */
  watch(): void;
}
