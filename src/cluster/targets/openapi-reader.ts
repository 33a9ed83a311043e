import { unknownIfExpected } from '../../model/errors';
import { kindSchemas } from '../../model/target/openapi';
import { Store } from '../../model/store';
import { assertShape } from '../client/answer-shape';
import { parseObject } from '../json';
import type { Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';
import type { Cached, ClusterCache } from './cache';
import { pathOfVersion } from './discovery';

const V2 = '/openapi/v2';
const V3 = '/openapi/v3';

const V2_SHAPE = { swagger: 'string', 'definitions?': {} } as const;
const V3_SHAPE = { openapi: 'string', 'components?': { 'schemas?': {} } } as const;

export interface OpenApiDocument {
  readonly path: string;
  /** The content hash in the document's URL, or for v2 its ETag. */
  readonly tag: string;
  readonly openApi: unknown;
  readonly schemaOf: ReturnType<typeof kindSchemas>;
}

/** A document as the cache holds it. */
interface CacheEntry {
  readonly tag: string;
  readonly document: object;
}

/** The `paths` of `/openapi/v3`, which has an entry for each group version. */
type V3Index = Readonly<Partial<Record<string, { readonly serverRelativeURL?: unknown } | null>>>;

/** Reads a cluster's OpenAPI: v3 where it is served, else v2. A document is downloaded only if its tag has changed. */
export class OpenApiReader {
  // All versions share these two requests until `forgetAnswers`. A failure is kept too, so it is waited for only once.
  private readonly index = new Store({ load: () => this.fetchIndex().catch(unknownIfExpected) });
  private readonly liveV2 = new Store({ load: () => this.fetchV2().catch(unknownIfExpected) });
  private readonly cachedV2 = new Store({ load: () => this.readCacheEntry(V2) });
  private downloadedV2: OpenApiDocument | undefined;
  private lacksV3 = false;

  constructor(
    private readonly connection: Connection | undefined,
    private readonly cache: ClusterCache | undefined,
  ) {}

  forgetAnswers(reconnected: boolean): void {
    this.index.clear();
    this.liveV2.clear();
    // The server may have been upgraded while it was away.
    if (reconnected) this.lacksV3 = false;
  }

  async readCached(apiVersion: string): Promise<Cached<OpenApiDocument> | undefined> {
    return (await this.readCacheEntry(V3 + pathOfVersion(apiVersion))) ?? this.cachedV2.get(V2);
  }

  /** The document that describes the version. `previous` is reused if the server still has the same. */
  async fetch(apiVersion: string, previous: OpenApiDocument | undefined): Promise<OpenApiDocument | undefined> {
    const { connection } = this;
    const index = this.lacksV3 ? undefined : await this.index.get(V3);
    if (this.lacksV3) return this.liveV2.get(V2);

    // Only the hash is taken from the index, so that the server cannot choose where a request goes.
    const url = index?.[pathOfVersion(apiVersion).slice(1)]?.serverRelativeURL;
    if (!connection || typeof url !== 'string') return undefined;
    const [path, tag] = [V3 + pathOfVersion(apiVersion), /[?&]hash=(\w+)/.exec(url)?.[1] ?? ''];
    const known = previous?.path === path ? previous : (await this.readCacheEntry(path))?.value;
    if (tag && known?.tag === tag) return this.confirm(known);
    const download = async (hash: string): Promise<CacheEntry> => ({
      tag: hash,
      document: await connection.json(path, { query: { hash: hash || undefined }, shape: V3_SHAPE }),
    });
    const entry = await download(tag).catch((error: unknown) => {
      // A hash that has just become outdated is answered with a redirect, which the connection counts as a 502.
      // The current document is not kept under that hash, since the CRD may change back.
      if (error instanceof ApiError && error.status === 502) return download('');
      throw error;
    });
    return this.save(path, entry);
  }

  private async fetchIndex(): Promise<V3Index | undefined> {
    if (!this.connection) return undefined;
    const index = await unlessRefused(this.connection.json<{ paths?: V3Index }>(V3, { shape: { 'paths?': {} } }));
    this.lacksV3 = !index?.paths;
    return index?.paths;
  }

  private async fetchV2(): Promise<OpenApiDocument | undefined> {
    if (!this.connection) return undefined;
    const known = this.downloadedV2 ?? (await this.cachedV2.get(V2))?.value;
    const { status, headers, text } = await this.connection.request(V2, {
      headers: known?.tag ? { 'if-none-match': known.tag } : {},
    });
    if (known && status === 304) return this.confirm(known);
    const document = parseObject(text);
    if (!document) throw new ApiError(502, `The answer for ${V2} is not JSON.`);
    assertShape(document, V2_SHAPE, V2);
    this.cachedV2.clear();
    return (this.downloadedV2 = await this.save(V2, { tag: headers.etag ?? '', document }));
  }

  private async confirm({ path, tag, openApi, schemaOf }: OpenApiDocument): Promise<OpenApiDocument> {
    await this.cache?.confirm(path);
    return { path, tag, openApi, schemaOf };
  }

  /** The document's shape must have been checked, because what is saved under a tag is never downloaded again. */
  private async save(path: string, { tag, document }: CacheEntry): Promise<OpenApiDocument> {
    // `paths` is two thirds of a document and is never used, yet it would be parsed again at every start.
    const schemas = { ...document, paths: undefined };
    await this.cache?.write(path, { tag, document: schemas });
    return documentOf(path, { tag, document: schemas });
  }

  private async readCacheEntry(path: string): Promise<Cached<OpenApiDocument> | undefined> {
    const cached = await this.cache?.read<CacheEntry>(path);
    return cached && { ...cached, value: documentOf(path, cached.value) };
  }
}

export function documentOf(path: string, { tag, document }: { tag: string; document: unknown }): OpenApiDocument {
  return { path, tag, openApi: document, schemaOf: kindSchemas(document) };
}
