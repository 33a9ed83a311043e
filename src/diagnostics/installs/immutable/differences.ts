// What `kubectl apply` would surely change in a live object. Whatever is in doubt counts as no change.
import { isDeepStrictEqual } from 'node:util';
import { isAbsent } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { parseQuantity } from '../../manifests/formats/quantity';
import { type ComparedField, isMap, memberOf, membersOf } from './compared-field';
import { defaultOf, isQuantity, keepsZero, mayBeDropped, mergeKeyOf, VARIES } from './stored-form';

export interface Difference {
  readonly at: ComparedField;
  /** `items`: the list has other items than the cluster's, or has them in another order. */
  readonly how: 'added' | 'removed' | 'changed' | 'items';
}

interface Options {
  /** The fields below that may change, each as all of its keys with dots between them. */
  readonly except?: readonly string[];
  readonly minorVersion?: number;
}

/** Directives such as `$patch`, and keys that something else fills in. */
const COMPUTED_KEY = /^\$|\{\{|\$[{(]/;

export function differencesIn(at: ComparedField, options: Options = {}): Difference[] {
  const { field, live, applied, keys } = at;
  const { node } = field;
  if (at.isUndeclared || options.except?.includes(keys.join('.'))) return [];
  if (!node || isAbsent(node)) return field.isUnset && isRemoved(at, options) ? [{ at, how: 'removed' }] : [];
  if (node.type === 'unknown' || node.conditional) return [];
  // This was accepted before. If the cluster has something else, admission rewrote it, and may do so again.
  if (isDeepStrictEqual(valueOf(node), applied)) return [];
  if (live === undefined && mayBeDropped(keys, options.minorVersion)) return [];

  if (node.type === 'scalar') {
    return changesScalar(at, node.value) ? [{ at, how: live === undefined ? 'added' : 'changed' }] : [];
  }
  if (live !== undefined && !(node.type === 'map' ? isMap(live) : Array.isArray(live))) return [];
  const below = node.type === 'map' ? inMap(at, options) : inList(at, options);
  return live === undefined && below.length > 0 ? [{ at, how: 'added' }] : below;
}

/** Of a field that the manifest leaves out, apply removes only what it wrote the last time. */
function isRemoved(at: ComparedField, options: Options): boolean {
  const { live, applied, keys } = at;
  if (live === undefined || applied === undefined || defaultOf(keys) === VARIES) return false;
  if (isMap(applied)) return Object.keys(applied).some((key) => differencesIn(at.get(key), options).length > 0);
  if (Array.isArray(applied)) return applied.length > 0 && membersOf(live).length > 0;
  return differsFromDefault(at);
}

function differsFromDefault({ live, keys }: ComparedField): boolean {
  const byDefault = defaultOf(keys);
  if (live === undefined || byDefault === VARIES || typeof live === 'object') return false;
  if (byDefault !== undefined) return live !== byDefault;
  return keepsZero(keys) || Boolean(isQuantity(keys) ? amountOf(live) : live);
}

function changesScalar(at: ComparedField, value: unknown): boolean {
  const { live, keys } = at;
  if (isQuantity(keys)) {
    const [amount, liveAmount] = [amountOf(value), amountOf(live)];
    if (amount === undefined) return false;
    return liveAmount === undefined ? live === undefined && amount > 0 : compareAmounts(amount, liveAmount) !== 0;
  }
  if (live !== undefined && typeof live !== typeof value) return false;
  if (!value && !keepsZero(keys)) return differsFromDefault(at);
  if (live === undefined) return value !== defaultOf(keys);
  // Line breaks in base64 are not stored.
  return (keys[0] === 'binaryData' ? String(value).replace(/\s/g, '') : value) !== live;
}

export function amountOf(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return quantity;
  return typeof quantity === 'string' ? parseQuantity(quantity.trim()) : undefined;
}

/** The server rounds up to thousandths, and a double does not hold every digit of a large amount. */
export function compareAmounts(a: number, b: number): number {
  return Math.abs(a - b) < Math.max(0.001 - 1e-10, Math.abs(b) * 1e-14) ? 0 : Math.sign(a - b);
}

function inMap(at: ComparedField, options: Options): Difference[] {
  const written = at.field.children.map(({ key }) => String(key));
  const known = written.filter((key) => !COMPUTED_KEY.test(key));
  const applied = known.length === written.length && isMap(at.applied) ? Object.keys(at.applied) : [];
  return [...new Set([...known, ...applied])].flatMap((key) => differencesIn(at.get(key), options));
}

function inList(at: ComparedField, options: Options): Difference[] {
  const mergeKey = mergeKeyOf(at.keys);
  return mergeKey ? inMergedList(at, mergeKey, options) : inReplacedList(at, options);
}

function inReplacedList(at: ComparedField, options: Options): Difference[] {
  const { items, isClosed } = at.field;
  const [live, applied] = [membersOf(at.live), membersOf(at.applied)];
  if (!isClosed || items.some(({ node }) => node?.conditional === true || isAbsent(node))) return [];
  // The server may fill up a short list again.
  if (items.length < live.length && defaultOf(at.keys) === VARIES) return [];
  const differences = items.flatMap((item, index) =>
    differencesIn(at.item(item, live[index], applied.length === live.length ? applied[index] : undefined), options),
  );
  // An added item that the server drops, or that an expression writes, may leave the list as it is.
  const isResized = items.length < live.length || (items.length > live.length && differences.length > 0);
  return isResized ? [{ at, how: 'items' }] : differences;
}

function inMergedList(at: ComparedField, mergeKey: string, options: Options): Difference[] {
  const { items, isClosed } = at.field;
  const [live, applied] = [membersOf(at.live), membersOf(at.applied)];
  const idsOf = (list: readonly unknown[]): unknown[] => list.map((item) => memberOf(item, mergeKey));
  const [liveIds, appliedIds] = [idsOf(live), idsOf(applied)];
  const ids = items.map((item) => item.get(mergeKey).value ?? undefined);
  const knownIds = ids.filter((id) => id !== undefined);
  // How items with the same key merge depends on their order and on the release.
  if ([knownIds, liveIds, appliedIds].some((some) => new Set(some).size < some.length)) return [];

  const differences = items.flatMap((item, index): Difference[] => {
    const id = ids[index];
    if (id === undefined) return [];
    if (!liveIds.includes(id) && (appliedIds.includes(id) || mayNotBeStored(at, item.get('name').value))) return [];
    return differencesIn(at.item(item, live[liveIds.indexOf(id)], applied[appliedIds.indexOf(id)]), options);
  });
  const isKept = (id: unknown): boolean => (knownIds as unknown[]).includes(id);
  const isWhole = isClosed && knownIds.length === ids.length;
  const losesItem = isWhole && appliedIds.some((id) => liveIds.includes(id) && !isKept(id));
  const order = knownIds.filter((id) => liveIds.includes(id));
  const isReordered = [liveIds, appliedIds].every((old) => !isDeepStrictEqual(order, old.filter(isKept)));
  return losesItem || isReordered ? [...differences, { at, how: 'items' }] : differences;
}

/** Unless a feature gate is on, the server drops an image volume together with its mounts. */
function mayNotBeStored({ field, keys }: ComparedField, name: unknown): boolean {
  const list = keys.at(-1);
  const volumes = list === 'volumes' ? field : list === 'volumeMounts' && field.parent?.parent?.parent?.get('volumes');
  return volumes ? volumes.items.some((one) => one.get('name').value === name && !one.get('image').isUnset) : false;
}
