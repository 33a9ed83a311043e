// A CRD's rules of the form `self == oldSelf`. Apply sends a custom resource as a merge patch, which replaces lists.
import { isDeepStrictEqual } from 'node:util';
import type { Schema } from '../../../model/target/schema';
import { isAbsent } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { type ComparedField, isMap, memberOf, membersOf } from './compared-field';
import type { Difference } from './differences';
import type { Frozen } from './frozen';

const UNCHANGED = /^(?:self((?:\.\w+)*)==oldSelf\1|oldSelf((?:\.\w+)*)==self\2)$/;
/** CEL compares these by what they mean, not by how they are spelt. */
const PARSED_FORMATS = ['byte', 'date', 'date-time', 'duration'];

const freezing = new WeakMap<Schema, boolean>();

export function freezesFields(schema: Schema | undefined): boolean {
  if (!schema) return false;
  if (!freezing.has(schema)) {
    // This ends the walk of a schema that contains itself.
    freezing.set(schema, false);
    const { properties = {}, additionalProperties, items } = schema;
    const below = [...Object.values(properties), additionalProperties, items].filter((one) => typeof one === 'object');
    freezing.set(schema, frozenPaths(schema).length > 0 || below.some(freezesFields));
  }
  return freezing.get(schema) === true;
}

export function customResource(object: ComparedField): Frozen[] {
  const differences = frozenBelow(object)
    // The server ignores a manifest's status, and a rule is not evaluated for a field that comes or goes.
    .filter(({ keys, field, live }) => keys.length > 0 && keys[0] !== 'status' && field.isSet && live !== undefined)
    .flatMap(changesIn);
  const distinct = new Map(differences.map((one) => [JSON.stringify(one.at.field.path), one]));
  return [...distinct.values()].map((difference) => ({
    differences: [difference],
    rule: 'its CRD does not let it change',
    advice: 'make an object with a new name',
  }));
}

/** The keys from the rule's own field to the one that it holds still. */
function frozenPaths({ rules = [] }: Schema): string[][] {
  return rules.flatMap(({ rule }) => {
    const match = UNCHANGED.exec(rule.replace(/\s/g, ''));
    return match ? [(match[1] ?? match[2] ?? '').split('.').slice(1)] : [];
  });
}

function frozenBelow(at: ComparedField): ComparedField[] {
  const { schema, field, live } = at;
  if (!schema || live === undefined || !freezesFields(schema)) return [];
  const own = frozenPaths(schema).map((keys) => keys.reduce((parent, key) => parent.get(key), at));
  const below = [...field.entries.map(({ key }) => at.get(String(key))), ...itemsByKey(at)];
  return [...own, ...below.flatMap(frozenBelow)];
}

/** Only in a list with keys does the server know which old item a new one stands for. */
function itemsByKey(at: ComparedField): ComparedField[] {
  const keys = at.schema?.listType === 'map' ? at.schema.listMapKeys : undefined;
  if (!keys) return [];
  return at.field.items.map((item) => {
    const find = (list: unknown): unknown =>
      membersOf(list).find((old) =>
        keys.every((key) => item.get(key).isSet && item.get(key).value === memberOf(old, key)),
      );
    return at.item(item, find(at.live), find(at.applied));
  });
}

function changesIn(at: ComparedField): Difference[] {
  const { field, live, applied, schema } = at;
  const { node } = field;
  if (!schema || PARSED_FORMATS.includes(schema.format ?? '')) return [];
  if (!node || isAbsent(node)) {
    const mayReturn = schema.default !== undefined || schema.hidesDefaults === true;
    return field.isUnset && applied !== undefined && live !== undefined && !mayReturn ? [{ at, how: 'removed' }] : [];
  }
  if (node.type === 'unknown' || node.conditional || isDeepStrictEqual(valueOf(node), applied)) return [];
  if (live === undefined) return field.isSet ? [{ at, how: 'added' }] : [];
  if (node.type === 'scalar') {
    return typeof live === typeof node.value && live !== node.value ? [{ at, how: 'changed' }] : [];
  }
  if (node.type === 'list') return Array.isArray(live) ? changesInList(at, live) : [];
  const keys = [...field.entries.map(({ key }) => String(key)), ...(isMap(applied) ? Object.keys(applied) : [])];
  return isMap(live) ? [...new Set(keys)].flatMap((key) => changesIn(at.get(key))) : [];
}

function changesInList(at: ComparedField, live: readonly unknown[]): Difference[] {
  const { items, isClosed } = at.field;
  if (!isClosed || items.some(({ node }) => node?.conditional)) return [];
  if (items.length !== live.length) return [{ at, how: 'items' }];
  switch (at.schema?.listType) {
    case 'map':
      return itemsByKey(at).flatMap((item) => (item.live === undefined ? [] : changesIn(item)));
    case 'set':
      return items.some(({ value }) => value && !live.includes(value)) ? [{ at, how: 'items' }] : [];
    default:
      return items.flatMap((item, index) => changesIn(at.item(item, live[index], undefined)));
  }
}
