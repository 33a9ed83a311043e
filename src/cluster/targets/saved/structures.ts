// What the rules need of an OpenAPI document: the schemas that its kinds reach, without their prose.
import type { ServedKind } from '../../../model/target/discovery';
import { asObject, asObjects, type JsonObject } from '../../../model/target/json';
import { definitionsIn, typesDefinedBy } from '../../../model/target/openapi';

const PROSE = new Set(['description', 'title', 'example', 'externalDocs']);
const WITH_SCHEMAS = new Set(['items', 'additionalProperties', 'not', 'allOf', 'anyOf', 'oneOf']);

/** By name. */
export function structuresOf(openApi: unknown, kinds: readonly ServedKind[]): Map<string, unknown> {
  const definitions = definitionsIn(openApi);
  const served = new Set(kinds.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`));
  // The set grows while it is walked.
  const reached = new Set(
    Object.keys(definitions).filter((name) => typesDefinedBy(definitions[name]).some((type) => served.has(type))),
  );
  const structureOf = (written: unknown): unknown => {
    const schema = asObject(written);
    if (!schema) return asObjects(written)?.map(structureOf) ?? written;
    if (typeof schema.$ref === 'string') reached.add(schema.$ref.slice(schema.$ref.lastIndexOf('/') + 1));
    const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !PROSE.has(keyword)));
    return mapValues(kept, (value, keyword) => {
      if (keyword === 'properties') return mapValues(asObject(value) ?? {}, structureOf);
      return WITH_SCHEMAS.has(keyword) ? structureOf(value) : value;
    });
  };
  const structures = new Map<string, unknown>();
  for (const name of reached)
    if (Object.hasOwn(definitions, name)) structures.set(name, structureOf(definitions[name]));
  return structures;
}

function mapValues(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
