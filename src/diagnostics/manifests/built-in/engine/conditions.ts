import { listOf } from '../../../text/lists';
import { type Field, UNSET, type Value } from './field';
import { fieldAt, type FieldPath } from './paths';
import { Proviso, type Rules } from './rules';

/**
 * A condition holds only where that is certain. There is no `not`, since in a template neither `has` nor `lacks` may
 * hold.
 */
export interface Condition {
  readonly holds: (field: Field) => boolean;
  readonly clause: string;
}

export function when(condition: Condition, ...rules: Rules[]): Proviso {
  return new Proviso(rules, { clause: condition.clause }, condition.holds);
}

/** Applies rules only where the condition holds, and leaves it out of their messages. */
export function where(holds: (field: Field) => boolean, ...rules: Rules[]): Proviso {
  return new Proviso(rules, undefined, holds);
}

/** For what the server takes with a warning. `consequence` is a sentence that says why it matters. */
export function warns(consequence: string, ...rules: Rules[]): Proviso {
  return new Proviso(rules, { warning: { consequence, isDeprecation: false } });
}

/** As `warns`, for what a release has deprecated. */
export function deprecated(consequence: string, ...rules: Rules[]): Proviso {
  return new Proviso(rules, { warning: { consequence, isDeprecation: true } });
}

/** For what a server refuses by default, and takes with a feature gate, which discovery does not show. */
export function unlessGate(gate: string, ...rules: Rules[]): Proviso {
  return warns(`The server refuses it unless the feature gate ${gate} is on.`, ...rules);
}

export function has(path: FieldPath): Condition {
  return { holds: (field) => fieldAt(field, path).isSet, clause: `${nameOf(path)} is set` };
}

export function lacks(path: FieldPath): Condition {
  return { holds: (field) => fieldAt(field, path).isUnset, clause: `${nameOf(path)} is left out` };
}

/** Name `UNSET` among the values if the server's default is one of them. */
export function is(path: FieldPath, ...values: Value[]): Condition {
  const accepted = new Set<Value | undefined>(values);
  return { holds: (field) => accepted.has(fieldAt(field, path).value), clause: `${nameOf(path)} is ${listed(values)}` };
}

export function isNot(path: FieldPath, ...values: Value[]): Condition {
  const excluded = new Set([...values, undefined]);
  const clause = `${nameOf(path)} is not ${listed(values.filter((value) => value !== UNSET))}`;
  return { holds: (field) => !excluded.has(fieldAt(field, path).value), clause };
}

export function both(first: Condition, second: Condition): Condition {
  return {
    holds: (field) => first.holds(field) && second.holds(field),
    clause: `${first.clause} and ${second.clause}`,
  };
}

function nameOf(path: FieldPath): string {
  return path.replaceAll('^.', '');
}

function listed(values: readonly Value[]): string {
  return listOf(
    values.map((value) => (value === UNSET ? 'left out' : String(value))),
    'or',
  );
}
