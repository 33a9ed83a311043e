import type { Schema } from '../../../model/schema/schema';
import type { Span } from '../../../yaml/text';
import type { YamlNode } from '../../../yaml/tree';

const defaultedFields = new WeakMap<Schema, readonly [string, Schema][]>();

/** Found once for each schema, since most have many fields and no default. */
export function defaultedFieldsOf(schema: Schema): readonly [string, Schema][] {
  const fields =
    defaultedFields.get(schema) ??
    // The default of a Go type is only its zero value.
    Object.entries(schema.properties ?? {}).filter(([, field]) => field.default !== undefined && !field.definition);
  defaultedFields.set(schema, fields);
  return fields;
}

/** A default as if it were written at the span. */
export function nodeOf(value: unknown, span: Span): YamlNode {
  const placed = { span, conditional: false };
  if (value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
    return { ...placed, type: 'scalar', value, style: 'plain' };
  }
  if (typeof value !== 'object') return { ...placed, type: 'unknown', source: '' };
  const collection = { ...placed, flow: true, open: false };
  if (Array.isArray(value)) return { ...collection, type: 'list', items: value.map((item) => nodeOf(item, span)) };
  const entries = Object.entries(value).map(([key, field]) => ({ key, keySpan: span, value: nodeOf(field, span) }));
  return { ...collection, type: 'map', entries };
}
