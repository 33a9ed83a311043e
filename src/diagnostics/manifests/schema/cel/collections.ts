import { Optional } from '@marcbachmann/cel-js';
import { badArgument, keyOf, type Library } from './values';

/** Whatever CEL can order, JavaScript orders the same way: durations and times by their valueOf. */
type Comparable = bigint | number | string;

const LONGEST_RANGE = 10_000n;

const compare = (a: Comparable, b: Comparable): number => Number(a > b) - Number(a < b);

function contains(list: readonly unknown[], others: readonly unknown[], quantifier: 'every' | 'some'): boolean {
  const keys = new Set(list.map(keyOf));
  return others[quantifier]((other) => keys.has(keyOf(other)));
}

function sum(list: readonly unknown[]): bigint | number | undefined {
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((a, b) => a + b, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((a, b) => a + b, 0);
  throw new TypeError('Only numbers are added.');
}

function range(length: bigint): bigint[] {
  if (length > LONGEST_RANGE) throw new RangeError('The range is too long.');
  return Array.from({ length: Number(length) }, (_, index) => BigInt(index));
}

/** Kubernetes' lists and sets libraries. */
export const COLLECTIONS: Library = {
  'list.isSorted(): bool': (list: Comparable[]) =>
    list.every((item, index) => compare(list[index - 1] ?? item, item) <= 0),
  'list.sum(): dyn': sum,
  'list.min(): dyn': (list: Comparable[]) => list.toSorted(compare).at(0) ?? badArgument('a list with items'),
  'list.max(): dyn': (list: Comparable[]) => list.toSorted(compare).at(-1) ?? badArgument('a list with items'),
  'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.map(keyOf).indexOf(keyOf(item))),
  'list.lastIndexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.map(keyOf).lastIndexOf(keyOf(item))),
  'list.sort(): list': (list: Comparable[]) => list.toSorted(compare),
  'list.reverse(): list': (list: unknown[]) => list.toReversed(),
  'list.flatten(): list': (list: unknown[]) => list.flat(),
  'list.distinct(): list': (list: unknown[]) => [...new Map(list.map((item) => [keyOf(item), item])).values()],
  'list.slice(int, int): list': (list: unknown[], start: bigint, end: bigint) => list.slice(Number(start), Number(end)),
  'list.first(): optional<dyn>': (list: unknown[]) => Optional.of(list.at(0)),
  'list.last(): optional<dyn>': (list: unknown[]) => Optional.of(list.at(-1)),
  'lists_range(int): list<int>': range,
  'sets_contains(list, list): bool': (a: unknown[], b: unknown[]) => contains(a, b, 'every'),
  'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => contains(a, b, 'some'),
  'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) =>
    contains(a, b, 'every') && contains(b, a, 'every'),
};
