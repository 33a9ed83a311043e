import type { Field } from './field';
import { type FieldPath, fieldsAt } from './paths';

/** What must hold of one field. A list means all of its members. */
export type Rules = Check | Table | Scope | Nesting | Proviso | readonly Rules[];

/** One rule of the server's. */
export interface Check {
  (field: Field): Violation | readonly Violation[] | undefined;
  /** Whether it can fail for a field that is left out. Other checks are not run on those, which saves most calls. */
  readonly judgesAbsence?: boolean;
}

/** The rules for a map's fields, by key. They apply only where the map is written. */
export interface Table {
  readonly [key: string]: Rules;
}

export interface Violation {
  readonly field: Field;
  /** Follows the field's name: "must be at least 1". */
  readonly demand: string;
  /** For a missing field: the keys of which one must be added. */
  readonly missing?: readonly string[];
  /** The allowed strings, from which a spelling is suggested. */
  readonly choices?: Iterable<string>;
  /** The string to offer in its place. */
  readonly replacement?: string;
}

export interface Applicability {
  /** Follows the demand: "type is Recreate". */
  readonly clause?: string;
  /** The minor version of the first servers that refuse it. */
  readonly since?: number;
  /** The minor version of the first servers that take it again. */
  readonly until?: number;
  /** The one minor version whose servers drop the value instead. */
  readonly droppedBy?: number;
  /** Set where an update is spared: with `any` value, or with one that is `unchanged`, which the server then drops. */
  readonly sparedUpdate?: 'any' | 'unchanged';
  /** Set where the server may take the object, so that it gets only a warning. */
  readonly warning?: { readonly consequence: string; readonly isDeprecation: boolean };
}

/** Applies rules to fields that it picks, starting from the current one. */
export class Scope {
  constructor(
    readonly select: (field: Field) => readonly Field[],
    readonly rules: Rules,
  ) {}
}

/** Applies rules to the current field, to its parts, to theirs, and so on. They must look at nothing above a part. */
export class Nesting {
  constructor(
    readonly partsOf: (field: Field) => readonly Field[],
    readonly rules: Rules,
  ) {}
}

/** Applies rules to the current field, under a condition or with a remark on their violations. */
export class Proviso {
  constructor(
    readonly rules: Rules,
    readonly applicability?: Applicability,
    readonly holds?: (field: Field) => boolean,
  ) {}
}

/** By apiVersion and kind, as in `apps/v1 Deployment`. */
export type KindRules = Readonly<Record<`${string} ${string}`, Rules>>;

export const each = (...rules: Rules[]): Scope => new Scope((list) => list.items, rules);
export const eachKey = (...rules: Rules[]): Scope => new Scope((map) => map.keys, rules);
export const eachValue = (...rules: Rules[]): Scope => new Scope((map) => map.entries, rules);

/** Unlike a table, this also reaches below maps that are not written. */
export const at = (path: FieldPath, ...rules: Rules[]): Scope => new Scope((field) => fieldsAt(field, path), rules);

/** For rules that older servers lack, or that they skip because a feature gate drops the field. */
export const since = (minor: number, ...rules: Rules[]): Proviso => new Proviso(rules, { since: minor });

/** For rules that newer servers have dropped. */
export const until = (minor: number, ...rules: Rules[]): Proviso => new Proviso(rules, { until: minor });

export const droppedBy = (minor: number, ...rules: Rules[]): Proviso => new Proviso(rules, { droppedBy: minor });

/** For rules that a server applies to a create, and not to such an update. */
export const unlessUpdate = (sparedUpdate: Applicability['sparedUpdate'], ...rules: Rules[]): Proviso =>
  new Proviso(rules, { sparedUpdate });
