import { plain } from './exactness';
import { badArgument, inexact, keyOf, type Library } from './values';

/** Whatever CEL can order, JavaScript orders the same way: durations and times by their valueOf. */
type Comparable = bigint | number | string;

const compare = (a: Comparable, b: Comparable): number => Number(plain(a) > plain(b)) - Number(a < b);

function contains(list: readonly unknown[], others: readonly unknown[], quantifier: 'every' | 'some'): boolean {
  const keys = new Set(list.map(keyOf));
  return others[quantifier]((other) => keys.has(keyOf(other)));
}

function sum(list: readonly unknown[]): bigint | number {
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((a, b) => a + b, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((a, b) => a + b, 0);
  return inexact();
}

/** Kubernetes' lists and sets libraries. */
export const COLLECTIONS: Library = {
  'list.isSorted(): bool': (list: Comparable[]) =>
    plain(list).every((item, index) => compare(list[index - 1] ?? item, item) <= 0),
  'list.sum(): dyn': sum,
  'list.min(): dyn': (list: Comparable[]) => list.toSorted(compare).at(0) ?? badArgument('a list with items'),
  'list.max(): dyn': (list: Comparable[]) => list.toSorted(compare).at(-1) ?? badArgument('a list with items'),
  'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.map(keyOf).indexOf(keyOf(item))),
  'list.lastIndexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.map(keyOf).lastIndexOf(keyOf(item))),
  'sets_contains(list, list): bool': (a: unknown[], b: unknown[]) => contains(a, b, 'every'),
  'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => contains(a, b, 'some'),
  'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) =>
    contains(a, b, 'every') && contains(b, a, 'every'),
};
