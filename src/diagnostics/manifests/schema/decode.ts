import { fieldOf, type Schema } from '../../../model/target/schema';
import { isLarge, SoundMaps } from '../../../yaml/sound-maps';
import {
  isAbsent,
  type YamlEntry,
  type YamlList,
  type YamlMap,
  type YamlNode,
  type YamlScalar,
} from '../../../yaml/tree';
import { nodeOf } from '../../../yaml/value';
import { describeNativeFault } from '../formats/openapi-formats';
import { meantQuantity } from '../formats/quantity';
import { respellFix } from './choices';
import { defaultedFieldsOf } from './defaults';
import { inputsOf, nameOf, pathOf, type Place, placeOfEntry, placeOfItem, report, type Walk } from './place';
import { reportUnknownField } from './unknown-field';
import { hasType, reportWrongType } from './wrong-type';

const STEPS_PER_DEFAULT = 20;

/** What `additionalProperties: true` lets a CRD's map hold: any value, but no field within it. */
const FIELDLESS: Schema = {
  nullable: true,
  get items() {
    return FIELDLESS;
  },
};

/**
 * Reports unknown fields and wrong types, and returns the value that the server goes on to validate: without nulls,
 * and with a CRD's defaults. What was reported is unknown in it, so that one slip gives one finding.
 */
export function decode(place: Place, walk: Walk): YamlNode {
  const { node, schema } = place;
  if (node.type === 'unknown') return node;
  if (isAbsent(node) && (place.native || schema.nullable)) return node;
  if (!hasType(node, schema)) {
    reportWrongType(place, walk);
    return unknownFor(node);
  }
  if (node.type === 'map') return (place.native && isLarge(node) ? decodeMapOnce : decodeMap)(node, place, walk);
  return node.type === 'list' ? decodeList(node, place, walk) : decodeScalar(node, place, walk);
}

function decodeScalar(scalar: YamlScalar, place: Place, walk: Walk): YamlNode {
  const { native, schema } = place;
  // The server stores a custom resource's integer that overflows its format, and then its controller cannot read it.
  const wanted = schema.format && (native || schema.type === 'integer') && describeNativeFault(scalar.value, schema);
  if (!wanted) return scalar;
  const message = `${nameOf(place, walk)} must be ${wanted}.`;
  const meant = schema.format === 'quantity' && meantQuantity(String(scalar.value));
  const fixes = meant ? [respellFix(pathOf(place), meant)] : undefined;
  report(walk, place, { code: 'invalid-value', severity: native ? 'error' : 'warning', message, fixes });
  return native ? unknownFor(scalar) : scalar;
}

function unknownFor({ span, conditional }: YamlNode): YamlNode {
  return { type: 'unknown', source: '', span, conditional };
}

const DECODED_AS_WRITTEN = new SoundMaps();

function decodeMapOnce(map: YamlMap, place: Place, walk: Walk): YamlMap {
  const before = walk.problems.length;
  let decoded = map;
  DECODED_AS_WRITTEN.checkOnce(map, inputsOf(place, walk), () => {
    decoded = decodeMap(map, place, walk);
    return decoded === map && walk.problems.length === before;
  });
  return decoded;
}

function decodeMap(map: YamlMap, place: Place, walk: Walk): YamlMap {
  const entries: YamlEntry[] = [];
  let { open } = map;
  const prunesValues = place.schema.additionalProperties === true && !place.native && !preservesUnknownFields(place);
  for (const entry of map.entries) {
    const schema = fieldOf(place.schema, entry.key) ?? (prunesValues ? FIELDLESS : undefined);
    if (!schema) {
      if (takesAnyField(place)) entries.push(entry);
      else open = reportUnknownField(entry, place, walk) || open;
    } else if (!isAbsent(entry.value) || schema.nullable) {
      const value = decode(placeOfEntry(place, entry, schema), walk);
      entries.push(value === entry.value ? entry : { ...entry, value });
    } else if (entry.value.conditional) {
      // In a template, the key's value may be written after the end of the conditional.
      open = true;
    }
  }
  if (!place.native && !walk.object.partial) entries.push(...defaultsOf(place, entries, walk));
  // Past the budget, a field that looks missing may have a default.
  open ||= walk.budget.exhausted;
  return open === map.open && isSame(entries, map.entries) ? map : { ...map, entries, open };
}

function decodeList(list: YamlList, place: Place, walk: Walk): YamlList {
  const schema = place.schema.items;
  if (!schema) return list;
  // Go reads a null among structs as an empty one. In a template, the item may be written further down.
  const empty = schema.properties && !walk.object.templated ? {} : undefined;
  const forNull = place.native ? empty : schema.nullable ? undefined : schema.default;
  const items = list.items.map((item, index) => {
    const read = isAbsent(item) && forNull !== undefined ? nodeOf(forNull, item.span) : item;
    return decode(placeOfItem(place, read, index, schema), walk);
  });
  return isSame(items, list.items) ? list : { ...list, items };
}

/** Most values are decoded as they are written, and need no copy. */
function isSame<T>(decoded: readonly T[], written: readonly T[]): boolean {
  return decoded.length === written.length && decoded.every((one, index) => one === written[index]);
}

function defaultsOf(place: Place, present: readonly YamlEntry[], walk: Walk): YamlEntry[] {
  const defaults: YamlEntry[] = [];
  for (const [key, schema] of defaultedFieldsOf(place.schema)) {
    if (present.some((entry) => entry.key === key)) continue;
    // A default list may hold maps with default lists, and so double with each level.
    if (!walk.budget.spend(STEPS_PER_DEFAULT + JSON.stringify(schema.default).length)) break;
    const { span } = place.node;
    const entry = { key, keySpan: span, value: nodeOf(schema.default, span) };
    // A default has defaults of its own. If it has faults, they are the CRD's.
    defaults.push({ ...entry, value: decode(placeOfEntry(place, entry, schema), { ...walk, problems: [] }) });
  }
  return defaults;
}

function takesAnyField(place: Place): boolean {
  const { schema, parent, native } = place;
  if (schema.additionalProperties === true || preservesUnknownFields(place)) return true;
  if (schema.dropsUnknownFields || schema === FIELDLESS) return false;
  // In a CRD, an object with no properties refuses every field. In a built-in kind, its fields are just not published.
  return schema.type !== 'object' || (!schema.properties && (native || !parent));
}

/** On a list, x-kubernetes-preserve-unknown-fields applies to its items too. */
function preservesUnknownFields({ schema, parent, step }: Place): boolean {
  if (schema.preservesUnknownFields) return true;
  return parent !== undefined && typeof step === 'number' && preservesUnknownFields(parent);
}
