import type { Path } from '../yaml/tree';

/**
 * One change to an object. Its path leads through the tree as it is before any change of the same fix. A value is plain
 * JSON, in which a `ValueAt` or an `Expression` may stand.
 */
export type Change = { readonly path: Path } & (
  | {
      /** Replaces the value at the path, or adds its key. */
      readonly op: 'set';
      readonly value: unknown;
      /** A new key goes above this one, where that reads better than last. */
      readonly above?: string;
    }
  | {
      /** Adds items to the list at the path, which need not exist yet. */
      readonly op: 'append';
      readonly values: readonly unknown[];
      /** The index of the item that they are most like, for a source that keeps its items apart. */
      readonly near?: number;
    }
  | { readonly op: 'rename'; readonly key: string }
  | { readonly op: 'remove' }
  /** Makes a number or a boolean the string that it is spelt as. */
  | { readonly op: 'quote' }
);

/** The value at another path of the same object, with its comments and quotes. A move also removes it there. */
export class ValueAt {
  constructor(
    readonly path: Path,
    readonly how: 'move' | 'copy',
  ) {}
}

/** Text for the source's own language to evaluate, so it must not be quoted. */
export class Expression {
  constructor(readonly text: string) {}
}
