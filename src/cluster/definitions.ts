import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { type Discovery, type ServedKind, servedKind, splitApiVersion } from '../diagnostics/discovery';
import { type Arrivals, Lookup } from '../diagnostics/lookup';
import { isBuiltInGroup } from '../diagnostics/manifests/built-in-groups';
import type { Definition } from '../diagnostics/manifests/rule';
import type { Wire } from '../diagnostics/wire';
import { apiPath, type Connection } from './connection';
import { ApiError, unlessRefused } from './errors';

export const DEFINITIONS = { apiVersion: 'apiextensions.k8s.io/v1', resource: 'customresourcedefinitions' };

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
/** The only built-in kinds that are deprecated in a stable version. */
const DEPRECATED_IN_CORE = ['ComponentStatus', 'Endpoints'];
/** A list waits for the CRD's conversion webhook, which may be down. A verdict does not. */
const LIST_TIME_LIMIT_MS = 5000;
const MAX_UNSERVED_DEFINITIONS = 10;

interface Sources {
  readonly live: () => Connection | undefined;
  readonly discovery: () => Discovery | undefined;
}

/** What discovery and OpenAPI leave out: the versions that a CRD lists, and which of the served ones are deprecated. */
export class Definitions {
  private readonly definitions: Lookup<Definition>;
  private readonly deprecations: Lookup<string>;
  private names: Promise<readonly string[] | undefined> | undefined;

  constructor(
    arrivals: Arrivals,
    private readonly sources: Sources,
  ) {
    this.definitions = new Lookup(arrivals, (key) => this.readDefinition(...split(key)));
    this.deprecations = new Lookup(arrivals, (key) => this.readDeprecation(...split(key)));
  }

  /** The groups in which a kind was looked for. */
  get groups(): readonly string[] {
    return this.definitions.keys.map((key) => split(key)[0]);
  }

  definitionOf(group: string, kind: string): Definition | undefined {
    return isBuiltInGroup(group) || !group.includes('.') ? undefined : this.definitions.get(`${group} ${kind}`);
  }

  deprecationOf(served: ServedKind): string | undefined {
    return mayBeDeprecated(served) ? this.deprecations.get(`${served.apiVersion} ${served.kind}`) : undefined;
  }

  /** Asks again about the groups that changed, and for what could not be had before. */
  async reload(hasChanged: (group: string) => boolean): Promise<void> {
    this.names = undefined;
    await Promise.all([
      this.definitions.reload((key, failed) => failed || hasChanged(split(key)[0])),
      this.deprecations.reload((key, failed) => failed || hasChanged(splitApiVersion(split(key)[0]).group)),
    ]);
  }

  private async readDefinition(group: string, kind: string): Promise<Definition | undefined> {
    const connection = this.connection();
    const inGroup = (this.sources.discovery()?.kinds ?? []).filter((served) => served.group === group);
    const nameOf = ({ resource }: ServedKind): string => `${resource}.${group}`;
    const served = inGroup.find((candidate) => candidate.kind === kind);
    let names = served && [nameOf(served)];
    if (!names) {
      // A kind with no served version has no plural in discovery, so it can only be one of the group's other CRDs.
      const all = (await (this.names ??= unlessRefused(listNames(connection)))) ?? [];
      const known = new Set(inGroup.map(nameOf));
      names = all.filter((name) => name.slice(name.indexOf('.') + 1) === group && !known.has(name));
    }
    for (const name of names.slice(0, MAX_UNSERVED_DEFINITIONS)) {
      const path = apiPath({ ...DEFINITIONS, name });
      const found = await unlessRefused(connection.json<Wire<V1CustomResourceDefinition>>(path));
      if (found?.spec.names.kind === kind) return definitionFrom(found);
    }
    return undefined;
  }

  private async readDeprecation(apiVersion: string, kind: string): Promise<string | undefined> {
    const connection = this.connection();
    const served = servedKind(this.sources.discovery(), apiVersion, kind);
    if (!served) return undefined;
    // A user who may list anything at all may do so in the context's namespace.
    const namespace = served.namespaced ? connection.namespace : undefined;
    const signal = AbortSignal.timeout(LIST_TIME_LIMIT_MS);
    try {
      const path = apiPath({ apiVersion, resource: served.resource, namespace });
      const { warnings } = await connection.request(path, { query: { limit: 1 }, accept: METADATA_ONLY, signal });
      return warnings[0];
    } catch (error) {
      if (error instanceof ApiError || signal.aborted) return undefined;
      throw error;
    }
  }

  private connection(): Connection {
    const connection = this.sources.live();
    if (!connection) throw new Error('The cluster is away.');
    return connection;
  }
}

/** Secrets are stable and built in, so they are never listed. */
function mayBeDeprecated({ apiVersion, group, kind, verbs }: ServedKind): boolean {
  if (!verbs.includes('list')) return false;
  if (group === '') return DEPRECATED_IN_CORE.includes(kind);
  return !isBuiltInGroup(group) || /alpha|beta/.test(splitApiVersion(apiVersion).version);
}

async function listNames(connection: Connection): Promise<string[]> {
  const all = await connection.all<{ metadata: { name: string } }>(apiPath(DEFINITIONS), { metadataOnly: true });
  return all.map(({ metadata }) => metadata.name);
}

function definitionFrom({ spec }: Wire<V1CustomResourceDefinition>): Definition {
  return {
    group: spec.group,
    kind: spec.names.kind,
    resource: spec.names.plural,
    namespaced: spec.scope === 'Namespaced',
    versions: spec.versions.map(({ name, served, storage, deprecated = false, deprecationWarning }) => ({
      name,
      served,
      storage,
      deprecated,
      deprecationWarning,
    })),
  };
}

function split(key: string): [string, string] {
  const space = key.indexOf(' ');
  return [key.slice(0, space), key.slice(space + 1)];
}
