// The evaluator is not the server's. Where the two may get different values, these give up on the rule.
import { Optional } from '@marcbachmann/cel-js';
import { Duration } from '@marcbachmann/cel-js/evaluator';
import { freeMaps, inexact, type Library, shuffled, unordered } from './values';

/**
 * The server adds to a set as to a set, counts and orders text by code point, changes the case of ASCII letters only,
 * and reckons time in nanoseconds. The evaluator also gets the fraction of a negative duration wrong.
 */
export function plain<T>(value: T): T {
  if (typeof value === 'string' && /\P{ASCII}/u.test(value)) inexact();
  if (Array.isArray(value) && (unordered.has(value) || shuffled.has(value))) inexact();
  if (value instanceof Duration && value.nanos !== 0 && (value.nanos % 1e6 !== 0 || value.valueOf() < 0)) inexact();
  return value;
}

/** Go reads other spellings of numbers, writes large and small ones with an exponent, and keeps nanoseconds. */
function convertible(value: unknown, type: string): unknown {
  if (typeof value === 'string' && type === 'timestamp') return /[.,]\d{4}|,/.test(value) ? inexact() : value;
  if (typeof value === 'string' && type !== 'string' && /^$|^[+-]?0[box]|_|\d{19}|inf|nan/i.test(value)) inexact();
  const isExtreme = typeof value === 'number' && value !== 0 && !(Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
  if (type === 'string' && isExtreme) inexact();
  return value instanceof Duration ? plain(value) : value;
}

/** The server goes through a map in any order. */
function madeFrom(range: unknown, list: unknown[]): unknown[] {
  const isShuffled = !Array.isArray(range) || shuffled.has(range);
  if (isShuffled && list.length > 1) shuffled.add(list);
  return list;
}

/** Escapes such as `__dash__` stand for other characters only in a declared field's name. */
function declared(owner: unknown): unknown {
  const map: unknown = owner instanceof Optional ? owner.orValue(undefined) : owner;
  return map instanceof Map && freeMaps.has(map) ? inexact() : owner;
}

/** What translated rules call. */
export const EXACTNESS: Library = {
  'inexact(): dyn': inexact,
  'plain(dyn): dyn': plain,
  'convertible(dyn, string): dyn': convertible,
  'madeFrom(dyn, list): dyn': madeFrom,
  'declared(dyn): dyn': declared,
  'inOrder(dyn): dyn': (list: unknown) => (Array.isArray(list) && shuffled.has(list) ? inexact() : list),
  // The evaluator turns the keys of a map that a rule writes into strings.
  'textKey(dyn): dyn': (key: unknown) => (typeof key === 'string' ? key : inexact()),
};
