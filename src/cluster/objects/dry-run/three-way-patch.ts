// The patch that `kubectl apply` sends. A test holds it to what the real kubectl makes of the same changes.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../model/group-by';
import { asObject, type JsonObject } from '../../../model/target/json';
import { fieldOf, type Schema } from '../../../model/target/schema';

export interface Versions<T> {
  /** What was applied last time. Only what it has may be removed, since others set the rest. */
  readonly previous: T;
  readonly wanted: T;
  readonly live: T;
}

/**
 * A change to list items that share their merge key, as a TCP and a UDP port do. It is either made `asKubectl` makes
 * it, which other tools need not, or a `guess`.
 */
export type TwinChange = 'asKubectl' | 'guess';

export interface Patch {
  /** Empty if nothing changes. */
  readonly body: JsonObject;
  readonly twinChanges: ReadonlySet<TwinChange>;
}

type Entry = readonly [string, unknown];

/** kubectl sorts a list to pair its items. That reverses twins up to this length, and then shuffles them. */
const MAX_PREDICTABLE_LENGTH = 12;

/** A strategic merge patch with a schema, and a JSON merge patch without one. */
export function threeWayPatch(versions: Versions<JsonObject>, schema: Schema | undefined): Patch {
  const twinChanges = new Set<TwinChange>();
  return { body: mapPatch(versions, schema, false, twinChanges), twinChanges };
}

function mapPatch(
  { previous, wanted, live }: Versions<JsonObject>,
  schema: Schema | undefined,
  isUnion: boolean,
  twinChanges: Set<TwinChange>,
): JsonObject {
  const isLeftOut = (key: string): boolean => !Object.hasOwn(wanted, key);
  const entries: Entry[] = [
    ...Object.keys(previous)
      .filter(isLeftOut)
      .map((key) => [key, null] as const),
    ...Object.keys(wanted).flatMap((key) =>
      fieldPatch(
        key,
        { previous: previous[key], wanted: wanted[key], live: live[key] },
        fieldOf(schema, key),
        twinChanges,
      ),
    ),
  ];
  // In a union, such as a strategy or a volume, even a field that the server defaulted goes when it is left out.
  const retained = Object.keys(wanted).filter((key) => wanted[key] !== null);
  if (isUnion && retained.length > 0 && (entries.length > 0 || Object.keys(live).some(isLeftOut))) {
    entries.push(['$retainKeys', retained.sort()]);
  }
  return Object.fromEntries(entries);
}

function fieldPatch(
  key: string,
  versions: Versions<unknown>,
  schema: Schema | undefined,
  twinChanges: Set<TwinChange>,
): Entry[] {
  const { previous, wanted, live } = versions;
  const has = (strategy: string): boolean => schema?.patchStrategies?.includes(strategy) ?? false;
  const [wantedMap, liveMap] = [asObject(wanted), asObject(live)];
  if (wantedMap && liveMap && !has('replace')) {
    const maps = { previous: asObject(previous) ?? {}, wanted: wantedMap, live: liveMap };
    const patch = mapPatch(maps, schema, has('retainKeys'), twinChanges);
    return Object.keys(patch).length > 0 ? [[key, patch]] : [];
  }
  if (Array.isArray(wanted) && Array.isArray(live) && has('merge')) {
    const lists = { previous: Array.isArray(previous) ? previous : [], wanted, live };
    return schema?.patchMergeKey
      ? keyedListPatch(key, lists, schema.patchMergeKey, twinChanges, (items) =>
          mapPatch(items, schema.items, has('retainKeys'), twinChanges),
        )
      : setPatch(key, lists);
  }
  return isDeepStrictEqual(wanted, live) ? [] : [[key, wanted]];
}

/** A list of plain values to which others add too, such as finalizers. */
function setPatch(key: string, { previous, wanted, live }: Versions<readonly unknown[]>): Entry[] {
  const added = wanted.filter((value) => !live.includes(value));
  const removed = previous.filter((value) => !wanted.includes(value));
  return nonEmpty([
    [key, added],
    [`$deleteFromPrimitiveList/${key}`, removed],
  ]);
}

/** A list whose items are told apart by one field, such as containers by their names. */
function keyedListPatch(
  key: string,
  lists: Versions<readonly unknown[]>,
  mergeKey: string,
  twinChanges: Set<TwinChange>,
  itemPatch: (items: Versions<JsonObject>) => JsonObject,
): Entry[] {
  const idOf = (item: unknown): unknown => asObject(item)?.[mergeKey];
  // kubectl gives up on an item without the field, and so does the server.
  if (lists.wanted.some((item) => (idOf(item) ?? null) === null)) return [[key, lists.wanted]];
  // Items that share an id, as a TCP and a UDP port do, are paired from the last to the first.
  const byId = (items: readonly unknown[]): Map<unknown, unknown[]> => groupBy(items, (item) => [idOf(item)]);
  const [previous, live] = [byId(lists.previous), byId(lists.live)];
  const changed = [...lists.wanted].reverse().flatMap((item) => {
    const id = idOf(item);
    const [before, now] = [asObject(previous.get(id)?.pop()), asObject(live.get(id)?.pop())];
    if (!now) return [item];
    const patch = itemPatch({ previous: before ?? {}, wanted: asObject(item) ?? {}, live: now });
    return Object.keys(patch).length > 0 ? [{ ...patch, [mergeKey]: id }] : [];
  });
  const removed = [...previous].flatMap(([id, left]) =>
    id !== undefined && left.length > 0 ? [{ [mergeKey]: id, $patch: 'delete' }] : [],
  );
  const order = lists.wanted.map(idOf);
  const items = [...changed.sort((a, b) => order.indexOf(idOf(a)) - order.indexOf(idOf(b))), ...removed];
  const all = [lists.previous, lists.wanted, lists.live];
  const twins = new Set(all.flatMap((list) => [...byId(list)].flatMap(([id, some]) => (some.length > 1 ? [id] : []))));
  const ofTwins = items.filter((item) => twins.has(idOf(item)));
  const isLong = all.some(({ length }) => length > MAX_PREDICTABLE_LENGTH);
  // kubectl works out removals and changes apart, and confuses twins when it joins the two.
  const isJoined = ofTwins.length > 1 && items.some(removesSomething);
  if (ofTwins.length > 0) twinChanges.add(isLong || isJoined ? 'guess' : 'asKubectl');
  if (items.length === 0 && isDeepStrictEqual(order, lists.live.map(idOf))) return [];
  return nonEmpty([
    [`$setElementOrder/${key}`, order.map((id) => ({ [mergeKey]: id }))],
    [key, items],
  ]);
}

function removesSomething(patch: unknown): boolean {
  return (
    patch === null || patch === 'delete' || (typeof patch === 'object' && Object.values(patch).some(removesSomething))
  );
}

function nonEmpty(entries: readonly (readonly [string, readonly unknown[]])[]): Entry[] {
  return entries.filter(([, items]) => items.length > 0);
}
