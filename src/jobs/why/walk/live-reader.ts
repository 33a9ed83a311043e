import { apiPath, type Connection } from '../../../cluster/client/connection';
import { ApiError } from '../../../cluster/errors';
import { readColumn, readPresence } from '../../../cluster/objects/names';
import { PODS } from '../../../cluster/objects/queries';
import { eventsAbout, type ObjectEvent } from '../../../diagnostics/health/objects/events';
import { objectsAt, referenceOf, textAt, valueAt } from '../../../diagnostics/health/objects/fields';
import { quoted } from '../../../diagnostics/health/objects/live-finding';
import { parseSelector } from '../../../diagnostics/health/operators/selector';
import { someOf } from '../../../diagnostics/text/lists';
import { groupBy } from '../../../model/group-by';
import type { Discovery, ServedKind } from '../../../model/target/discovery';
import type { GroupKind } from '../../../model/target/held-objects';
import { asObject, type JsonObject } from '../../../model/target/json';
import { isCustom, preferredKind } from './kinds';

/** In place of what could not be read. */
export class Unread {
  constructor(
    readonly verb: 'get' | 'list',
    readonly resource: string,
    /** Such as ` in namespace shop`. */
    readonly place: string,
    /** Absent where the user may not read it. */
    readonly failure?: string,
  ) {}

  get omission(): string {
    return describeUnread([this]).join(' ');
  }
}

/** A sentence for each failure, and one for all that was refused in one place. */
export function describeUnread(all: readonly Unread[]): string[] {
  const groups = groupBy(all, ({ verb, place, failure }) => [JSON.stringify([verb, place, failure])]);
  return [...groups.values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    const what = `${first.verb} ${someOf(same.map(({ resource }) => resource))}${first.place}`;
    return first.failure === undefined ? `You may not ${what}.` : `Could not ${what}: ${first.failure}`;
  });
}

interface ListQuery {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
}

const EVENTS = { group: '', kind: 'Event' };
const SHAPES = new Map([
  ['pods', PODS.shape],
  ['events', { involvedObject: {}, metadata: {}, 'message?': 'string' } as const],
]);

/** The cluster's objects, for one question. Nothing is asked for twice, and of a Secret only whether it exists. */
export class LiveReader {
  private readonly answers = new Map<string, Promise<unknown>>();
  /** What `listAll` has read, by kind and then by namespace. */
  private readonly whole = new Map<ServedKind, { scope?: string; byNamespace: Map<string, JsonObject[]> }>();

  constructor(
    readonly connection: Connection,
    readonly discovery: Discovery,
    readonly signal: AbortSignal,
  ) {}

  kind(type: GroupKind): ServedKind | undefined {
    return preferredKind(this.discovery, type);
  }

  async get(
    served: ServedKind,
    inNamespace: string | undefined,
    name: string,
  ): Promise<JsonObject | 'absent' | Unread> {
    const { apiVersion, kind, group } = served;
    const namespace = served.namespaced ? inNamespace : undefined;
    const held = this.held(served, namespace);
    if (held) return held.find((object) => textAt(object, 'metadata', 'name') === name) ?? 'absent';
    const address = { ...served, namespace, name };
    return this.once(apiPath(address), 'get', served, namespace, 'absent' as const, async () => {
      if (kind !== 'Secret' || group !== '') {
        const shape = { metadata: {}, ...(SHAPES.get(served.resource) as object | undefined) };
        return {
          ...(await this.connection.json<JsonObject>(apiPath(address), { signal: this.signal, shape })),
          apiVersion,
          kind,
        };
      }
      const presence = await readPresence(this.connection, address);
      if (presence === 'forbidden') throw new ApiError(403, 'Forbidden');
      return presence === 'absent' ? presence : { apiVersion, kind, metadata: { namespace, name } };
    });
  }

  /** Empty for a kind that the cluster does not serve. */
  async list(type: GroupKind, namespace: string | undefined, query: ListQuery = {}): Promise<JsonObject[] | Unread> {
    const served = this.kind(type);
    if (!served) return [];
    const { labelSelector, fieldSelector, metadataOnly } = query;
    const selector = labelSelector === undefined ? undefined : parseSelector(labelSelector);
    const held = fieldSelector === undefined ? this.held(served, namespace) : undefined;
    if (held) return held.filter((object) => selector?.matches(labelsOf(object)) ?? true);
    const { apiVersion, kind, resource } = served;
    const path = apiPath({ apiVersion, resource, namespace });
    return this.once(JSON.stringify([path, query]), 'list', served, namespace, [], async () => {
      const shape = metadataOnly || served.group !== '' ? undefined : SHAPES.get(resource);
      const options = { query: { labelSelector, fieldSelector }, metadataOnly, shape, signal: this.signal };
      return (await this.connection.all<JsonObject>(path, options)).map((item) => ({ ...item, apiVersion, kind }));
    });
  }

