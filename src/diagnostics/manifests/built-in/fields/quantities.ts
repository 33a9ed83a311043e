import { parseQuantity } from '../../formats/quantity';
import { must } from '../engine/checks';
import { warns, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import type { Check, Rules, Violation } from '../engine/rules';

/** In thousandths, rounded away from zero as the server rounds resources. Undefined for what is no quantity. */
export function millisOf(field: Field): number | undefined {
  const amount = field.number ?? parseQuantity(field.text ?? '');
  if (amount === undefined) return undefined;
  if (Number.isInteger(amount * 1000) && Math.abs(amount) < 1e11) return amount * 1000;
  // Rounding to 14 digits first removes the error of binary fractions, by which 4.03 would exceed 4030m.
  return Math.sign(amount) * Math.ceil(Number(Math.abs(amount * 1000).toPrecision(14)));
}

export const notNegativeQuantity = must('not be negative', (field) => (millisOf(field) ?? 0) < 0);
export const positiveQuantity = must('be more than zero', (field) => (millisOf(field) ?? 1) <= 0);
export const wholeQuantity = must('be a whole number', (field) => (millisOf(field) ?? 0) % 1000 !== 0);

const noFractionOfByte: Check = (field) => {
  if ((millisOf(field) ?? 0) % 1000 === 0) return undefined;
  const replacement = field.text && /^\d{1,5}m$/.test(field.text) ? field.text.replace('m', 'Mi') : undefined;
  return { field, demand: 'must be a whole number of bytes', replacement };
};

const isInMillis = ({ text = '' }: Field): boolean => text.endsWith('m');

export const wholeBytes: Rules = [
  where(isInMillis, warns('It is rounded up, and the suffix m means thousandths.', noFractionOfByte)),
  where((field) => !isInMillis(field), warns('It is rounded up to the next byte.', noFractionOfByte)),
];

/** Compares two maps of quantities, such as `requests` and `limits`, resource by resource. */
export function notAbove(lower: string, upper: string): Check {
  return (owner) => {
    const bounds = new Map(owner.get(upper).entries.map((bound) => [bound.key, bound]));
    return owner.get(lower).entries.flatMap((field): Violation[] => {
      const bound = bounds.get(field.key);
      const exceeds = bound?.isSet && field.isSet && (millisOf(field) ?? -Infinity) > (millisOf(bound) ?? Infinity);
      return exceeds ? [{ field, demand: `must not be more than ${bound.label}` }] : [];
    });
  };
}
