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

const SECONDS_IN = { ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)([nuµμm]s|[smh])/gy;

/** Sets and list maps, which are equal in any order. */
const unordered = new WeakSet<object>();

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
      return Number.isInteger(node.value) && schema?.type !== 'number' ? BigInt(node.value ?? 0) : node.value;
    case 'unknown':
      return undefined;
  }
}

function celMapOf({ entries }: YamlMap, schema: Schema | undefined): Map<string, unknown> {
  const present = entries.filter(({ key, value }) => !(isAbsent(value) && propertyOf(schema, key)));
  return new Map(present.map(({ key, value }) => [key, celValueOf(value, fieldOf(schema, key))]));
}

/** A value that only the server can convert, such as the duration `2 weeks`, makes any rule that uses it unknown. */
function celStringOf(text: string, format: string | undefined): unknown {
  if (format === 'duration') return parseDuration(text) ?? Symbol(text);
  if (format === 'date' || format === 'date-time')
    return Number.isNaN(Date.parse(text)) ? Symbol(text) : new Date(text);
  return format === 'byte' ? new Uint8Array(Buffer.from(text, 'base64')) : text;
}

/** Go's form, such as `1h30m`. */
export function parseDuration(text: string): Duration | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  let [seconds, length] = [0, 0];
  for (const [part, amount, unit] of unsigned.matchAll(DURATION_PART)) {
    seconds += Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
    length += part.length;
  }
  if (unsigned !== '0' && (length === 0 || length < unsigned.length || seconds * 1e9 > 2 ** 63)) return undefined;
  const nanoseconds = BigInt(Math.round(seconds * (text.startsWith('-') ? -1e9 : 1e9)));
  return new Duration(nanoseconds / 1_000_000_000n, Number(nanoseconds % 1_000_000_000n));
}

/** For a function that fails on the server too, which then refuses the object. */
export function badArgument(wanted: string): never {
  throw new EvaluationError({ code: BAD_ARGUMENT, message: `A value is not ${wanted}` });
}

/**
 * Gives up on a rule where the evaluator may differ from the server, which adds to a set as to a set, counts text in
 * code points, and changes the case of ASCII letters only.
 */
export function plain(value: unknown): unknown {
  const differs = typeof value === 'string' ? /\P{ASCII}/u.test(value) : Array.isArray(value) && unordered.has(value);
  if (differs) throw new TypeError('The server may get another result.');
  return value;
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
  return keyOfList(left, unordered.has(left)) === keyOfList(right, unordered.has(left));
}

/** The same text for values that CEL holds equal. */
export function keyOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return keyOfList(value, unordered.has(value));
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return `${value.valueOf()}ms`;
  if (value instanceof Optional) return value.hasValue() ? `?${keyOf(value.value())}` : '?';
  if (value instanceof Opaque) return keyOf(value.value);
  if (value instanceof Map || Object.getPrototypeOf(value) === Object.prototype) {
    return `{${keyOfList(membersOf(value), true)}}`;
  }
  // The string form of a type, of bytes and of an unsigned integer includes its type.
  return (value as { toString(): string }).toString();
}

function keyOfList(items: readonly unknown[], anyOrder: boolean): string {
  const keys = items.map(keyOf);
  return `[${(anyOrder ? keys.sort() : keys).join()}]`;
}
