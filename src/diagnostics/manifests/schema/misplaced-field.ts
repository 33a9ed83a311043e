import { ValueAt } from '../../../model/change';
import type { Proposal } from '../../../model/rule';
import { fieldOf, propertyOf, type Schema } from '../../../model/target/schema';
import { entryOf, isAbsent, keyOf, type Path, type YamlEntry, type YamlNode } from '../../../yaml/tree';
import { describePath, pathOf, type Place } from './place';
import { hasType } from './wrong-type';

/** How many levels up or down are searched: enough to get from a CronJob's spec to its pod's fields. */
const FARTHEST = 4;
/** If more maps than this declare the key, as with `name`, no place is suggested. */
const MOST_HOMES = 3;

/** A map that declares the field. It need not be written yet. */
export interface Home {
  readonly schema: Schema;
  /** Its path as a message gives it. Empty for the object itself. */
  readonly name: string;
  /**
   * The deepest written node on the way to it, that node's path, and the keys from there. No node if there are several.
   */
  readonly node: YamlNode | undefined;
  readonly path: Path;
  readonly unwritten: readonly string[];
}

/** The nearest map, above or below the entry's own, in which it would be right. */
export function homeOf(entry: YamlEntry, place: Place): Home | undefined {
  const takes = ({ schema, node, unwritten }: Home): boolean =>
    fits(entry, propertyOf(schema, entry.key)) && (unwritten.length > 0 || !entryOf(node, entry.key));
  let above = place.parent;
  let below = [asHome(place)];
  for (let distance = 1; distance <= FARTHEST; distance++) {
    while (above?.node.type === 'list') above = above.parent;
    if (above && takes(asHome(above))) return asHome(above);
    above = above?.parent;
    below = below.flatMap(homesIn);
    const homes = below.filter(takes);
    if (homes.length > 0) return homes.length <= MOST_HOMES ? homes[0] : undefined;
  }
  return undefined;
}

export function fits({ value }: YamlEntry, schema: Schema | undefined): boolean {
  return schema !== undefined && (value.type === 'unknown' || isAbsent(value) || hasType(value, schema));
}

export function moveFix(title: string, entry: YamlEntry, from: Place, home: Home): Proposal | undefined {
  if (home.node?.type !== 'map') return undefined;
  const [first, ...rest] = [...home.unwritten, entry.key];
  const moved = new ValueAt([...pathOf(from), keyOf(entry)], 'move');
  const value = rest.reduceRight<unknown>((inner, key) => ({ [key]: inner }), moved);
  const confidential = mayHoldSecret(entry.value, propertyOf(home.schema, entry.key));
  return { title, changes: [{ op: 'set', path: [...home.path, first], value }], safe: false, confidential };
}

/** Any free text may be a password. A field of numbers, booleans, quantities or fixed words holds none. */
function mayHoldSecret(node: YamlNode, schema: Schema | undefined): boolean {
  if (node.type === 'map') return node.entries.some(({ key, value }) => mayHoldSecret(value, fieldOf(schema, key)));
  if (node.type === 'list') return node.items.some((item) => mayHoldSecret(item, schema?.items));
  const { type = '', format, enum: words } = schema ?? {};
  return !['integer', 'number', 'boolean'].includes(type) && format !== 'quantity' && !words;
}

function asHome(place: Place): Home {
  return { schema: place.schema, name: describePath(place), node: place.node, path: pathOf(place), unwritten: [] };
}

function homesIn(outer: Home): Home[] {
  return Object.entries(outer.schema.properties ?? {}).flatMap(([key, field]): Home | [] => {
    const schema = field.items ?? field;
    if (key === 'status' || !schema.properties) return [];
    const name = outer.name ? `${outer.name}.${key}` : key;
    const written = outer.unwritten.length === 0 ? entryOf(outer.node, key)?.value : undefined;
    if (field.items) {
      const only = written?.type === 'list' && written.items.length === 1 ? written.items[0] : undefined;
      return { schema, name: `${name}[${only ? 0 : ''}]`, node: only, path: [...outer.path, key, 0], unwritten: [] };
    }
    if (isAbsent(written)) return { ...outer, schema, name, unwritten: [...outer.unwritten, key] };
    return { schema, name, node: written, path: [...outer.path, key], unwritten: [] };
  });
}
