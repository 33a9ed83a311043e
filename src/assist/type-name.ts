import { typesOf } from '../diagnostics/manifests/schema/wrong-type';
import type { Schema } from '../model/target/schema';

/** Limits the depth, since a schema may refer to itself. */
const DEEPEST = 4;

/** Such as `integer`, `list of Container` or `map of string`. */
export function typeNameOf(schema: Schema, depth = 0): string {
  const { type, format, items, additionalProperties: values } = schema;
  if (items && depth < DEEPEST) return `list of ${typeNameOf(items, depth + 1)}`;
  if (typeof values === 'object' && depth < DEEPEST) return `map of ${typeNameOf(values, depth + 1)}`;
  if (format === 'quantity') return format;
  const definition = definitionNameOf(schema);
  if (definition && schema.properties) return definition;
  if (type === 'string' && format) return `string (${format})`;
  return typesOf(schema).join(' or ') || 'any';
}

/** The Go type's own name, such as `Container`. */
export function definitionNameOf({ definition }: Schema): string | undefined {
  return definition?.slice(definition.lastIndexOf('.') + 1);
}
