import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { type ServedKind, servedKind, splitApiVersion } from '../../model/target/discovery';
import { ExpectedError } from '../../model/errors';
import { Store, type StoreGroup } from '../../model/store';
import type { Definition } from '../../model/target/target';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';
import type { KnownDiscovery } from './known-discovery';

export const DEFINITIONS = { apiVersion: 'apiextensions.k8s.io/v1', resource: 'customresourcedefinitions' };

export const DEFINITION_NAME_SHAPE = { metadata: { name: 'string' } } as const;
export const DEFINITION_SHAPE = {
  spec: { group: 'string', names: { kind: 'string', plural: 'string' }, versions: [{ name: 'string' }] },
  'status?': { 'conditions?': [{}] },
} as const;

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
/** The only built-in kinds that are deprecated in a stable version. */
const DEPRECATED_IN_CORE = ['ComponentStatus', 'Endpoints'];
/** Listing a custom kind may call its conversion webhook, which can be down. A check waits only this long for it. */
const LIST_TIME_LIMIT_MS = 5000;
const MAX_UNSERVED_DEFINITIONS = 10;

/** What discovery and OpenAPI leave out: the versions that a CRD lists, and which of the served ones are deprecated. */
export class Definitions {
  /** The served groups in which a kind was looked for. */
  readonly groups = new Set<string>();
  private readonly names: Store<string, readonly string[] | undefined>;
  /** Keyed by the CRD's name and not by kind, so that typing a kind costs no request for each letter. */
  private readonly definitions: Store<string, Definition | undefined>;
  private readonly deprecations: Store<string, string | undefined>;

  constructor(
    group: StoreGroup,
    private readonly discovery: KnownDiscovery,
    private readonly connection: Connection | undefined,
  ) {
    this.names = new Store({ group, load: () => this.readNames() });
    this.definitions = new Store({ group, load: (name) => this.readDefinition(name) });
    this.deprecations = new Store({ group, load: (key) => this.readDeprecation(key) });
  }

  definitionOf(group: string, kind: string): Definition | undefined {
    if (isBuiltInGroup(group) || !group.includes('.')) return undefined;
    const inGroup = this.discovery.current?.kinds.filter((served) => served.group === group) ?? [];
    if (inGroup.length > 0) this.groups.add(group);
    const nameOf = ({ resource }: ServedKind): string => `${resource}.${group}`;
    const served = inGroup.find((candidate) => candidate.kind === kind);
    if (served) return this.definitions.peek(nameOf(served));

    // A kind with no served version has no plural in discovery, so it can only be one of the group's other CRDs.
    const known = new Set(inGroup.map(nameOf));
    const others = this.names.peek('')?.filter((name) => groupOfDefinition(name) === group && !known.has(name)) ?? [];
    const found = others.slice(0, MAX_UNSERVED_DEFINITIONS).map((name) => this.definitions.peek(name));
    return found.find((definition) => definition?.kind === kind);
  }

  deprecationOf(served: ServedKind): string | undefined {
    return mayBeDeprecated(served) ? this.deprecations.peek(`${served.apiVersion} ${served.kind}`) : undefined;
  }

  /** Reads again what belongs to the groups that changed, what failed before, and what has reached the given age. */
  async reload(changed: ReadonlySet<string>, maxAgeMs: number): Promise<void> {
    const isDue = (hasChanged: (key: string) => boolean) => (key: string, failed: boolean, ageMs: number) =>
      failed || ageMs >= maxAgeMs || hasChanged(key);
    await Promise.all([
      this.names.reload(isDue(() => changed.size > 0)),
      this.definitions.reload(isDue((name) => changed.has(groupOfDefinition(name)))),
      this.deprecations.reload(isDue((key) => changed.has(splitApiVersion(key).group))),
    ]);
  }

  private async readNames(): Promise<readonly string[] | undefined> {
    const list = this.liveConnection().all<{ metadata: { name: string } }>(apiPath(DEFINITIONS), {
      metadataOnly: true,
      shape: DEFINITION_NAME_SHAPE,
    });
    return (await unlessRefused(list))?.map(({ metadata }) => metadata.name);
  }

  private async readDefinition(name: string): Promise<Definition | undefined> {
    const path = apiPath({ ...DEFINITIONS, name });
    const found = await unlessRefused(
      this.liveConnection().json<Wire<V1CustomResourceDefinition>>(path, { shape: DEFINITION_SHAPE }),
    );
    return found && definitionFrom(found);
  }

  private async readDeprecation(key: string): Promise<string | undefined> {
    const [apiVersion = '', kind = ''] = key.split(' ');
    const connection = this.liveConnection();
    const served = servedKind(this.discovery.current, apiVersion, kind);
    if (!served) return undefined;
    // The context's namespace is the one where the user is most likely to be allowed to list.
    const namespace = served.namespaced ? connection.namespace : undefined;
    const signal = AbortSignal.timeout(LIST_TIME_LIMIT_MS);
    try {
      const path = apiPath({ apiVersion, resource: served.resource, namespace });
      const { warnings } = await connection.request(path, { query: { limit: 1 }, accept: METADATA_ONLY, signal });
      return warnings[0];
    } catch (error) {
      if (error instanceof ApiError || error === signal.reason) return undefined;
      throw error;
    }
  }

  private liveConnection(): Connection {
    if (!this.connection || !this.discovery.isLive) throw new ExpectedError('The cluster cannot be reached.');
    return this.connection;
  }
}

/** Only these kinds are listed to get the server's warning. Secrets are stable and built in, so never among them. */
function mayBeDeprecated({ apiVersion, group, kind, verbs }: ServedKind): boolean {
  if (!verbs.includes('list')) return false;
  if (group === '') return DEPRECATED_IN_CORE.includes(kind);
  return !isBuiltInGroup(group) || /alpha|beta/.test(splitApiVersion(apiVersion).version);
}

/** A CRD's name is its plural, a dot and its group. */
export function groupOfDefinition(name: string): string {
  return name.slice(name.indexOf('.') + 1);
}

export function definitionFrom({ spec }: Wire<V1CustomResourceDefinition>): Definition {
  return {
    group: spec.group,
    kind: spec.names.kind,
    resource: spec.names.plural,
    namespaced: spec.scope === 'Namespaced',
    versions: spec.versions.map(({ name, served, storage, deprecated = false, deprecationWarning, subresources }) => ({
      name,
      served,
      storage,
      deprecated,
      deprecationWarning,
      specReplicasPath: subresources?.scale?.specReplicasPath,
    })),
  };
}
