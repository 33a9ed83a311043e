import pLimit from 'p-limit';
import { apiPath, type Connection } from '../../cluster/client/connection';
import { ApiError } from '../../cluster/errors';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { declaredStatus } from '../../diagnostics/health/objects/declared-status';
import type { Operator } from '../../diagnostics/health/operators/evidence';
import { RESOURCES_READ, ResourceTally } from '../../diagnostics/health/operators/resource-tally';
import { type OperatedKind, operatedKinds } from '../../diagnostics/health/operators/served-kinds';
import { someOf } from '../../diagnostics/text/lists';
import { maskSecrets } from '../../diagnostics/text/secrets';
import { groupBy } from '../../model/group-by';
import { StoreGroup } from '../../model/store';
import { type ServedKind, splitApiVersion } from '../../model/target/discovery';
import type { JsonObject } from '../../model/target/json';
import type { KindReport } from './report';

const KINDS_READ = 300;
const PAGE_SIZE = 250;
/** Leaves most of the connection's requests to the logs and their confirmations. */
const LISTS_AT_ONCE = 4;

interface Listing extends Pick<KindReport, 'count' | 'failing' | 'failingCount'> {
  /** Why some objects were not read, as the start of a sentence that ends with the kinds' names. */
  readonly gap?: string;
}

const NOTHING = { failing: [], failingCount: 0 } as const;

/** The kinds that the operators serve, and the failing objects of each. They are listed, never watched. */
export class ResourceScan {
  private operated: readonly OperatedKind[] = [];
  private unknownApis: readonly string[] = [];
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly connection: Connection,
    private readonly catalog: TargetCatalog,
    /** Where to look if the user may not list across the cluster. */
    private readonly namespaces: readonly string[],
  ) {}

  /** Works out the kinds, from what discovery has said so far. */
  update(operators: readonly Operator[]): void {
    const { kinds = [], unknown = [] } = this.catalog.discovery ?? {};
    const groups = new Set(operators.flatMap(({ writes }) => writes.map(({ group }) => group)));
    this.operated = operatedKinds(operators, kinds);
    this.unknownApis = unknown.filter((apiVersion) => groups.has(splitApiVersion(apiVersion).group));
    const { wanted } = this;
    for (const key of this.listings.keys()) if (!wanted.has(key)) this.listings.delete(key);
  }

  /** How many lists one round takes. */
  get size(): number {
    return this.wanted.size;
  }

  get hasUnread(): boolean {
    return this.wanted.size > this.listings.size;
  }

  /** Lists every kind, or only those not yet listed. Rejects if the cluster cannot be used. */
  async read(signal: AbortSignal, { onlyNew = false } = {}): Promise<void> {
    const limit = pLimit(LISTS_AT_ONCE);
    const due = [...this.wanted].filter(([key]) => !(onlyNew && this.listings.has(key)));
    const lists = due.map(([key, kind]) => limit(async () => this.listings.set(key, await this.list(kind, signal))));
    await Promise.all(lists).finally(() => limit.clearQueue());
  }

  get kinds(): KindReport[] {
    const { wanted } = this;
    return this.operated.map((operated) => {
      const { workload, served } = operated;
      const listing = this.listings.get(keyOf(operated));
      const { count, failing, failingCount } = listing ?? { ...NOTHING, count: undefined };
      const coverage = listing
        ? listing.gap
          ? 'partial'
          : 'all'
        : wanted.has(keyOf(operated))
          ? 'pending'
          : 'partial';
      return { workload, apiVersion: served.apiVersion, kind: served.kind, coverage, count, failing, failingCount };
    });
  }

  get omissions(): string[] {
    const byGap = groupBy(this.operated, (operated) => [this.listings.get(keyOf(operated))?.gap ?? []].flat());
    const beyond = new Set(this.operated.map(keyOf)).size - this.wanted.size;
    return [
      ...[...byGap].map(([gap, kinds]) => `${gap}: ${someOf(kinds.map(({ served }) => nameOf(served)))}.`),
      ...(beyond > 0 ? [`Only the objects of ${KINDS_READ} kinds are read, which leaves out ${beyond}.`] : []),
      ...(this.unknownApis.length > 0
        ? [`Discovery of ${someOf(this.unknownApis)} failed, so the kinds there are not shown.`]
        : []),
    ];
  }

  private get wanted(): Map<string, OperatedKind> {
    return new Map([...new Map(this.operated.map((each) => [keyOf(each), each]))].slice(0, KINDS_READ));
  }

  private async list({ served, namespaces }: OperatedKind, signal: AbortSignal): Promise<Listing> {
    const tally = new ResourceTally(served);
    const listed: (string | undefined)[] = [];
    const listIn = async (scopes: readonly (string | undefined)[]): Promise<void> => {
      for (const scope of scopes) if (await this.listInto(tally, served, scope, signal)) listed.push(scope);
    };
    try {
      await listIn(namespaces ?? [undefined]);
      if (listed.length === 0 && !namespaces && served.namespaced) await listIn(this.namespaces);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { ...NOTHING, gap: `Could not list these kinds (${maskSecrets(error.message)}), so none is judged` };
    }
    if (listed.length === 0) return { ...NOTHING, gap: 'You may not list these kinds, so none is judged' };
    if (tally.isSilent) {
      const { catalog } = this;
      const schema = StoreGroup.untilLoaded([catalog.stores], () => catalog.schemaOf(served.apiVersion, served.kind));
      tally.declared = declaredStatus(await schema);
    }
    const read = { count: tally.count, ...tally.result };
    if (tally.hasOverflowed)
      return { ...read, gap: `Only the first ${RESOURCES_READ} objects of these kinds are read` };
    if (namespaces ? listed.length === namespaces.length : listed.includes(undefined)) return read;
    return { ...read, gap: `You may not list these kinds outside namespace ${listed.join(', ')}` };
  }

  /** False if the user may not list there. */
  private async listInto(
    tally: ResourceTally,
    { apiVersion, resource }: ServedKind,
    namespace: string | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    const path = apiPath({ apiVersion, resource, namespace });
    try {
      for await (const page of this.connection.list<JsonObject>(path, { query: { limit: PAGE_SIZE }, signal })) {
        tally.add(page, Date.now());
        if (tally.hasOverflowed) break;
      }
      return true;
    } catch (error) {
      if (error instanceof ApiError && error.status === 403) return false;
      throw error;
    }
  }
}

function keyOf({ served, namespaces = [] }: OperatedKind): string {
  return [served.apiVersion, served.resource, ...namespaces.toSorted()].join(' ');
}

function nameOf({ resource, group }: ServedKind): string {
  return `${resource}.${group}`;
}
