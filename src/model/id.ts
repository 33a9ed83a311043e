import { createHash } from 'node:crypto';

/** The same short id for the same plain JSON, on any machine. */
export function idOf(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}
