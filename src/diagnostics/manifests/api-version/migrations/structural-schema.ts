import {
  isAbsent,
  itemsOf,
  keyOf,
  nodeAt,
  stringAt,
  type YamlEntry,
  type YamlMap,
  type YamlNode,
} from '../../../../yaml/tree';
import { valueOf } from '../../../../yaml/value';
import { mapAt, type Migration } from './migration';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
const ANY_VALUE = { [PRESERVE]: true };
export const ANY_OBJECT = { type: 'object', ...ANY_VALUE };

const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'];
/** Inside a junctor a schema may constrain values, but say nothing of their structure. */
const STRUCTURE = /^(type|description|title|default|nullable|additionalProperties|x-kubernetes-(?!validations).*)$/;

interface Options {
  /** The CRD dropped unknown fields already. */
  readonly prunes: boolean;
}

/** Gives a CRD's schema the form that v1 demands, so that it still accepts and keeps all that it did. */
export function makeStructural(root: YamlMap, migration: Migration, options: Options): void {
  migration.addAbove(root, 'properties');
  migration.fillIn(root, { type: 'object' });
  migration.remove(root, 'additionalProperties');
  if (!options.prunes) migration.fillIn(root, ANY_VALUE);
  dropStructuralJunctors(root, migration);

  const properties = mapAt(root, 'properties');
  if (!properties) return;
  for (const entry of properties.entries) {
    const { key, value } = entry;
    if (value.type === 'map' && key === 'metadata') trimMetadata(value, migration);
    else if (value.type === 'map' && /^(apiVersion|kind)$/.test(key)) migration.fillIn(value, { type: 'string' });
    else migrateProperty(properties, entry, migration, options);
  }
}

function migrateProperty(properties: YamlMap, entry: YamlEntry, migration: Migration, options: Options): void {
  if (entry.value.type === 'map') migrateSchema(entry.value, migration, options);
  if (isAbsent(entry.value)) migration.set(properties, keyOf(entry), ANY_VALUE);
}

function migrateSchema(schema: YamlMap, migration: Migration, options: Options): void {
  if (isIntOrString(schema, migration)) return;
  dropStructuralJunctors(schema, migration);

  const [properties, values] = [mapAt(schema, 'properties'), mapAt(schema, 'additionalProperties')];
  const implied = (properties ?? values) ? 'object' : mapAt(schema, 'items') && 'array';
  const type = stringAt(schema, 'type') ?? implied;
  migration.addAbove(schema, 'properties');
  if (type) migration.fillIn(schema, { type });
  if (!type || (type === 'object' && !values && !options.prunes)) migration.fillIn(schema, ANY_VALUE);

  if (properties) for (const entry of properties.entries) migrateProperty(properties, entry, migration, options);
  for (const inner of [values, mapAt(schema, 'items')]) if (inner) migrateSchema(inner, migration, options);
  if (type === 'array' && migration.lacks(schema, 'items')) migration.set(schema, 'items', ANY_VALUE);
  defaultProtocolKey(schema, migration);
}

/** Marks a choice of integer and string as v1 spells it. */
function isIntOrString(schema: YamlMap, migration: Migration): boolean {
  const typesIn = (junctor: string): unknown[] =>
    itemsOf(nodeAt(schema, junctor)).map((choice) => stringAt(choice, 'type'));
  const isMarked = valueOf(nodeAt(schema, INT_OR_STRING)) === true;
  const junctor = ['anyOf', 'oneOf'].find((key) => typesIn(key).sort().join() === 'integer,string');
  if (!junctor || nodeAt(schema, 'type')) return isMarked;
  if (isMarked && typesIn('anyOf').join() === 'integer,string') return true;
  migration.remove(schema, junctor);
  migration.set(schema, INT_OR_STRING, true);
  return true;
}

function dropStructuralJunctors(schema: YamlMap, migration: Migration): void {
  for (const junctor of JUNCTORS) {
    if (choicesOf(schema, junctor).every((choice) => constrainsOnly(choice, schema))) continue;
    migration.remove(schema, junctor);
    migration.say(`drops each ${junctor} that v1 cannot hold`);
  }
}

function choicesOf(schema: YamlNode, junctor: string): readonly YamlNode[] {
  const node = nodeAt(schema, junctor);
  return node?.type === 'map' ? [node] : itemsOf(node);
}

/** Whether a junctor's schema only constrains what the schema outside it declares. */
function constrainsOnly(inner: YamlNode, outer: YamlNode | undefined): boolean {
  if (inner.type !== 'map') return true;
  if (!outer || inner.entries.some(({ key }) => STRUCTURE.test(key))) return false;
  const items = nodeAt(inner, 'items');
  const properties = mapAt(inner, 'properties')?.entries ?? [];
  return (
    (!items || constrainsOnly(items, nodeAt(outer, 'items'))) &&
    properties.every(({ key, value }) => constrainsOnly(value, nodeAt(outer, 'properties', key))) &&
    JUNCTORS.every((junctor) => choicesOf(inner, junctor).every((choice) => constrainsOnly(choice, outer)))
  );
}

/** Of the object's own metadata, v1 lets a schema speak only of the name. */
function trimMetadata(metadata: YamlMap, migration: Migration): void {
  migration.fillIn(metadata, { type: 'object' });
  const properties = mapAt(metadata, 'properties');
  const names = properties?.entries.filter(({ key }) => key === 'name' || key === 'generateName') ?? [];
  for (const { key } of metadata.entries) {
    if (key === 'type' || (key === 'properties' && names.length > 0)) continue;
    migration.remove(metadata, key);
    if (key !== 'description') migration.say('drops the schema of metadata');
  }
  if (!properties || names.length === 0) return;
  for (const entry of properties.entries) {
    if (names.includes(entry) && entry.value.type === 'map') {
      migration.fillIn(entry.value, { type: 'string' });
    } else {
      migration.remove(properties, keyOf(entry));
      migration.say('drops the schema of metadata');
    }
  }
}

/** A list's key must be required or have a default. Generated schemas of ports left out that of `protocol`. */
function defaultProtocolKey(list: YamlMap, migration: Migration): void {
  const names = (...path: string[]): unknown[] => itemsOf(nodeAt(list, ...path)).map(valueOf);
  const protocol = mapAt(list, 'items', 'properties', 'protocol');
  if (!protocol || !isAbsent(nodeAt(protocol, 'default'))) return;
  if (names('x-kubernetes-list-map-keys').includes('protocol') && !names('items', 'required').includes('protocol')) {
    migration.fillIn(protocol, { default: 'TCP' });
  }
}
