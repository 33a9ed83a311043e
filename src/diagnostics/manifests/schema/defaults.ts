import type { Schema } from '../../../model/target/schema';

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
