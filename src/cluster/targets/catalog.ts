import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { requestFailed } from '../../diagnostics/connection/api-server';
import { isBuiltInGroup } from '../../model/built-in-groups';
import { type Basis, describeBasis, type Discovery, servedKind, splitApiVersion } from '../../model/discovery';
import type { Finding } from '../../model/finding';
import type { Schema } from '../../model/schema/schema';
import { StoreGroup } from '../../model/store';
import type { Catalog, Definition } from '../../model/target';
import type { Connection } from '../client/connection';
import { ApiError, ConnectionError } from '../errors';
import { loadBundledCatalog } from './bundled-catalog';
import { ClusterCache } from './cache';
import { CatalogWatch, type RefreshTrigger } from './catalog-watch';
import { Definitions } from './definitions';
import { apiVersionsOf, changedGroups, rereadDiscovery, type ServedApis } from './discovery';
import { Schemas } from './schemas';

const DISCOVERY = 'discovery';
/** How old a deprecation may grow where no watch says that its CRD changed. */
const DEFINITIONS_MAX_AGE_MS = 5 * 60_000;
/** At the start, the open files are checked against the cache before TLS and discovery compete for the thread. */
const CACHE_HEAD_START_MS = 250;

export interface CatalogOptions {
  /** Names the cache. Absent without a usable kubeconfig. */
  readonly cluster?: { readonly context: string; readonly server: string };
  /** Absent when offline, too. */
  readonly connection?: Connection;
  readonly signal: AbortSignal;
  readonly pollMs?: number;
}

/** What one cluster serves: live while it answers, from its cache while it is away, else from the bundled catalog. */
export class ClusterCatalog implements Catalog {
  readonly stores = new StoreGroup();
  private readonly cache: ClusterCache | undefined;
  private readonly schemas: Schemas;
  private readonly definitions: Definitions;
  private current: Discovery | undefined;
  /** The cluster's last answer, in this run or an earlier one. */
  private last: { readonly served: ServedApis; readonly confirmedAt: number } | undefined;
  private lastProblem: Finding | undefined;
  private watcher: CatalogWatch | undefined;
  private first: Promise<void> | undefined;
  private asked: Promise<void> | undefined;
  private latest = Promise.resolve();
  /** Aborted once a job waits for the cluster's own answer. */
  private readonly needed = new AbortController();
  private polls = 0;
  private definitionsReadAt = Date.now();

  constructor(private readonly options: CatalogOptions) {
    const { cluster, connection } = options;
    const live = (): Connection | undefined => (this.isLive ? connection : undefined);
    const cache = (this.cache = cluster && new ClusterCache(cluster));
    this.schemas = new Schemas(this.stores, { cache, live, basis: () => this.current?.basis, online: !!connection });
    this.definitions = new Definitions(this.stores, { live, discovery: () => this.current });
  }

  get discovery(): Discovery | undefined {
    return this.current;
  }

  /** Why discovery fails on a server that answers. */
  get problem(): Finding | undefined {
    return this.lastProblem;
  }

  /** The apiVersions that a check needed and that went without this cluster's schema. */
  get unavailable(): readonly string[] {
    return this.schemas.unavailable;
  }

  schemaOf(apiVersion: string, kind: string): Schema | undefined {
    return servedKind(this.current, apiVersion, kind) && this.schemas.schemaOf(apiVersion, kind);
  }

  schemaBasisOf(apiVersion: string): Basis | undefined {
    return this.schemas.basisOf(apiVersion);
  }

  definitionOf(group: string, kind: string): Definition | undefined {
    return this.options.connection && this.definitions.definitionOf(group, kind);
  }

  deprecationOf(apiVersion: string, kind: string): string | undefined {
    const served = this.options.connection && servedKind(this.current, apiVersion, kind);
    return served && this.definitions.deprecationOf(served);
  }

  /** Asks the cluster what it serves. Never rejects, and concurrent calls share one run. */
  refresh(): Promise<void> {
    this.asked ??= this.enqueue().finally(() => (this.asked = undefined));
    this.first ??= this.asked;
    return this.asked;
  }

  /** The first refresh, started if need be. */
  async ready(): Promise<Discovery> {
    this.needed.abort();
    await (this.first ?? this.refresh());
    return this.current ?? (await loadBundledCatalog()).discovery;
  }

  /** Stays current until the signal aborts. */
  watch(): void {
    const { connection, signal, pollMs } = this.options;
    if (connection && !this.watcher) {
      const watcher = (this.watcher = new CatalogWatch(signal, (occasion) => this.enqueue(occasion), pollMs));
      this.latest = this.latest.then(() => this.headStart()).then(() => watcher.start(connection));
      connection.onDidChangeHealth(() => {
        // Another job may be the first to learn that the cluster has gone, or is back.
        if (!!connection.failure === this.isLive) watcher.lookSoon();
      });
    }
    this.first ??= this.refresh();
  }

  onDidChange(listener: () => void): void {
    this.stores.onDidChange(listener);
  }

  private get isLive(): boolean {
    return this.current?.basis.source === 'live';
  }

