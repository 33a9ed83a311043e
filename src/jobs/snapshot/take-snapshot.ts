import { isDeepStrictEqual } from 'node:util';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { apiPath, type Connection } from '../../cluster/client/connection';
import { ApiError, ConnectionError, isRefusal, unlessRefused } from '../../cluster/errors';
import { DEFINITION_SHAPE, definitionFrom, DEFINITIONS } from '../../cluster/targets/definitions';
import { OpenApiReader } from '../../cluster/targets/openapi-reader';
import type { CatalogData } from '../../cluster/targets/saved/catalog-data';
import { structuresOf } from '../../cluster/targets/saved/structures';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { someOf } from '../../diagnostics/text/lists';
import { ExpectedError } from '../../model/errors';
import { groupBy } from '../../model/group-by';
import { StoreGroup } from '../../model/store';
import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { type ServedKind, splitApiVersion } from '../../model/target/discovery';
import { isVersion2 } from '../../model/target/openapi';
import type { Definition } from '../../model/target/target';
import type { Wire } from '../../model/wire';
import { compareTexts } from '../../yaml/text';

const DOCUMENTS_AT_ONCE = 6;

export interface Snapshot {
  readonly data: CatalogData;
  /** What the cluster did not give, a sentence each. */
  readonly omissions: readonly string[];
}

/** Reads what the cluster serves, and none of its objects but the CRDs. Rejects unless it answers throughout. */
export async function takeSnapshot(connection: Connection, catalog: TargetCatalog): Promise<Snapshot> {
  const assertAnswers = (): void => {
    const problem = connection.failure?.finding ?? catalog.problem;
    if (problem) throw new ConnectionError(problem);
  };
  const discovery = await catalog.ready();
  assertAnswers();
  const kinds = inFixedOrder(discovery.kinds);
  const [{ withoutSchema, ...schemas }, definitions, serverVersion] = await Promise.all([
    readSchemas(connection, kinds),
    readDefinitions(connection),
    catalog.serverVersion(),
  ]);
  const deprecations = await readDeprecations(catalog, kinds, definitions ?? []);
  assertAnswers();

  const unknown = discovery.unknown.toSorted();
  const unchecked = 'so those kinds will go unchecked.';
  return {
    data: { serverVersion, kinds, unknown, definitions: definitions ?? [], deprecations, ...schemas },
    omissions: [
      unknown.length > 0 && `Discovery failed for ${someOf(unknown)}, ${unchecked}`,
      withoutSchema.length > 0 && `The cluster gave no schema for ${someOf(withoutSchema)}, ${unchecked}`,
      !definitions && 'You may not list CRDs, so it has their schemas, but not their unserved versions or scale paths.',
      !serverVersion && 'The cluster did not give its version, so charts will be rendered for an inferred one.',
    ].filter((sentence) => typeof sentence === 'string'),
  };
}

/** A server lists custom kinds in the order in which it heard of them. Within a group, the preferred version stays first. */
function inFixedOrder(kinds: readonly ServedKind[]): ServedKind[] {
  const versions = [...new Set(kinds.map(({ apiVersion }) => apiVersion))];
  const rank = new Map(versions.map((apiVersion, index) => [apiVersion, index]));
  const rankOf = ({ apiVersion }: ServedKind): number => rank.get(apiVersion) ?? 0;
  return kinds
    .map((served) => ({ ...served, verbs: served.verbs.toSorted(), subresources: served.subresources.toSorted() }))
    .sort((a, b) => compareTexts(a.group, b.group) || rankOf(a) - rankOf(b) || compareTexts(a.resource, b.resource));
}

async function readSchemas(
  connection: Connection,
  kinds: readonly ServedKind[],
): Promise<Pick<CatalogData, 'openApiVersion' | 'schemas' | 'ownSchemas'> & { withoutSchema: string[] }> {
  const reader = new OpenApiReader(connection, undefined);
  const isBuiltIn = (apiVersion: string): boolean => isBuiltInGroup(splitApiVersion(apiVersion).group);
  // The built-in versions come first, so that it is an aggregated API's copy of a type that counts as differing.
  const byVersion = [...groupBy(kinds, ({ apiVersion }) => [apiVersion])].sort(
    ([a], [b]) => Number(isBuiltIn(b)) - Number(isBuiltIn(a)),
  );
  const documents = await pLimit(DOCUMENTS_AT_ONCE).map(byVersion, async ([apiVersion, served]) => {
    const document = await reader.fetch(apiVersion, undefined).catch((error: unknown) => {
      // An aggregated API may be down, or publish nothing.
      if (isRefusal(error) || (error instanceof ApiError && error.status === 503)) return undefined;
      throw error;
    });
    if (!document && apiVersion === 'v1') throw new ExpectedError(`${connection.context} gave no OpenAPI schemas.`);
    const { openApi } = document ?? {};
    return { apiVersion, isVersion2: isVersion2(openApi), structures: structuresOf(openApi, served) };
  });

  const schemas = new Map<string, unknown>();
  const ownSchemas: Record<string, Record<string, unknown>> = {};
  for (const { apiVersion, structures } of documents) {
    for (const [name, structure] of structures) {
      if (!schemas.has(name)) schemas.set(name, structure);
      else if (!isDeepStrictEqual(schemas.get(name), structure)) (ownSchemas[apiVersion] ??= {})[name] = structure;
    }
  }
  return {
    openApiVersion: documents.some((one) => one.isVersion2) ? 2 : 3,
    schemas: Object.fromEntries(schemas),
    ownSchemas,
    withoutSchema: documents.flatMap(({ apiVersion, structures }) => (structures.size === 0 ? apiVersion : [])),
  };
}

/** Undefined if the user may not list them. */
async function readDefinitions(connection: Connection): Promise<Definition[] | undefined> {
  const all = connection.all<Wire<V1CustomResourceDefinition>>(apiPath(DEFINITIONS), { shape: DEFINITION_SHAPE });
  return (await unlessRefused(all))
    ?.map(definitionFrom)
    .sort((a, b) => compareTexts(a.group, b.group) || compareTexts(a.resource, b.resource));
}

/** Each costs a request, so a version that its CRD does not deprecate is not asked about. */
async function readDeprecations(
  catalog: TargetCatalog,
  kinds: readonly ServedKind[],
  definitions: readonly Definition[],
): Promise<CatalogData['deprecations']> {
  const current = new Set(
    definitions.flatMap(({ group, kind, versions }) =>
      versions.flatMap(({ name, deprecated }) => (deprecated ? [] : `${group}/${name} ${kind}`)),
    ),
  );
  const asked = kinds.filter(({ apiVersion, kind }) => !current.has(`${apiVersion} ${kind}`));
  const warnings = await StoreGroup.untilLoaded([catalog.stores], () =>
    asked.map(({ apiVersion, kind }) => [`${apiVersion} ${kind}`, catalog.deprecationOf(apiVersion, kind)] as const),
  );
  return Object.fromEntries(warnings.filter(([, warning]) => warning !== undefined));
}
