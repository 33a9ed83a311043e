import { isBuiltInGroup } from '../../model/built-in-groups';
import { type Basis, splitApiVersion } from '../../model/discovery';
import { kindSchemas } from '../../model/schema/openapi';
import type { Schema } from '../../model/schema/schema';
import { Store, type StoreGroup } from '../../model/store';
import type { Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';
import { loadBundledCatalog } from './bundled-catalog';
import type { ClusterCache } from './cache';
import { pathOfVersion } from './discovery';

const V2 = '/openapi/v2';
const V3 = '/openapi/v3';

/** One OpenAPI document. `tag` is the content hash in its URL, or for v2 its ETag. */
interface Publication {
  readonly path: string;
  readonly tag: string;
  readonly schemaOf: ReturnType<typeof kindSchemas>;
}

interface Stored {
  readonly tag: string;
  readonly document: object;
}

/** A publication, and how it was had. */
type Held = Publication &
  (
    | { readonly source: 'live' }
    | { readonly source: 'cache'; readonly confirmedAt: number }
    | { readonly source: 'bundled'; readonly version: string }
  );

interface Sources {
  readonly cache: ClusterCache | undefined;
  /** The connection while it gives live answers. */
  readonly live: () => Connection | undefined;
  readonly basis: () => Basis | undefined;
  /** Whether there is a cluster to ask, answering or not. */
  readonly online: boolean;
}

/** The OpenAPI schemas of the versions that are asked for: from the cluster, else its cache, else the bundled catalog. */
export class Schemas {
  private readonly held: Store<string, Held | undefined>;
  /** These are shared by the loads between two calls of `revalidate`. */
  private index: Promise<Readonly<Record<string, { serverRelativeURL?: string }>> | undefined> | undefined;
  private v2: Promise<Publication> | undefined;
  private lacksV3 = false;
  private cachedV2: Promise<Held | undefined> | undefined;
  private bundled: Promise<Held> | undefined;

  constructor(
    group: StoreGroup,
    private readonly sources: Sources,
  ) {
    this.held = new Store({ group, load: (apiVersion, previous) => this.load(apiVersion, previous) });
  }

  get apiVersions(): readonly string[] {
    return this.held.keys;
  }

  /** The versions that were asked for, and whose schemas neither the cluster nor its cache gave. */
  get unavailable(): readonly string[] {
    const isOwn = (held: Held | undefined): boolean => !!held && (held.source !== 'bundled' || !this.sources.online);
    return this.apiVersions.filter((apiVersion) => !isOwn(this.held.peek(apiVersion)));
  }

  schemaOf(apiVersion: string, kind: string): Schema | undefined {
    return this.held.peek(apiVersion)?.schemaOf(apiVersion, kind);
  }

  basisOf(apiVersion: string): Basis | undefined {
    const [held, basis] = [this.held.peek(apiVersion), this.sources.basis()];
    if (!held || !basis) return undefined;
    if (held.source === 'bundled')
      return { source: 'bundled', version: held.version, provisional: this.sources.online };
    if (held.source === 'live' || basis.source === 'bundled') return basis;
    return { source: 'cache', context: basis.context, ageMs: Date.now() - held.confirmedAt };
  }

  /** Costs one request while nothing has changed, and none while no schema is in use. */
  revalidate(reconnected: boolean): Promise<void> {
    this.index = this.v2 = undefined;
    // The server may have been upgraded while it was away.
    if (reconnected) this.lacksV3 = false;
    return this.held.reload();
  }

  private async load(apiVersion: string, previous: Held | undefined): Promise<Held | undefined> {
    const connection = this.sources.live();
    const published = connection && (await this.fetch(connection, apiVersion, previous).catch(() => undefined));
    if (published) return { ...published, source: 'live' };
    if (connection && previous?.source === 'live') return { ...previous, source: 'cache', confirmedAt: Date.now() };
    if (previous) return previous;
    const cached =
      (await this.readCached(V3 + pathOfVersion(apiVersion))) ?? (await (this.cachedV2 ??= this.readCached(V2)));
    if (cached || !isBuiltInGroup(splitApiVersion(apiVersion).group)) return cached;
    return (this.bundled ??= readBundled());
  }

  private async fetch(connection: Connection, apiVersion: string, previous?: Held): Promise<Publication | undefined> {
    const paths = await (this.index ??= this.readIndex(connection));
    if (!paths) return (this.v2 ??= this.fetchV2(connection, previous));

    // The index is trusted for the hash alone, not for where to send a request.
    const url = paths[pathOfVersion(apiVersion).slice(1)]?.serverRelativeURL;
    if (url === undefined) return undefined;
    const [path, tag] = [V3 + pathOfVersion(apiVersion), /[?&]hash=(\w+)/.exec(url)?.[1] ?? ''];
    const known = previous?.path === path ? previous : await this.readCached(path);
    if (tag && known?.tag === tag) return this.confirmed(known);
    // A hash that has just become outdated is answered with a redirect, which the connection counts as a 502.
    const document = await connection
      .json<object>(path, { query: { hash: tag || undefined } })
      .catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 502) return connection.json<object>(path);
        throw error;
      });
    return this.store(path, { tag, document });
  }

  private async readIndex(connection: Connection): Promise<Awaited<Schemas['index']>> {
    if (this.lacksV3) return undefined;
    const index = await unlessRefused(connection.json<{ paths?: Awaited<Schemas['index']> }>(V3));
    this.lacksV3 = !index?.paths;
    return index?.paths;
  }

  private async fetchV2(connection: Connection, previous: Held | undefined): Promise<Publication> {
    const known = previous?.path === V2 ? previous : await (this.cachedV2 ??= this.readCached(V2));
    const { status, headers, text } = await connection.request(V2, {
      headers: known?.tag ? { 'if-none-match': known.tag } : {},
    });
    if (known && status === 304) return this.confirmed(known);
    this.cachedV2 = undefined;
    return this.store(V2, { tag: headers.etag ?? '', document: JSON.parse(text) as object });
  }

  private async confirmed({ path, tag, schemaOf }: Publication): Promise<Publication> {
    await this.sources.cache?.confirm(path);
    return { path, tag, schemaOf };
  }

  private async store(path: string, { tag, document }: Stored): Promise<Publication> {
    // What is stored under a tag is never asked for again.
    if (!['openapi', 'swagger'].some((key) => key in document)) throw new Error(`${path} is not OpenAPI.`);
    // The description of the URLs is two thirds of a document, and would be read again at every start.
    const schemas = { ...document, paths: undefined };
    await this.sources.cache?.write(path, { tag, document: schemas });
    return { path, tag, schemaOf: kindSchemas(schemas) };
  }

  private async readCached(path: string): Promise<Held | undefined> {
    const cached = await this.sources.cache?.read<Stored>(path);
    if (!cached) return undefined;
    const { value, confirmedAt } = cached;
    return { source: 'cache', confirmedAt, path, tag: value.tag, schemaOf: kindSchemas(value.document) };
  }
}

async function readBundled(): Promise<Held> {
  const { discovery, openApi } = await loadBundledCatalog();
  const version = discovery.basis.source === 'bundled' ? discovery.basis.version : '';
  return { source: 'bundled', version, path: '', tag: '', schemaOf: kindSchemas(openApi) };
}
