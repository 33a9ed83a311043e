import { asObject } from '../../model/target/json';
import { ApiError } from '../errors';

/**
 * The part of an answer that its reader relies on: a JSON type, a list of one shape, or an object's fields. A field
 * whose name ends in `?` may be absent. Fields that are not named are not looked at.
 */
export type AnswerShape = 'string' | 'number' | readonly [AnswerShape] | { readonly [field: string]: AnswerShape };

/** As `findMismatch`, but blames the server for a mismatch. `path` is what was requested. */
export function assertShape(answer: unknown, shape: AnswerShape, path: string): void {
  const mismatch = findMismatch(answer, shape);
  if (mismatch) throw new ApiError(502, `The answer for ${path} is malformed: ${mismatch}.`);
}

/**
 * Says where the value departs from the shape, if it does. Go writes a nil slice or pointer as null, so on the way this
 * changes the value: a required list that is null becomes empty, and an optional field that is null is removed.
 */
export function findMismatch(value: unknown, shape: AnswerShape, at = ''): string | undefined {
  const isNot = (what: string): string => `${at || 'it'} is ${value === undefined ? 'missing' : `not ${what}`}`;
  if (typeof shape === 'string') return typeof value === shape ? undefined : isNot(`a ${shape}`);
  if (isList(shape)) {
    if (!Array.isArray(value)) return isNot('a list');
    return value.map((item, index) => findMismatch(item, shape[0], `${at}[${index}]`)).find(Boolean);
  }
  const object: Record<string, unknown> | undefined = asObject(value);
  if (!object) return isNot('an object');
  for (const [key, inner] of Object.entries(shape)) {
    const optional = key.endsWith('?');
    const field = optional ? key.slice(0, -1) : key;
    if (object[field] === null && optional) Reflect.deleteProperty(object, field);
    if (object[field] === null && isList(inner)) object[field] = [];
    if (object[field] === undefined && optional) continue;
    const mismatch = findMismatch(object[field], inner, at ? `${at}.${field}` : field);
    if (mismatch) return mismatch;
  }
  return undefined;
}

function isList(shape: AnswerShape): shape is readonly [AnswerShape] {
  return Array.isArray(shape);
}
