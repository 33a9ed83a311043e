import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { type Basis, splitApiVersion } from '../../model/target/discovery';
import { unknownIfExpected } from '../../model/errors';
import type { Schema } from '../../model/target/schema';
import { Store, type StoreGroup } from '../../model/store';
import type { Connection } from '../client/connection';
import type { ClusterCache } from './cache';
import type { KnownDiscovery } from './known-discovery';
import { documentOf, type OpenApiDocument, OpenApiReader } from './openapi-reader';
import { loadBundledCatalog } from './saved/releases';

/** An OpenAPI document, and where it came from. */
type LoadedDocument = OpenApiDocument &
  (
    | { readonly source: 'live' }
    | { readonly source: 'cache'; readonly confirmedAt: number }
    | { readonly source: 'bundled'; readonly version: string }
  );

/** The schemas of the versions that are asked for: from the cluster, else its cache, else the bundled catalog. */
export class Schemas {
  /** By apiVersion. */
  private readonly documents: Store<string, LoadedDocument | undefined>;
  private readonly reader: OpenApiReader;
  private bundled: Promise<LoadedDocument> | undefined;

  constructor(
    group: StoreGroup,
    private readonly discovery: KnownDiscovery,
    private readonly connection: Connection | undefined,
    cache: ClusterCache | undefined,
  ) {
    this.documents = new Store({ group, load: (apiVersion, previous) => this.load(apiVersion, previous) });
    this.reader = new OpenApiReader(connection, cache);
  }

  get apiVersions(): readonly string[] {
    return this.documents.keys;
  }

  /** The versions that were asked for, and whose schemas neither the cluster nor its cache gave. */
  get unavailable(): readonly string[] {
    return this.apiVersions.filter((apiVersion) => {
      const document = this.documents.current(apiVersion);
      return !document || (document.source === 'bundled' && !!this.connection);
    });
  }

  schemaOf(apiVersion: string, kind: string): Schema | undefined {
    return this.documents.peek(apiVersion)?.schemaOf(apiVersion, kind);
  }

  basisOf(apiVersion: string): Basis | undefined {
    const [document, basis] = [this.documents.peek(apiVersion), this.discovery.current?.basis];
    if (!document || !basis) return undefined;
    if (document.source === 'bundled') {
      return { source: 'bundled', version: document.version, provisional: !!this.connection };
    }
    if (document.source === 'live' || !('context' in basis)) return basis;
    return { source: 'cache', context: basis.context, ageMs: Date.now() - document.confirmedAt };
  }

  /** Costs one request while nothing has changed, and none while no schema is in use. */
  revalidate(reconnected: boolean): Promise<void> {
    this.reader.forgetAnswers(reconnected);
    return this.documents.reload();
  }

  private async load(apiVersion: string, previous: LoadedDocument | undefined): Promise<LoadedDocument | undefined> {
    const isLive = this.discovery.isLive;
    const live = isLive ? await this.reader.fetch(apiVersion, previous).catch(unknownIfExpected) : undefined;
    if (live) return { ...live, source: 'live' };
    if (isLive && previous?.source === 'live') return { ...previous, source: 'cache', confirmedAt: Date.now() };
    if (previous) return previous;
    const cached = await this.reader.readCached(apiVersion);
    if (cached) return { ...cached.value, source: 'cache', confirmedAt: cached.confirmedAt };
    return isBuiltInGroup(splitApiVersion(apiVersion).group) ? (this.bundled ??= readBundled()) : undefined;
  }
}

async function readBundled(): Promise<LoadedDocument> {
  const { discovery, openApi } = await loadBundledCatalog();
  const version = discovery.basis.source === 'bundled' ? discovery.basis.version : '';
  return { source: 'bundled', version, ...documentOf('', { tag: '', document: openApi }) };
}
