import type { KubeObject } from '../../../model/object';
import { fieldOf, type Schema } from '../../../model/target/schema';
import { Field } from '../../manifests/built-in/engine/field';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The three sides of `kubectl apply`'s merge, at one place in an object. */
export class ComparedField {
  private constructor(
    /** In the manifest. */
    readonly field: Field,
    /** In the cluster. */
    readonly live: unknown,
    /** In the manifest that was last applied. */
    readonly applied: unknown,
    readonly schema: Schema | undefined,
    /** The keys that lead here, without list indexes. */
    readonly keys: readonly string[],
    /** The server's schema has no such field, so the server does not store it. */
    readonly isUndeclared = false,
  ) {}

  static root({ root, partial }: KubeObject, live: unknown, schema: Schema | undefined): ComparedField {
    return new ComparedField(Field.root(root, partial), live, lastAppliedTo(live), schema, []);
  }

  /** What the field holds after the merge and before defaulting: null if nothing, undefined if that is not known. */
  get merged(): unknown {
    if (!this.field.isUnset) return this.field.value;
    return this.applied === undefined && this.field.node === undefined ? (this.live ?? null) : null;
  }

  get(key: string): ComparedField {
    const schema = fieldOf(this.schema, key);
    return new ComparedField(
      this.field.get(key),
      memberOf(this.live, key),
      memberOf(this.applied, key),
      schema,
      [...this.keys, key],
      this.schema?.properties !== undefined && !schema,
    );
  }

  /** For keys with dots between them. */
  at(path: string): ComparedField {
    return path.split('.').reduce<ComparedField>((parent, key) => parent.get(key), this);
  }

  /** An item of this list, with its counterparts. */
  item(field: Field, live: unknown, applied: unknown): ComparedField {
    return new ComparedField(field, live, applied, this.schema?.items, this.keys);
  }
}

export function isMap(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A null counts as left out. */
export function memberOf(map: unknown, key: string): unknown {
  return isMap(map) && Object.hasOwn(map, key) ? (map[key] ?? undefined) : undefined;
}

export function membersOf(list: unknown): readonly unknown[] {
  return Array.isArray(list) ? list : [];
}

function lastAppliedTo(live: unknown): unknown {
  const text = ['metadata', 'annotations', LAST_APPLIED].reduce(memberOf, live);
  try {
    return typeof text === 'string' ? JSON.parse(text) : undefined;
  } catch (error) {
    // Anyone may write the annotation.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
