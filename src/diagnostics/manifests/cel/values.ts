import { EvaluationError, Optional } from '@marcbachmann/cel-js';
import { Duration } from '@marcbachmann/cel-js/evaluator';
import { fieldOf, propertyOf, type Schema } from '../../../model/target/schema';
import { isAbsent, type YamlMap, type YamlNode } from '../../../yaml/tree';

/** Functions by their CEL signature. */
export type Library = Readonly<Record<string, (...args: never[]) => unknown>>;

/** A value of one of Kubernetes' own CEL types. Each has a subclass, by which the evaluator tells them apart. */
export class Opaque<T> {
  constructor(readonly value: T) {}
}

export const BAD_ARGUMENT = 'bad_argument';

const NANOSECONDS_IN = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };
const DURATION_PART = /(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?([nuµμm]s|[smh])/gy;

/** Sets and list maps, which are equal in any order. */
export const unordered = new WeakSet<object>();
/** Lists that a rule made of a map, whose order on the server is random. */
export const shuffled = new WeakSet<object>();
/** Maps whose keys are the user's own. */
export const freeMaps = new WeakSet<object>();
/** A rule does not see a null field, but two objects are equal only if they have the same ones. */
const nullFields = new WeakMap<object, string[]>();

/** A decoded value as a rule sees it: the schema tells an int from a double, and a duration from a string. */
export function celValueOf(node: YamlNode, schema: Schema | undefined): unknown {
  switch (node.type) {
    case 'map':
      return celMapOf(node, schema);
    case 'list': {
      const items = node.items.map((item) => celValueOf(item, schema?.items));
      if (schema?.listType === 'set' || schema?.listType === 'map') unordered.add(items);
      return items;
    }
    case 'scalar':
      if (typeof node.value === 'string') return celStringOf(node.value, schema?.format);
      if (!Number.isInteger(node.value) || schema?.type === 'number') return node.value;
      // The tree holds a larger integer rounded.
      return Number.isSafeInteger(node.value) ? BigInt(node.value ?? 0) : Symbol('integer');
    case 'unknown':
      return undefined;
  }
}

function celMapOf({ entries }: YamlMap, schema: Schema | undefined): Map<string, unknown> {
  const map = new Map<string, unknown>();
  for (const { key, value } of entries) {
    const property = propertyOf(schema, key);
    if (!property || !isAbsent(value)) map.set(key, celValueOf(value, fieldOf(schema, key)));
    else if (property.nullable) nullFields.set(map, [...(nullFields.get(map) ?? []), key].sort());
  }
  if (!schema?.properties) freeMaps.add(map);
  return map;
}

/** A value that only the server can convert, such as the duration `2 weeks`, makes any rule that uses it unknown. */
function celStringOf(text: string, format: string | undefined): unknown {
  if (format === 'duration') return parseDuration(text) ?? Symbol(text);
  if (format === 'date' || format === 'date-time')
    return Number.isNaN(Date.parse(text)) || /\.\d{4}/.test(text) ? Symbol(text) : new Date(text);
  return format === 'byte' ? new Uint8Array(Buffer.from(text, 'base64')) : text;
}

/** Go's form, such as `1h30m`. */
export function parseDuration(text: string): Duration | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  let [amount, length] = [0n, 0];
  for (const [part, whole = '', fraction = '', unit] of unsigned.matchAll(DURATION_PART)) {
    const scale = BigInt(NANOSECONDS_IN[unit as keyof typeof NANOSECONDS_IN]);
    amount += (BigInt(whole + fraction) * scale) / 10n ** BigInt(fraction.length);
    length += part.length;
  }
  if (unsigned !== '0' && (length === 0 || length < unsigned.length || amount > 2n ** 63n)) return undefined;
  const nanoseconds = text.startsWith('-') ? -amount : amount;
  return new Duration(nanoseconds / 1_000_000_000n, Number(nanoseconds % 1_000_000_000n));
}

/** For a function that fails on the server too, which then refuses the object. */
export function badArgument(wanted: string): never {
  throw new EvaluationError({ code: BAD_ARGUMENT, message: `A value is not ${wanted}` });
}

/** For a value that the server may get otherwise. The rule's result is then unknown. */
export function inexact(): never {
  throw new RangeError('The server may get another result.');
}

/** A list's indexes and items, or a map's keys and values. */
export function membersOf(value: unknown): [unknown, unknown][] {
  if (Array.isArray(value)) return value.map((item, index) => [BigInt(index), item]);
  if (value instanceof Map) return [...(value as Map<unknown, unknown>)];
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

export function areEqual(left: unknown, right: unknown): boolean {
  if (typeof left === 'string' || typeof left === 'boolean') return left === right;
  if (!Array.isArray(left) || !Array.isArray(right)) return keyOf(left) === keyOf(right);
  if (!unordered.has(left)) return keyOfList(left, false) === keyOfList(right, false);
  // The server takes a list of the same length for equal if each of its items is in the set.
  const keys = new Set(left.map(keyOf));
  return left.length === right.length && right.every((item) => keys.has(keyOf(item)));
}

export function isIn(item: unknown, collection: unknown): boolean {
  if (Array.isArray(collection)) {
    const key = Array.isArray(item) ? undefined : keyOf(item);
    return collection.some((other) => (key === undefined ? areEqual(other, item) : keyOf(other) === key));
  }
  if (collection instanceof Map) return collection.has(item);
  const isWritten = typeof collection === 'object' && collection !== null && typeof item === 'string';
  return isWritten ? Object.hasOwn(collection, item) : inexact();
}

/** The same text for values that CEL holds equal. */
export function keyOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'symbol' || Number.isNaN(value)) inexact();
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Uint8Array) return `b${Buffer.from(value).toString('hex')}`;
  if (Array.isArray(value)) return keyOfList(value, unordered.has(value));
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return `${value.seconds * 1_000_000_000n + BigInt(value.nanos)}ns`;
  if (value instanceof Optional) return value.hasValue() ? `?${keyOf(value.value())}` : '?';
  if (value instanceof Opaque) return keyOf(value.value);
  if (value instanceof Map || Object.getPrototypeOf(value) === Object.prototype) {
    return `{${keyOfList(membersOf(value), true)}}${nullFields.get(value)?.join() ?? ''}`;
  }
  // What is left is a type or an unsigned integer.
  return (value as { toString(): string }).toString();
}

function keyOfList(items: readonly unknown[], anyOrder: boolean): string {
  if (!anyOrder && shuffled.has(items)) inexact();
  const keys = items.map(keyOf);
  return `[${(anyOrder ? keys.sort() : keys).join()}]`;
}
