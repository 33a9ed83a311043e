// The ways through the schemas that a CRD nests.
import type { SoundMaps } from '../../../../yaml/sound-maps';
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
const partsOf = heldThrough(...STRUCTURE);
const partsAndJunctorsOf = heldThrough(...STRUCTURE, ...JUNCTORS);

export function withAllNested(schema: Field): Field[] {
  return [schema, ...partsAndJunctorsOf(schema).flatMap(withAllNested)];
}

/** Checks a schema, and each in its structure. `check` must depend on nothing but the schema and what is in it. */
export function checkStructure<T>(root: Field, sound: SoundMaps, check: (schema: Field) => readonly T[]): T[] {
  const found: T[] = [];
  const visit = (schema: Field): void => {
    const before = found.length;
    sound.checkOnce(schema.node, [schema.partial], () => {
      for (const one of check(schema)) found.push(one);
      partsOf(schema).forEach(visit);
      return found.length === before;
    });
  };
  visit(root);
  return found;
}
