import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { type Discovery, type ServedKind, splitApiVersion } from '../../model/discovery';
import type { Wire } from '../../model/wire';
import type { Connection, RequestOptions } from '../client/connection';
import { ApiError } from '../errors';

export type ServedApis = Omit<Discovery, 'basis'>;

/** An earlier answer. Where the server needs a request for each version, only those that `isDue` picks are read again. */
export interface PreviousDiscovery {
  readonly served: ServedApis;
  readonly isDue: (apiVersion: string) => boolean;
}

/** 1.30 and later answer the first, 1.27 to 1.29 the second, and older servers with the plain form. */
const ACCEPT = [
  ...['v2', 'v2beta1'].map((v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`),
  'application/json',
].join(',');

/** Leaves room in the connection's pool for what the user is waiting for. */
const VERSIONS_AT_ONCE = 6;

interface AggregatedList {
  readonly kind: 'APIGroupDiscoveryList';
  readonly items?: readonly { readonly metadata?: { name?: string }; readonly versions?: AggregatedVersion[] }[];
}

interface AggregatedVersion {
  readonly version: string;
  readonly freshness?: 'Current' | 'Stale';
  readonly resources?: readonly {
    readonly resource: string;
    readonly responseKind?: { readonly kind?: string } | null;
    readonly scope?: string;
    readonly verbs?: readonly string[] | null;
    readonly shortNames?: readonly string[];
    readonly subresources?: readonly { readonly subresource: string }[];
  }[];
}

/** Rejects if the server's list of groups cannot be read. A single group that fails is unknown. */
export async function readDiscovery(connection: Connection, earlier?: PreviousDiscovery): Promise<ServedApis> {
  const core = earlier?.served.kinds.filter(({ group }) => group === '');
  const parts = await Promise.all([
    core?.length ? { kinds: core, unknown: [] } : readRoot(connection, '/api'),
    readRoot(connection, '/apis', earlier),
  ]);
  return joined(parts);
}

/**
 * As `readDiscovery`. A server that is starting answers before it has loaded its CRDs, so a kind that was served
 * `before` counts as gone only once the server is ready.
 */
export async function rereadDiscovery(
  connection: Connection,
  before?: ServedApis,
  earlier?: PreviousDiscovery,
): Promise<ServedApis> {
  const served = await readDiscovery(connection, earlier);
  const listed = new Set(apiVersionsOf(served));
  const lost = before ? apiVersionsOf(before).filter((apiVersion) => !listed.has(apiVersion)) : [];
  if (lost.length === 0) return served;
  try {
    await connection.request('/readyz', { accept: '*/*', tries: 1 });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status >= 500) return joined([served, { kinds: [], unknown: lost }]);
  }
  return readDiscovery(connection, earlier);
}

export function apiVersionsOf({ kinds, unknown }: ServedApis): string[] {
  return [...new Set([...kinds.map(({ apiVersion }) => apiVersion), ...unknown])];
}

/** The groups in which a kind came or went. */
export function changedGroups(before: ServedApis | undefined, after: ServedApis): string[] {
  const namesIn = (kinds: ServedApis['kinds'] = []): Map<string, string> =>
    new Map(kinds.map(({ apiVersion, kind, group }) => [`${apiVersion} ${kind}`, group]));
  const [old, now] = [namesIn(before?.kinds), namesIn(after.kinds)];
  return [...old, ...now].filter(([name]) => old.has(name) !== now.has(name)).map(([, group]) => group);
}

/** The path of a version below the server's root, and below `/openapi/v3`. */
export function pathOfVersion(apiVersion: string): string {
  const segments = apiVersion.split('/').map(encodeURIComponent);
  return `/${segments.length > 1 ? 'apis' : 'api'}/${segments.join('/')}`;
}

async function readRoot(
  connection: Connection,
  path: '/api' | '/apis',
  earlier?: PreviousDiscovery,
): Promise<ServedApis> {
  const list = await connection.json<AggregatedList | Wire<V1APIGroupList>>(path, { accept: ACCEPT });
  if (list.kind === 'APIGroupDiscoveryList') return fromAggregated(list as AggregatedList);
  if (path === '/api') return readVersion(connection, 'v1');

  const apiVersions = (list as Wire<V1APIGroupList>).groups.flatMap(({ preferredVersion, versions }) => [
    ...new Set([preferredVersion ?? [], versions].flat().map(({ groupVersion }) => groupVersion)),
  ]);
  const known = new Set(earlier && apiVersionsOf(earlier.served));
  const parts = await pLimit(VERSIONS_AT_ONCE).map(apiVersions, async (apiVersion) => {
    if (earlier && known.has(apiVersion) && !earlier.isDue(apiVersion)) return partOf(earlier.served, apiVersion);
    const unknown = { kinds: [], unknown: [apiVersion] };
    // Once the connection has failed, every further version would wait out its own time limit.
    if (connection.failure) return unknown;
    const failedBefore = earlier?.served.unknown.includes(apiVersion);
    return readVersion(connection, apiVersion, failedBefore ? { tries: 1 } : {}).catch(() => unknown);
  });
  return joined(parts);
}

function fromAggregated({ items = [] }: AggregatedList): ServedApis {
  const parts = items.flatMap(({ metadata, versions = [] }) =>
    versions.map(({ version, freshness, resources = [] }): ServedApis => {
      const group = metadata?.name ?? '';
      const apiVersion = group ? `${group}/${version}` : version;
      if (freshness === 'Stale') return { kinds: [], unknown: [apiVersion] };
      const kinds = resources.map((entry): ServedKind => ({
        apiVersion,
        group,
        kind: entry.responseKind?.kind ?? '',
        resource: entry.resource,
        namespaced: entry.scope === 'Namespaced',
        verbs: entry.verbs ?? [],
        subresources: (entry.subresources ?? []).map(({ subresource }) => subresource),
        shortNames: entry.shortNames ?? [],
      }));
      return { kinds: kinds.filter(({ kind }) => kind), unknown: [] };
    }),
  );
  return joined(parts);
}

async function readVersion(connection: Connection, apiVersion: string, options?: RequestOptions): Promise<ServedApis> {
  const { resources } = await connection.json<Wire<V1APIResourceList>>(pathOfVersion(apiVersion), options);
  const names = resources.map(({ name }) => name.split('/'));
  const kinds = resources
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced, verbs, shortNames = [] }): ServedKind => {
      const subresources = names.flatMap(([parent, ...below]) => (parent === name ? below : []));
      const { group } = splitApiVersion(apiVersion);
      return { apiVersion, group, kind, resource: name, namespaced, verbs, subresources, shortNames };
    });
  // The server lists a group's CRDs in a new order whenever one changes.
  return { kinds: kinds.sort((a, b) => (a.resource < b.resource ? -1 : 1)), unknown: [] };
}

function partOf({ kinds, unknown }: ServedApis, apiVersion: string): ServedApis {
  return {
    kinds: kinds.filter((kind) => kind.apiVersion === apiVersion),
    unknown: unknown.filter((name) => name === apiVersion),
  };
}

function joined(parts: readonly ServedApis[]): ServedApis {
  return { kinds: parts.flatMap(({ kinds }) => kinds), unknown: parts.flatMap(({ unknown }) => unknown) };
}
