import { createHash } from 'node:crypto';

/** The same short id for the same plain JSON, on any machine. */
export function idOf(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** Where several have the same id, as in two copies of one object, all but the first are told apart by their order. */
export function withUniqueIds<T extends { readonly id: string }>(items: readonly T[]): T[] {
  const counts = new Map<string, number>();
  return items.map((item) => {
    const count = counts.get(item.id) ?? 0;
    counts.set(item.id, count + 1);
    return count === 0 ? item : { ...item, id: idOf(item.id, count) };
  });
}
