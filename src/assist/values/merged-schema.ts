import { groupBy } from '../../model/group-by';
import { fieldOf, type Schema } from '../../model/target/schema';

/** All that any of the schemas says. The first has the say on the default, and the last on the type. */
export function merged(some: readonly (Schema | undefined)[]): Schema | undefined {
  const schemas = some.filter((schema) => schema !== undefined);
  if (schemas.length < 2) return schemas[0];
  const { type, types, format, definition } = schemas.findLast((schema) => schema.type ?? schema.types) ?? {};
  const choices = new Set(schemas.flatMap((schema) => schema.enum ?? []));
  let properties: Schema['properties'];
  // The children are merged when they are asked for, since a schema may refer to itself.
  return {
    ...{ type, types, format, definition },
    description: [...new Set(schemas.flatMap(({ description }) => description ?? []))].join('\n\n') || undefined,
    default: schemas.find((schema) => schema.default !== undefined)?.default,
    enum: choices.size > 0 ? [...choices] : undefined,
    required: schemas.flatMap(({ required }) => required ?? []),
    get properties() {
      return (properties ??= mergedProperties(schemas));
    },
    get additionalProperties() {
      return merged(
        schemas.map(({ additionalProperties: others }) => (typeof others === 'object' ? others : undefined)),
      );
    },
    get items() {
      return merged(schemas.map(({ items }) => items));
    },
  };
}

export function schemaAt(root: Schema | undefined, path: readonly (string | number)[]): Schema | undefined {
  return path.reduce((schema, step) => (typeof step === 'number' ? schema?.items : fieldOf(schema, step)), root);
}

function mergedProperties(schemas: readonly Schema[]): Schema['properties'] {
  const all = schemas.flatMap(({ properties }) => Object.entries(properties ?? {}));
  const byKey = [...groupBy(all, ([key]) => [key])];
  if (byKey.length === 0) return undefined;
  return Object.fromEntries(byKey.map(([key, entries]) => [key, merged(entries.map(([, schema]) => schema)) ?? {}]));
}
