import { propertyOf, type Schema } from '../../../model/schema/schema';
import { Rewrite } from '../../../yaml/edit/rewrite';
import type { SpanEdit } from '../../../yaml/text';
import { entryOf, isAbsent, type YamlDocument, type YamlEntry, type YamlNode } from '../../../yaml/tree';
import { pathOf, type Place } from './place';
import { hasType } from './wrong-type';

/** As far as a pod's fields lie below a CronJob's spec. */
const FARTHEST = 4;
/** A name that many fields share, such as `name`, says nothing of where it belongs. */
const MOST_HOMES = 3;

/** A map that declares the field. It need not be written yet. */
export interface Home {
  readonly schema: Schema;
  /** Empty for the object itself. */
  readonly path: string;
  /** The deepest node on the way that is written, and the keys that lead on from it. None, if the way is not clear. */
  readonly node: YamlNode | undefined;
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

export function moveEdits(document: YamlDocument, from: YamlNode, key: string, home: Home): SpanEdit[] | undefined {
  if (from.type !== 'map' || home.node?.type !== 'map') return undefined;
  const rewrite = new Rewrite(document);
  const [first, ...rest] = [...home.unwritten, key];
  const nested = rest.reduceRight<unknown>((value, outer) => ({ [outer]: value }), rewrite.move(from, key));
  rewrite.set(home.node, first, nested);
  return rewrite.edits();
}

function asHome(place: Place): Home {
  return { schema: place.schema, path: pathOf(place), node: place.node, unwritten: [] };
}

function homesIn(outer: Home): Home[] {
  return Object.entries(outer.schema.properties ?? {}).flatMap(([key, field]): Home | [] => {
    const schema = field.items ?? field;
    if (key === 'status' || !schema.properties) return [];
    const path = outer.path ? `${outer.path}.${key}` : key;
    const written = outer.unwritten.length === 0 ? entryOf(outer.node, key)?.value : undefined;
    if (field.items) {
      const only = written?.type === 'list' && written.items.length === 1 ? written.items[0] : undefined;
      return { schema, path: `${path}[${only ? 0 : ''}]`, node: only, unwritten: [] };
    }
    if (isAbsent(written)) return { schema, path, node: outer.node, unwritten: [...outer.unwritten, key] };
    return { schema, path, node: written, unwritten: [] };
  });
}