  /** One at a time, so that an older answer never replaces a newer one. */
  private enqueue(occasion?: RefreshTrigger): Promise<void> {
    return (this.latest = this.latest.then(() => this.update(occasion)));
  }

  private async headStart(): Promise<void> {
    if (this.current) return;
    await this.readCache();
    if (this.last) await sleep(CACHE_HEAD_START_MS, undefined, { signal: this.needed.signal }).catch(() => undefined);
  }

  private async update(occasion: RefreshTrigger | undefined): Promise<void> {
    if (!this.current) await this.readCache();
    const served = await this.ask(occasion);
    if (this.options.signal.aborted) return;
    // A connection that has failed finds its own way back, and says so.
    this.watcher?.noteOutcome(!served && !this.options.connection?.failure);
    await (served ? this.adopt(served, occasion) : this.fallBack());
  }

  private async ask(occasion: RefreshTrigger | undefined): Promise<ServedApis | undefined> {
    const { connection } = this.options;
    if (!connection || (occasion && connection.failure)) return undefined;
    const before = this.last?.served;
    const earlier = this.isLive && before ? { served: before, isDue: this.versionsDue(before, occasion) } : undefined;
    try {
      const served = await rereadDiscovery(connection, before, earlier);
      this.noteProblem(undefined);
      return served;
    } catch (error) {
      // A connection that has failed says so itself, and is the first to know when that is over.
      if (error instanceof ConnectionError) this.noteProblem(connection.failure ? undefined : error.finding);
      else if (error instanceof ApiError) this.noteProblem(requestFailed('discovery', error.message, 'error'));
      return undefined;
    }
  }

  private noteProblem(problem: Finding | undefined): void {
    const changed = problem?.message !== this.lastProblem?.message;
    this.lastProblem = problem;
    if (changed) this.stores.announce();
  }

  private async adopt(answer: ServedApis, occasion: RefreshTrigger | undefined): Promise<void> {
    const [reconnected, before] = [!this.isLive, this.last?.served];
    const served = before && isDeepStrictEqual(answer, before) ? before : answer;
    this.last = { served, confirmedAt: Date.now() };
    const all = reconnected || (!occasion && Date.now() - this.definitionsReadAt > DEFINITIONS_MAX_AGE_MS);
    if (all) this.definitionsReadAt = Date.now();
    const changed = new Set([...changedGroups(before, served), ...(occasion?.groups ?? [])]);

    const news = this.replace({ ...served, basis: { source: 'live', context: this.options.cluster?.context ?? '' } });
    const reloads = [this.schemas.revalidate(reconnected), this.definitions.reload(all ? 'all' : changed)];
    // Only now, so that what the listeners ask for is not fetched twice.
    if (news) this.stores.announce();
    if (served !== before || !(await this.cache?.confirm(DISCOVERY))) await this.cache?.write(DISCOVERY, served);
    await Promise.all(reloads);
  }

  /** For an old server, which takes a request for each version. Built-in versions change only with a restart. */
  private versionsDue(served: ServedApis, occasion: RefreshTrigger | undefined): (apiVersion: string) => boolean {
    const groupOf = (apiVersion: string): string => splitApiVersion(apiVersion).group;
    const isCustom = (apiVersion: string): boolean => !isBuiltInGroup(groupOf(apiVersion));
    if (!occasion) return (apiVersion) => isCustom(apiVersion) || served.unknown.includes(apiVersion);
    // A poll can afford one of them, so those that matter take turns.
    const inUse = new Set(
      occasion.watching ? [] : [...this.definitions.groups, ...this.schemas.apiVersions.map(groupOf)],
    );
    const turns = apiVersionsOf(served).filter(
      (apiVersion) => served.unknown.includes(apiVersion) || (isCustom(apiVersion) && inUse.has(groupOf(apiVersion))),
    );
    const next = turns[this.polls++ % turns.length];
    return (apiVersion) => apiVersion === next || occasion.groups.has(groupOf(apiVersion));
  }

  /** Gives a first verdict while the cluster is being asked. */
  private async readCache(): Promise<void> {
    const cached = await this.cache?.read<ServedApis>(DISCOVERY);
    this.last = cached && { served: cached.value, confirmedAt: cached.confirmedAt };
    this.publishLast();
  }

  private async fallBack(): Promise<void> {
    this.publishLast();
    if (this.last) return;
    const { discovery } = await loadBundledCatalog();
    const provisional = !!this.options.connection;
    this.publish({ ...discovery, basis: { ...discovery.basis, ...(provisional && { provisional }) } });
  }

  private publishLast(): void {
    if (!this.last || !this.options.cluster) return;
    const { served, confirmedAt } = this.last;
    const basis: Basis = { source: 'cache', context: this.options.cluster.context, ageMs: Date.now() - confirmedAt };
    this.publish({ ...served, basis });
  }

  private publish(next: Discovery): void {
    if (this.replace(next)) this.stores.announce();
  }

  /** False if no verdict would read differently. */
  private replace(next: Discovery): boolean {
    const { current } = this;
    const sameKinds = current && (next.basis.source === 'bundled' || current.kinds === next.kinds);
    if (sameKinds && describeBasis(current.basis) === describeBasis(next.basis)) return false;
    this.current = next;
    return true;
  }
}
