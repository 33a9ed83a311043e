import pLimit from 'p-limit';
import { requestFailed } from '../../diagnostics/connection/api-server';
import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { type Basis, type Discovery, servedKind, splitApiVersion } from '../../model/target/discovery';
import { unknownIfExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import type { Schema } from '../../model/target/schema';
import { Store, StoreGroup } from '../../model/store';
import type { Definition } from '../../model/target/target';
import type { Connection } from '../client/connection';
import { ApiError, ConnectionError } from '../errors';
import { ClusterCache } from './cache';
import { CatalogWatch, type RefreshTrigger } from './catalog-watch';
import { Definitions } from './definitions';
import { apiVersionsOf, changedGroups, rereadDiscovery, type ServedApis } from './discovery';
import { ClusterObjects } from './held-objects';
import { KnownDiscovery } from './known-discovery';
import { loadBundledCatalog } from './saved/releases';
import { Schemas } from './schemas';
import type { TargetCatalog } from './target-catalog';

/** `refresh` reads a CRD or a deprecation again at this age, since no watch may be there to report a change. */
const DEFINITIONS_MAX_AGE_MS = 5 * 60_000;
const VERSION_MAX_AGE_MS = 60 * 60_000;

export interface CatalogOptions {
  /** Says which cache to use. Absent without a usable kubeconfig. */
  readonly cluster?: { readonly context: string; readonly server: string };
  /** Absent without a usable kubeconfig, and when offline. */
  readonly connection?: Connection;
  readonly signal: AbortSignal;
  readonly pollMs?: number;
}

/** What one cluster serves: live while it answers, from its cache while it is away, else from the bundled catalog. */
export class ClusterCatalog implements TargetCatalog {
  readonly stores = new StoreGroup();
  private readonly known: KnownDiscovery;
  private readonly schemas: Schemas;
  private readonly definitions: Definitions;
  private readonly objects: ClusterObjects | undefined;
  /** Updates run one at a time, so that an older answer never replaces a newer one. */
  private readonly inTurn = pLimit(1);
  private readonly refreshes = new Store({ load: () => this.inTurn(() => this.update()), maxAgeMs: () => 0 });
  /** By whether the cluster answers. */
  private readonly versions = new Store({
    load: (isLive: boolean) => this.readVersion(isLive),
    maxAgeMs: () => VERSION_MAX_AGE_MS,
  });
  private readonly cache: ClusterCache | undefined;
  private hasRefreshed = false;
  private lastProblem: Finding | undefined;
  private watcher: CatalogWatch | undefined;
  private polls = 0;

  constructor(private readonly options: CatalogOptions) {
    const { cluster, connection } = options;
    const cache = (this.cache = cluster && new ClusterCache(cluster));
    const known = (this.known = new KnownDiscovery(this.stores, cluster?.context, cache));
    this.schemas = new Schemas(this.stores, known, connection, cache);
    this.definitions = new Definitions(this.stores, known, connection);
    this.objects = connection && new ClusterObjects(this.stores, known, connection, () => this.serverVersion());
  }

  get discovery(): Discovery | undefined {
    return this.known.current;
  }

  /** Objects are not cached, since they change from minute to minute. */
  get held(): ClusterObjects | undefined {
    return this.known.isLive ? this.objects : undefined;
  }

  get problem(): Finding | undefined {
    return this.lastProblem;
  }

  get unavailable(): readonly string[] {
    return this.schemas.unavailable;
  }

  schemaOf(apiVersion: string, kind: string): Schema | undefined {
    return servedKind(this.discovery, apiVersion, kind) && this.schemas.schemaOf(apiVersion, kind);
  }

  schemaBasisOf(apiVersion: string): Basis | undefined {
    return this.schemas.basisOf(apiVersion);
  }

  definitionOf(group: string, kind: string): Definition | undefined {
    return this.options.connection && this.definitions.definitionOf(group, kind);
  }

  deprecationOf(apiVersion: string, kind: string): string | undefined {
    const served = this.options.connection && servedKind(this.discovery, apiVersion, kind);
    return served && this.definitions.deprecationOf(served);
  }

  serverVersion(): Promise<string | undefined> {
    return this.versions.get(this.known.isLive);
  }

  /** Concurrent calls share one run. */
  async refresh(): Promise<void> {
    await this.refreshes.get('discovery');
    this.hasRefreshed = true;
  }

  async ready(): Promise<Discovery> {
    if (!this.hasRefreshed) await this.refresh();
    return this.discovery ?? (await loadBundledCatalog()).discovery;
  }

  /** A bug surfaces as an unhandled rejection, and the watch goes on. */
  watch(): void {
    const { connection, signal, pollMs } = this.options;
    if (connection && !this.watcher) {
      const refresh = (trigger: RefreshTrigger): Promise<void> => this.inTurn(() => this.update(trigger));
      const watcher = (this.watcher = new CatalogWatch(signal, refresh, pollMs));
      watcher.start(connection);
      connection.onDidChangeHealth(() => {
        // Another job may be the first to learn that the cluster has gone, or is back.
        if (!!connection.failure === this.known.isLive) watcher.refreshSoon();
      });
    }
    if (!this.hasRefreshed) void this.refresh();
  }

  private async readVersion(isLive: boolean): Promise<string | undefined> {
    const connection = isLive ? this.options.connection : undefined;
    const answer = await connection
      ?.json<{ gitVersion: string }>('/version', { shape: { gitVersion: 'string' } })
      .catch(unknownIfExpected);
    const version = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.exec(answer?.gitVersion ?? '')?.[0];
    if (version) await this.cache?.write('version', version);
    return version ?? (await this.cache?.read<string>('version'))?.value;
  }

  /** `trigger` is absent for a call of `refresh`. */
  private async update(trigger?: RefreshTrigger): Promise<void> {
    const { known } = this;
    const { connection, signal } = this.options;
    // The cache gives first findings while the cluster is being asked.
    if (!known.current) await known.useCache();
    const served = await this.ask(trigger);
    if (signal.aborted) return;
    // A connection that has failed retries by itself and announces its recovery, so the watch need not retry as well.
    this.watcher?.noteOutcome(!served && !connection?.failure);
    if (!served) return known.useFallback(!!connection);

    const reconnected = !known.isLive;
    const groups = new Set([...changedGroups(known.lastAnswer, served), ...(trigger?.groups ?? [])]);
    const maxAgeMs = reconnected ? 0 : trigger ? Infinity : DEFINITIONS_MAX_AGE_MS;
    if (reconnected || !trigger) this.objects?.reload();
    await known.useLive(served, () =>
      Promise.all([this.schemas.revalidate(reconnected), this.definitions.reload(groups, maxAgeMs)]),
    );
  }

  private async ask(trigger: RefreshTrigger | undefined): Promise<ServedApis | undefined> {
    const { connection } = this.options;
    if (!connection || (trigger && connection.failure)) return undefined;
    const { isLive, lastAnswer } = this.known;
    const previous =
      isLive && lastAnswer ? { served: lastAnswer, isDue: this.versionsDue(lastAnswer, trigger) } : undefined;
    try {
      const served = await rereadDiscovery(connection, lastAnswer, previous);
      this.noteProblem(undefined);
      return served;
    } catch (error) {
      // The connection reports its own failure and recovery. A copy kept here would outlast the recovery.
      if (error instanceof ConnectionError) this.noteProblem(connection.failure ? undefined : error.finding);
      else if (error instanceof ApiError) this.noteProblem(requestFailed('discovery', error.message, 'error'));
      else if (!this.options.signal.aborted) throw error;
      return undefined;
    }
  }

  private noteProblem(problem: Finding | undefined): void {
    const changed = problem?.message !== this.lastProblem?.message;
    this.lastProblem = problem;
    if (changed) this.stores.announce();
  }

  /**
   * Which versions to read again from a server without aggregated discovery, where each takes a request. Built-in
   * versions change only when the server restarts.
   */
  private versionsDue(served: ServedApis, trigger: RefreshTrigger | undefined): (apiVersion: string) => boolean {
    const groupOf = (apiVersion: string): string => splitApiVersion(apiVersion).group;
    const isCustom = (apiVersion: string): boolean => !isBuiltInGroup(groupOf(apiVersion));
    if (!trigger) return (apiVersion) => isCustom(apiVersion) || served.unknown.includes(apiVersion);
    // To keep an idle window cheap, a poll reads one version. Those that failed or are in use take turns.
    const inUse = new Set(
      trigger.watching ? [] : [...this.definitions.groups, ...this.schemas.apiVersions.map(groupOf)],
    );
    const turns = apiVersionsOf(served).filter(
      (apiVersion) => served.unknown.includes(apiVersion) || (isCustom(apiVersion) && inUse.has(groupOf(apiVersion))),
    );
    const next = turns[this.polls++ % turns.length];
    return (apiVersion) => apiVersion === next || trigger.groups.has(groupOf(apiVersion));
  }
}
