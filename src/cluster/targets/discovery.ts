import type { V1APIGroupList, V1APIResource } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { type Discovery, type ServedKind, splitApiVersion } from '../../model/target/discovery';
import { unknownIfExpected } from '../../model/errors';
import type { Wire } from '../../model/wire';
import { assertShape } from '../client/answer-shape';
import { apiPath } from '../client/api-path';
import type { Connection, RequestOptions } from '../client/connection';
import { ApiError } from '../errors';

export type ServedApis = Omit<Discovery, 'basis'>;

/** Without aggregated discovery each version takes a request, so only those that `isDue` picks are read again. */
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

export const GROUP_LIST_SHAPE = {
  groups: [{ versions: [{ groupVersion: 'string' }], 'preferredVersion?': { groupVersion: 'string' } }],
} as const;

export const RESOURCE_LIST_SHAPE = {
  resources: [{ name: 'string', 'kind?': 'string', 'verbs?': ['string'], 'shortNames?': ['string'] }],
} as const;

const AGGREGATED_RESOURCE_SHAPE = {
  resource: 'string',
  'responseKind?': { 'kind?': 'string' },
  'verbs?': ['string'],
  'shortNames?': ['string'],
  'subresources?': [{ subresource: 'string' }],
} as const;

const AGGREGATED_SHAPE = {
  'items?': [
    {
      'metadata?': { 'name?': 'string' },
      'versions?': [{ version: 'string', 'resources?': [AGGREGATED_RESOURCE_SHAPE] }],
    },
  ],
} as const;

interface AggregatedList {
  readonly kind: 'APIGroupDiscoveryList';
  readonly items?: readonly { readonly metadata?: { name?: string }; readonly versions?: AggregatedVersion[] }[];
}

/** An aggregated API server may leave out what the client library takes for required. */
interface ResourceList {
  readonly resources: readonly (Partial<Wire<V1APIResource>> & { readonly name: string })[];
}

interface AggregatedVersion {
  readonly version: string;
  readonly freshness?: 'Current' | 'Stale';
  readonly resources?: readonly {
    readonly resource: string;
    readonly responseKind?: { readonly kind?: string };
    readonly scope?: string;
    readonly verbs?: readonly string[];
    readonly shortNames?: readonly string[];
    readonly subresources?: readonly { readonly subresource: string }[];
  }[];
}

/** Rejects if the server's list of groups cannot be read. A group version that fails is listed as unknown. */
export async function readDiscovery(connection: Connection, previous?: PreviousDiscovery): Promise<ServedApis> {
  const core = previous?.served.kinds.filter(({ group }) => group === '');
  const parts = await Promise.all([
    core?.length ? { kinds: core, unknown: [] } : readRoot(connection, '/api'),
    readRoot(connection, '/apis', previous),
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
  previous?: PreviousDiscovery,
): Promise<ServedApis> {
  const served = await readDiscovery(connection, previous);
  const listed = new Set(apiVersionsOf(served));
  const lost = before ? apiVersionsOf(before).filter((apiVersion) => !listed.has(apiVersion)) : [];
  if (lost.length === 0) return served;
  try {
    await connection.request('/readyz', { accept: '*/*', tries: 1 });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status >= 500) return joined([served, { kinds: [], unknown: lost }]);
  }
  return readDiscovery(connection, previous);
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
  return apiPath({ apiVersion, resource: '' });
}

async function readRoot(
  connection: Connection,
  path: '/api' | '/apis',
  previous?: PreviousDiscovery,
): Promise<ServedApis> {
  const list = await connection.json<AggregatedList | Wire<V1APIGroupList>>(path, { accept: ACCEPT });
  if (list.kind === 'APIGroupDiscoveryList') {
    assertShape(list, AGGREGATED_SHAPE, path);
    return fromAggregated(list as AggregatedList);
  }
  if (path === '/api') return readVersion(connection, 'v1');

  assertShape(list, GROUP_LIST_SHAPE, path);
  const apiVersions = (list as Wire<V1APIGroupList>).groups.flatMap(({ preferredVersion, versions }) => [
    ...new Set([preferredVersion ?? [], versions].flat().map(({ groupVersion }) => groupVersion)),
  ]);
  const known = new Set(previous && apiVersionsOf(previous.served));
  const parts = await pLimit(VERSIONS_AT_ONCE).map(apiVersions, async (apiVersion) => {
    if (previous && known.has(apiVersion) && !previous.isDue(apiVersion)) return partOf(previous.served, apiVersion);
    const unknown = { kinds: [], unknown: [apiVersion] };
    // Once the connection has failed, every further version would wait out its own time limit.
    if (connection.failure) return unknown;
    const failedBefore = previous?.served.unknown.includes(apiVersion);
    return (
      (await readVersion(connection, apiVersion, failedBefore ? { tries: 1 } : {}).catch(unknownIfExpected)) ?? unknown
    );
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
  const { resources } = await connection.json<ResourceList>(pathOfVersion(apiVersion), {
    ...options,
    shape: RESOURCE_LIST_SHAPE,
  });
  const names = resources.map(({ name }) => name.split('/'));
  const kinds = resources
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind = '', namespaced = false, verbs = [], shortNames = [] }): ServedKind => {
      const subresources = names.flatMap(([parent, ...below]) => (parent === name ? below : []));
      const { group } = splitApiVersion(apiVersion);
      return { apiVersion, group, kind, resource: name, namespaced, verbs, subresources, shortNames };
    });
  // Sorted, because the server reorders a group's CRDs whenever one changes, which must not count as a change.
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
