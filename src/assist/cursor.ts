import { splitApiVersion } from '../model/target/discovery';
import { fieldOf, type Schema } from '../model/target/schema';
import type { Target } from '../model/target/target';
import type { Span } from '../yaml/text';
import { stringAt, type YamlEntry, type YamlMap, type YamlNode } from '../yaml/tree';

/** The key or the value at an offset, beside its schema. */
export interface Cursor {
  /** The nearest entry, and the map that holds it. */
  readonly entry: YamlEntry;
  readonly map: YamlMap;
  readonly mapSchema: Schema | undefined;
  /** The map is a whole object: a document, an item of a List, or one embedded in another. */
  readonly isObject: boolean;
  /** The nearest whole object. */
  readonly object: YamlMap;
  /** Absent on the key. It is the entry's value, or an item of that. */
  readonly value?: YamlNode;
  readonly valueSchema: Schema | undefined;
}

type FieldLookup = (schema: Schema | undefined, key: string, map: YamlMap, target: Target) => Schema | undefined;

/** `rootSchema` is for a document that is no object. */
export function cursorAt(
  root: YamlNode | undefined,
  offset: number,
  target: Target,
  rootSchema?: Schema,
  lookUp: FieldLookup = fieldOf,
): Cursor | undefined {
  const holds = ({ start, end }: Span): boolean => start <= offset && offset <= end;
  let cursor: Cursor | undefined;
  let node = root;
  let schema = rootSchema;
  while (node?.type === 'map' || node?.type === 'list') {
    if (node.type === 'list') {
      [node, schema] = [node.items.findLast(({ span }) => holds(span)), schema?.items];
      continue;
    }
    const entry = node.entries.findLast(({ keySpan, value }) => holds(keySpan) || holds(value.span));
    if (!entry) return undefined;
    const isObject = !rootSchema && (!cursor || isListItem(cursor) || isEmbedded(node, schema));
    const mapSchema = isObject ? (schemaOfObject(node, target) ?? schema) : schema;
    schema = lookUp(mapSchema, entry.key, node, target);
    const object: YamlMap = isObject || !cursor ? node : cursor.object;
    cursor = { entry, map: node, mapSchema, isObject, object, valueSchema: schema };
    if (holds(entry.keySpan)) return cursor;
    node = entry.value;
  }
  return cursor && node && { ...cursor, value: node, valueSchema: schema };
}

function isListItem({ entry, map, isObject }: Cursor): boolean {
  return isObject && entry.key === 'items' && stringAt(map, 'kind')?.endsWith('List') === true;
}

function isEmbedded(map: YamlMap, schema: Schema | undefined): boolean {
  if (!schema || schema.additionalProperties) return false;
  const takesAny = schema.preservesUnknownFields === true || !schema.properties;
  return takesAny && stringAt(map, 'apiVersion') !== undefined && stringAt(map, 'kind') !== undefined;
}

/** A template may give an apiVersion for each of several clusters. The first that has a schema counts. */
export function schemaOfObject(object: YamlMap, target: Target): Schema | undefined {
  const kind = stringAt(object, 'kind');
  for (const { key, value } of object.entries) {
    const apiVersion = key === 'apiVersion' ? stringAt(value) : undefined;
    if (!apiVersion || !kind) continue;
    const { group, version } = splitApiVersion(apiVersion);
    const schema = target.schemaOf(apiVersion, kind) ?? target.workspaceDefinitionOf(group, kind)?.schemaOf(version);
    if (schema) return schema;
  }
  return undefined;
}