  /** Lists a kind whole, and answers later questions about it from that list. */
  async listAll(served: ServedKind, scope: string | undefined): Promise<JsonObject[] | Unread> {
    const all = await this.list(served, scope);
    if (all instanceof Unread) return all;
    this.whole.set(served, { scope, byNamespace: groupBy(all, (object) => [referenceOf(object).namespace ?? '']) });
    return all;
  }

  /** For a hint only, so it is empty where they may not be listed. */
  async names(served: ServedKind, namespace: string | undefined): Promise<ReadonlySet<string>> {
    const list = { ...served, namespace };
    const read = (): Promise<Set<string>> => readColumn(this.connection, list, 'Name');
    const names = await this.once(`names ${apiPath(list)}`, 'list', served, namespace, new Set<string>(), read);
    return names instanceof Unread ? new Set() : names;
  }

  /** Newest first. Those of a cluster-scoped object are kept in the namespace `default`. */
  async events(object: JsonObject): Promise<ObjectEvent[] | Unread> {
    const { namespace = 'default', name } = referenceOf(object);
    const fieldSelector = `involvedObject.name=${name.replace(/[\\,=]/g, '\\$&')}`;
    const events = await this.list(EVENTS, namespace, { fieldSelector });
    return events instanceof Unread ? events : eventsAbout(object, events);
  }

  /** Those of a kind that the object owns, asked for by the object's selector. */
  async owned(type: GroupKind, owner: JsonObject, query: ListQuery): Promise<JsonObject[] | Unread> {
    const found = await this.list(type, referenceOf(owner).namespace, query);
    return found instanceof Unread ? found : found.filter((object) => isOwnedBy(owner, object));
  }

  remember<T>(key: string, work: () => Promise<T>): Promise<T> {
    const answer = this.answers.get(key) ?? work();
    this.answers.set(key, answer);
    return answer as Promise<T>;
  }

  private held(served: ServedKind, namespace: string | undefined): JsonObject[] | undefined {
    const all = this.whole.get(served);
    return all && (all.scope ?? namespace) === namespace ? (all.byNamespace.get(namespace ?? '') ?? []) : undefined;
  }

  private once<T>(
    key: string,
    verb: 'get' | 'list',
    served: ServedKind,
    namespace: string | undefined,
    ifAbsent: NoInfer<T>,
    read: () => Promise<T>,
  ): Promise<T | Unread> {
    const { resource, group, namespaced } = served;
    const place = namespace ? ` in namespace ${namespace}` : namespaced ? ' in all namespaces' : '';
    const failed = (error: unknown): T | Unread => {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 404) return ifAbsent;
      const failure = error.status === 403 ? undefined : quoted(error.message);
      return new Unread(verb, isCustom(served) ? `${resource}.${group}` : resource, place, failure);
    };
    return this.remember(key, () => read().catch(failed));
  }
}

function isOwnedBy(owner: JsonObject, object: JsonObject): boolean {
  const uid = textAt(owner, 'metadata', 'uid');
  return objectsAt(object, 'metadata', 'ownerReferences').some((reference) => reference.uid === uid);
}

/** A label selector, or a plain map of labels, as a request writes it. Undefined if it takes every object. */
export function selectorOf(selector: unknown): string | undefined {
  const map = asObject(selector) ?? {};
  const isPlain = Object.values(map).every((value) => typeof value === 'string');
  const labels = Object.entries((isPlain ? map : asObject(map.matchLabels)) ?? {});
  const expressions = objectsAt(map, 'matchExpressions').map(({ key, operator, values }) => {
    if (operator === 'Exists' || operator === 'DoesNotExist')
      return `${operator === 'Exists' ? '' : '!'}${String(key)}`;
    return `${String(key)} ${String(operator).toLowerCase()} (${String(values)})`;
  });
  return [...labels.map(([key, value]) => `${key}=${String(value)}`), ...expressions].join(',') || undefined;
}

function labelsOf(object: JsonObject): Readonly<Record<string, string>> {
  return (valueAt(object, 'metadata', 'labels') ?? {}) as Record<string, string>;
}
