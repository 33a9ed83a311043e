import { isAbsent } from '../../../../yaml/tree';
import { listOf } from '../../../text/lists';
import type { Field } from './field';
import { fieldAt, type FieldPath, fieldsAt, textsAt } from './paths';
import type { Check } from './rules';

function demands(isLacking: (field: Field) => boolean): Check {
  const check: Check = (field) => {
    if (!isLacking(field)) return undefined;
    return { field, demand: isAbsent(field.node) ? 'is required' : 'must not be empty', missing: [String(field.key)] };
  };
  return Object.assign(check, { judgesAbsence: true });
}

/** An empty string or list is as good as none. */
export const required = demands((field) => field.isUnset);
export const requiredEvenIfEmpty = demands((field) => field.isUnset && isAbsent(field.node));

export const forbidden: Check = (field) => (field.isSet ? { field, demand: 'must be left out' } : undefined);

/** For a rule that no other check here can state. `isBroken` must be sure. */
export function must(demand: string, isBroken: (field: Field) => boolean): Check {
  return (field) => (field.node && isBroken(field) ? { field, demand: `must ${demand}` } : undefined);
}

export function textMust(demand: string, isValid: (text: string) => boolean): Check {
  return must(demand, ({ text }) => text !== undefined && !isValid(text));
}

export function startsWith(...prefixes: string[]): Check {
  const quoted = prefixes.map((prefix) => `'${prefix}'`);
  return textMust(`start with ${listOf(quoted, 'or')}`, (text) => prefixes.some((prefix) => text.startsWith(prefix)));
}

export function oneOf(...choices: string[]): Check {
  const demand = `must be ${listOf(choices, 'or')}`;
  return (field) => (field.text === undefined || choices.includes(field.text) ? undefined : { field, demand, choices });
}

/** For a field that is a pointer in Go. There an empty string is a value, so it does not get the default. */
export const notEmpty = must('be left out or have a value', ({ node }) => node?.type === 'scalar' && node.value === '');

export function optionalOneOf(...choices: string[]): Check[] {
  return [notEmpty, oneOf(...choices)];
}

export function between(least: number, most: number): Check {
  return must(`be from ${least} to ${most}`, ({ number = least }) => number < least || number > most);
}

export function atLeast(least: number): Check {
  return must(`be at least ${least}`, ({ number = least }) => number < least);
}

export function atMost(most: number): Check {
  return must(`be at most ${most}`, ({ number = most }) => number > most);
}

export const notNegative = must('not be negative', ({ number = 0 }) => number < 0);

export function notBelow(other: FieldPath): Check {
  return must(`not be less than ${other}`, (field) => {
    const least = fieldAt(field, `^.${other}`).value;
    return typeof least === 'number' && field.number !== undefined && field.number < least;
  });
}

export function notOver(other: FieldPath): Check {
  return must(`not be more than ${other}`, (field) => {
    const most = fieldAt(field, `^.${other}`).value;
    return typeof most === 'number' && field.number !== undefined && field.number > most;
  });
}

export function maxLength(most: number): Check {
  return textMust(`be at most ${most} characters long`, (text) => text.length <= most);
}

export function maxItems(most: number): Check {
  return must(`have at most ${most} items`, (list) => list.items.filter((item) => item.isSet).length > most);
}

export function atLeastOne(...keys: string[]): Check {
  const demand = `needs ${listOf(keys, 'or')}`;
  return (field) =>
    field.node?.type === 'map' && keys.every((key) => field.get(key).isUnset)
      ? { field, demand, missing: keys }
      : undefined;
}

export function atMostOne(...keys: string[]): Check {
  const exclusive = new Set<string | number>(keys);
  return (map) => {
    const [first, second] = map.entries.filter((field) => exclusive.has(field.key) && field.isSet);
    return first && second && { field: second, demand: `cannot be set together with ${first.key}` };
  };
}

export function exactlyOne(...keys: string[]): Check[] {
  return [atLeastOne(...keys), atMostOne(...keys)];
}

/** No value occurs twice in all the paths together. */
export function unique(...paths: FieldPath[]): Check {
  return uniqueBy(paths, 'value', (field) => (field.isSet ? [field.value] : [undefined]));
}

/** `identify` gives the parts that make up a field's identity. A field with an undefined part is not compared. */
export function uniqueBy(
  among: readonly FieldPath[] | ((owner: Field) => readonly Field[]),
  what: string,
  identify: (field: Field) => readonly unknown[],
): Check {
  return (owner) => {
    if (!owner.node) return undefined;
    const fields = typeof among === 'function' ? among(owner) : among.flatMap((path) => fieldsAt(owner, path));
    if (fields.length < 2) return undefined;
    const seen = new Map<string, Field>();
    return fields.flatMap((field) => {
      const parts = identify(field);
      if (parts.includes(undefined)) return [];
      const identity = JSON.stringify(parts);
      const first = seen.get(identity);
      if (first) return { field, demand: `must not have the same ${what} as ${distinctLabel(first, field)}` };
      seen.set(identity, field);
      return [];
    });
  };
}

/** Two containers may each have a `ports[0]`. */
function distinctLabel(field: Field, other: Field): string {
  const owner = fieldAt(field, typeof field.key === 'number' ? '^.^' : '^.^.^');
  const isApart = field.path.slice(0, owner.path.length).some((step, index) => step !== other.path[index]);
  return isApart && typeof owner.key === 'number' ? `${owner.label}.${field.label}` : field.label;
}

/** Each string at `references` is among those at `targets`. */
export function refersTo(what: string, references: readonly FieldPath[], targets: readonly FieldPath[]): Check {
  return (owner) => {
    const fields = references.flatMap((path) => fieldsAt(owner, path));
    const choices = fields.length > 0 && textsAt(owner, ...targets);
    if (!choices) return undefined;
    return fields
      .filter(({ text }) => text !== undefined && !choices.has(text))
      .map((field) => ({ field, demand: `must name ${what}`, choices }));
  };
}

/** The string is the one that other fields dictate, where they are sure. */
export function dictatedBy(what: string, expected: (field: Field) => string | undefined): Check {
  return (field) => {
    const text = field.text === undefined ? undefined : expected(field);
    return text === undefined || text === field.text
      ? undefined
      : { field, demand: `must be ${what}: ${text}`, choices: [text] };
  };
}

export const notTrue = must('not be true', ({ value }) => value === true);
