// The patch that `kubectl apply` sends. A test holds it to what the real kubectl makes of the same changes.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../model/group-by';
import { asObject, type Json } from '../../../model/target/linked-schema';
import { fieldOf, type Schema } from '../../../model/target/schema';

export interface Versions<T> {
  /** What was applied last time. Only what it has may be removed, since others set the rest. */
  readonly previous: T;
  readonly wanted: T;
  readonly live: T;
}

type Entry = readonly [string, unknown];

/** A strategic merge patch with a schema, and a JSON merge patch without one. Empty if nothing changes. */
export function threeWayPatch(versions: Versions<Json>, schema: Schema | undefined): Json {
  return mapPatch(versions, schema, false);
}

function mapPatch({ previous, wanted, live }: Versions<Json>, schema: Schema | undefined, isUnion: boolean): Json {
  const isLeftOut = (key: string): boolean => !Object.hasOwn(wanted, key);
  const entries: Entry[] = [
    ...Object.keys(previous)
      .filter(isLeftOut)
      .map((key) => [key, null] as const),
    ...Object.keys(wanted).flatMap((key) =>
      fieldPatch(key, { previous: previous[key], wanted: wanted[key], live: live[key] }, fieldOf(schema, key)),
    ),
  ];
  // In a union, such as a strategy or a volume, even a field that the server defaulted goes when it is left out.
  const retained = Object.keys(wanted).filter((key) => wanted[key] !== null);
  if (isUnion && retained.length > 0 && (entries.length > 0 || Object.keys(live).some(isLeftOut))) {
    entries.push(['$retainKeys', retained.sort()]);
  }
  return Object.fromEntries(entries);
}

function fieldPatch(key: string, versions: Versions<unknown>, schema: Schema | undefined): Entry[] {
  const { previous, wanted, live } = versions;
  const has = (strategy: string): boolean => schema?.patchStrategies?.includes(strategy) ?? false;
  const [wantedMap, liveMap] = [asObject(wanted), asObject(live)];
  if (wantedMap && liveMap && !has('replace')) {
    const maps = { previous: asObject(previous) ?? {}, wanted: wantedMap, live: liveMap };
    const patch = mapPatch(maps, schema, has('retainKeys'));
    return Object.keys(patch).length > 0 ? [[key, patch]] : [];
  }
  if (Array.isArray(wanted) && Array.isArray(live) && has('merge')) {
    const lists = { previous: Array.isArray(previous) ? previous : [], wanted, live };
    return schema?.patchMergeKey
      ? keyedListPatch(key, lists, schema.patchMergeKey, (items) => mapPatch(items, schema.items, has('retainKeys')))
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
  itemPatch: (items: Versions<Json>) => Json,
): Entry[] {
  const idOf = (item: unknown): unknown => asObject(item)?.[mergeKey];
  // kubectl gives up on an item without the field, and so does the server.
  if (lists.wanted.some((item) => (idOf(item) ?? null) === null)) return [[key, lists.wanted]];
  // Items that share an id, as a TCP and a UDP port do, are paired in their order.
  const byId = (items: readonly unknown[]): Map<unknown, unknown[]> => groupBy(items, (item) => [idOf(item)]);
  const [previous, live] = [byId(lists.previous), byId(lists.live)];
  const changed = lists.wanted.flatMap((item) => {
    const id = idOf(item);
    const [before, now] = [asObject(previous.get(id)?.shift()), asObject(live.get(id)?.shift())];
    if (!now) return [item];
    const patch = itemPatch({ previous: before ?? {}, wanted: asObject(item) ?? {}, live: now });
    return Object.keys(patch).length > 0 ? [{ ...patch, [mergeKey]: id }] : [];
  });
  const removed = [...previous].flatMap(([id, left]) =>
    id !== undefined && left.length > 0 ? [{ [mergeKey]: id, $patch: 'delete' }] : [],
  );
  const items = [...changed, ...removed];
  const order = lists.wanted.map(idOf);
  if (items.length === 0 && isDeepStrictEqual(order, lists.live.map(idOf))) return [];
  return nonEmpty([
    [`$setElementOrder/${key}`, order.map((id) => ({ [mergeKey]: id }))],
    [key, items],
  ]);
}

function nonEmpty(entries: readonly (readonly [string, readonly unknown[]])[]): Entry[] {
  return entries.filter(([, items]) => items.length > 0);
}
