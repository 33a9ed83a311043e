import { allOf } from '../../diagnostics/text/lists';
import { Store, type StoreGroup } from '../../model/store';
import { type ServedKind, servedKind } from '../../model/target/discovery';
import type { GroupKind, HeldObjects, Pods } from '../../model/target/held-objects';
import type { JsonObject } from '../../model/target/json';
import type { ResourceAddress } from '../client/api-path';
import { apiPath, type Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';
import { readColumn } from '../objects/names';
import { readPodLabels } from '../objects/pod-labels';
import { ResponseCache } from './response-cache';
import type { KnownDiscovery } from './known-discovery';

const NAMESPACES = { group: '', kind: 'Namespace' };
const NONE: ReadonlySet<string> = new Set();

/**
 * The objects in one cluster. Names are listed by kind and namespace, so that typing one costs no request for each
 * letter, and an object is read only once its name is known to be there.
 */
export class ClusterObjects implements HeldObjects {
  readonly context: string;
  private readonly names: ResponseCache<ReadonlySet<string>>;
  private readonly objects: ResponseCache<JsonObject | 'absent'>;
  private readonly pods: ResponseCache<readonly Pods[]>;
  private readonly version: Store<'server', string | undefined>;
  private kinds: { readonly of: unknown; readonly byGroupKind: ReadonlyMap<string, ServedKind> } | undefined;

  constructor(
    group: StoreGroup,
    private readonly discovery: KnownDiscovery,
    private readonly connection: Connection,
    readVersion: () => Promise<string | undefined>,
  ) {
    this.version = new Store({ group, load: readVersion });
    this.context = connection.context;
    this.names = new ResponseCache(group, (address) => this.readNames(address));
    this.objects = new ResponseCache(group, (address) => this.readObject(address));
    this.pods = new ResponseCache(group, ({ namespace = '' }) => readPodLabels(connection, namespace));
  }

  /** What a rule asked for and did not get, as a sentence. */
  get unread(): string | undefined {
    const failed = [this.names, this.objects, this.pods].flatMap((answers) => answers.failed);
    // Few may list namespaces, and nothing is lost by that while each can be read.
    const resources = failed.filter(({ resource, name }) => name ?? resource !== 'namespaces');
    if (resources.length === 0) return undefined;
    const what = allOf(resources.map(({ resource }) => resource).sort());
    return `Some ${what} of ${this.context} could not be read, so manifests were not compared with them.`;
  }

  minorVersion(): number | undefined {
    return Number(this.version.peek('server')?.split('.')[1]) || undefined;
  }

  namesOf(type: GroupKind, namespace: string | undefined): ReadonlySet<string> | undefined {
    return this.namesAt(this.preferred(type), namespace);
  }

  objectOf(
    { apiVersion, kind }: { readonly apiVersion: string; readonly kind: string },
    namespace: string | undefined,
    name: string,
  ): JsonObject | 'absent' | undefined {
    const served = servedKind(this.discovery.current, apiVersion, kind);
    const list = served && listOf(served, namespace);
    if (!list || (served.group === '' && kind === 'Secret')) return undefined;
    const names = this.namesAt(served, namespace);
    if (names ? !names.has(name) : !this.names.hasFailed(list)) return names && 'absent';
    return this.objects.peek({ ...list, name });
  }

  podsIn(namespace: string): readonly Pods[] | undefined {
    const exists = this.mayExist(namespace);
    if (!exists) return exists === false ? [] : undefined;
    return this.pods.peek({ apiVersion: 'v1', resource: 'pods', namespace });
  }

  reload(): void {
    for (const answers of [this.names, this.objects, this.pods]) answers.reload();
    void this.version.reload();
  }

  private namesAt(served: ServedKind | undefined, namespace: string | undefined): ReadonlySet<string> | undefined {
    const list = served && listOf(served, namespace);
    const exists = list?.namespace === undefined || this.mayExist(list.namespace);
    if (!exists) return exists === false ? NONE : undefined;
    return list && this.names.peek(list);
  }

  /** Undefined until the namespaces have been listed, or the list refused. */
  private mayExist(namespace: string): boolean | undefined {
    const names = this.namesOf(NAMESPACES, undefined);
    return names?.has(namespace) ?? (this.names.hasFailed({ apiVersion: 'v1', resource: 'namespaces' }) || undefined);
  }

  private preferred({ group, kind }: GroupKind): ServedKind | undefined {
    const all = this.discovery.current?.kinds ?? [];
    if (this.kinds?.of !== all) {
      const entries = all.toReversed().map((served) => [`${served.group} ${served.kind}`, served] as const);
      this.kinds = { of: all, byGroupKind: new Map(entries) };
    }
    return this.kinds.byGroupKind.get(`${group} ${kind}`);
  }

  private async readNames(list: ResourceAddress): Promise<ReadonlySet<string>> {
    const names = await readColumn(this.connection, list, 'Name');
    if (list.resource !== 'storageclasses') return names;
    // A claim binds to a volume that was made by hand if the two name the same class, which need not exist.
    const volumes = { apiVersion: 'v1', resource: 'persistentvolumes' };
    const ofVolumes = (await unlessRefused(readColumn(this.connection, volumes, 'StorageClass'))) ?? [];
    return new Set([...names, ...ofVolumes].filter(Boolean));
  }

  private async readObject(address: ResourceAddress): Promise<JsonObject | 'absent'> {
    try {
      return await this.connection.json<JsonObject>(apiPath(address), { shape: { metadata: {} } });
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return 'absent';
      throw error;
    }
  }
}

function listOf(served: ServedKind, namespace: string | undefined): ResourceAddress | undefined {
  const { apiVersion, resource, namespaced, verbs } = served;
  if (!verbs.includes('list')) return undefined;
  if (!namespaced) return { apiVersion, resource };
  return namespace ? { apiVersion, resource, namespace } : undefined;
}
