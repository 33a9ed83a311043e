// The ways through the schemas that a CRD nests.
import { entryOf } from '../../../../yaml/tree';
import type { Field } from '../engine/field';
import { fieldsAt } from '../engine/paths';

/** Most of a CRD's thousands of schemas have only a type and a description, so rules about other keywords skip them. */
export function writes(...keys: string[]): (schema: Field) => boolean {
  return ({ node }) => keys.some((key) => entryOf(node, key));
}

/** The schemas that a schema holds directly through `paths`. */
function heldThrough(...paths: string[]): (schema: Field) => Field[] {
  const holdsAny = writes(...paths.map((path) => path.replace(/\W+$/, '')));
  return (schema) =>
    holdsAny(schema) ? paths.flatMap((path) => fieldsAt(schema, path)).filter(({ node }) => node?.type === 'map') : [];
}

const STRUCTURE = ['properties.*', 'items', 'additionalProperties'];
export const JUNCTORS = ['allOf[]', 'anyOf[]', 'oneOf[]', 'not'];
export const partsOf = heldThrough(...STRUCTURE);
const partsAndJunctorsOf = heldThrough(...STRUCTURE, ...JUNCTORS);

export function withAllNested(schema: Field): Field[] {
  return [schema, ...partsAndJunctorsOf(schema).flatMap(withAllNested)];
}
