import { secretScalars } from '../../diagnostics/text/secret-values';
import { asObject, asObjects, asString, type JsonObject } from '../../model/target/json';
import type { Schema } from '../../model/target/schema';
import { nodeAt } from '../../yaml/tree';
import { nodeOf } from '../../yaml/value';
import { masked } from './defaults';
import { merged } from './merged-schema';

/**
 * A values.schema.json, as all that may be written: the alternatives of `anyOf` and its like are merged. A reference to
 * another document is not followed. `required` is left out, since the chart's defaults may supply what it names.
 */
export function schemaOfJson(text: string): Schema | undefined {
  const top = parsed(text);
  const link = (written: readonly unknown[], keys: readonly string[]): Schema | undefined => {
    const parts = new Set(written.map(asObject));
    for (const part of parts) for (const other of part ? includedBy(part, top) : []) parts.add(other);
    return merged([...parts].map((part) => part && own(part, keys)));
  };
  const own = (json: JsonObject, keys: readonly string[]): Schema => ({
    type: asString(json.type),
    types: Array.isArray(json.type) ? json.type.flatMap((type) => asString(type) ?? []) : undefined,
    description: asString(json.description) ?? asString(json.title),
    default: json.default === undefined ? undefined : maskedAt(keys, json.default),
    enum: Array.isArray(json.enum) ? json.enum : json.const === undefined ? undefined : [json.const],
    get properties() {
      const entries = Object.entries(asObject(json.properties) ?? {});
      if (entries.length === 0) return undefined;
      return Object.fromEntries(entries.map(([key, schema]) => [key, link([schema], [...keys, key]) ?? {}]));
    },
    get additionalProperties() {
      return link([json.additionalProperties, ...Object.values(asObject(json.patternProperties) ?? {})], keys);
    },
    get items() {
      return link([json.items].flat(), keys);
    },
  });
  return link([top], []);
}

/** Helm has its own complaint about a schema that is no JSON. */
function parsed(text: string): JsonObject | undefined {
  try {
    return asObject(JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function includedBy(json: JsonObject, top: JsonObject | undefined): (JsonObject | undefined)[] {
  const [anchor, ...steps] = asString(json.$ref)?.split('/') ?? [];
  return [
    anchor === '#' ? asObject(steps.reduce<unknown>(below, top)) : undefined,
    ...[json.allOf, json.anyOf, json.oneOf].flatMap((schemas) => asObjects(schemas) ?? []),
    ...[json.then, json.else].map(asObject),
  ];
}

/** One step of a JSON pointer, which escapes `/` and `~`. */
function below(json: unknown, step: string): unknown {
  return Array.isArray(json) ? json[Number(step)] : asObject(json)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')];
}

/** The keys above a value tell whether it is a password. */
function maskedAt(keys: readonly string[], value: unknown): unknown {
  const root = nodeOf(keys.reduceRight((inner, key) => ({ [key]: inner }), value));
  return masked(nodeAt(root, ...keys) ?? root, new Set(secretScalars(root)));
}
