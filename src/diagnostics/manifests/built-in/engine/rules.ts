import { entryOf } from '../../../../yaml/tree';
import type { Field } from './field';
import { type FieldPath, fieldsAt } from './paths';

/** What must hold of one field. A list means all of its members. */
export type Rules = Check | Table | Scope | readonly Rules[];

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
    readonly circumstances?: Applicability,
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
export const since = (minor: number, ...rules: Rules[]): Scope =>
  new Scope((field) => [field], rules, { since: minor });

/** For rules that newer servers have dropped. */
export const until = (minor: number, ...rules: Rules[]): Scope =>
  new Scope((field) => [field], rules, { until: minor });

export const droppedBy = (minor: number, ...rules: Rules[]): Scope =>
  new Scope((field) => [field], rules, { droppedBy: minor });

/** For rules that a server applies to a create, and not to such an update. */
export const unlessUpdate = (sparedUpdate: Applicability['sparedUpdate'], ...rules: Rules[]): Scope =>
  new Scope((field) => [field], rules, { sparedUpdate });

type Found = (Violation & Applicability)[];
type Runner = (field: Field, found: Found) => void;

export function violationsOf(rules: Rules, root: Field): Found {
  const found: Found = [];
  runnerOf(rules)(root, found);
  return found;
}

const runners = new WeakMap<Rules, Runner>();

/** Every object goes through the same rules, so what can be told from the rules alone is worked out once. */
function runnerOf(rules: Rules): Runner {
  const runner = runners.get(rules) ?? prepare(rules);
  runners.set(rules, runner);
  return runner;
}

function prepare(rules: Rules): Runner {
  if (typeof rules === 'function') {
    return (field, found) => {
      const result = rules(field);
      if (result) for (const violation of 'field' in result ? [result] : result) found.push(violation);
    };
  }
  if (rules instanceof Scope) return prepareScope(rules);
  if (!isList(rules)) return prepareTable(rules);
  const members = rules.map(runnerOf);
  return (field, found) => {
    const before = found.length;
    // A missing field gets only its first violation.
    for (const member of members) if (field.node || found.length === before) member(field, found);
  };
}

function prepareScope({ select, rules, circumstances }: Scope): Runner {
  const inner = runnerOf(rules);
  return (field, found) => {
    const before = found.length;
    for (const selected of select(field)) inner(selected, found);
    if (!circumstances || found.length === before) return;
    for (const violation of found.splice(before)) {
      found.push({ ...circumstances, ...violation, since: Math.max(violation.since ?? 0, circumstances.since ?? 0) });
    }
  };
}

/** A key's rules are prepared when it is first met, since a table may hold itself. */
function prepareTable(table: Table): Runner {
  const byKey = new Map<string | number, { readonly rules: Rules; runner?: Runner }>(
    Object.entries(table).map(([key, rules]) => [key, { rules }]),
  );
  const demanded = Object.keys(table).filter((key) => judgesAbsence(table[key] ?? []));
  const run: Runner = (child, found) => {
    const own = byKey.get(child.key);
    if (own) (own.runner ??= runnerOf(own.rules))(child, found);
  };
  return (field, found) => {
    if (field.node?.type !== 'map') return;
    for (const child of field.children) run(child, found);
    for (const key of demanded) if (!entryOf(field.node, key)) run(field.get(key), found);
  };
}

function judgesAbsence(rules: Rules): boolean {
  if (typeof rules === 'function') return rules.judgesAbsence ?? false;
  return rules instanceof Scope ? judgesAbsence(rules.rules) : isList(rules) && rules.some(judgesAbsence);
}

const isList: (rules: Rules) => rules is readonly Rules[] = Array.isArray;
