import type { Change } from '../../../model/change';
import type { Proposal } from '../../../model/rule';
import type { Schema } from '../../../model/target/schema';
import type { YamlNode, YamlScalar } from '../../../yaml/tree';
import { listOf } from '../../text/lists';
import { describeNativeFault } from '../formats/openapi-formats';
import { nameOf, pathOf, type Place, report, type Walk } from './place';

const TYPE_NAMES = new Map([
  ['object', 'a map'],
  ['array', 'a list'],
  ['string', 'a string'],
  ['integer', 'an integer'],
  ['number', 'a number'],
  ['boolean', 'a boolean'],
]);

/** Text that reads as the same number or boolean without its quotes. `010` would not: it is octal. */
const PLAIN_LITERAL = /^(true|false|-?(0|[1-9]\d{0,14})(\.\d{1,15})?)$/;

/** The JSON types that a schema takes: none if it takes any. */
export function typesOf({ type = '', types }: Schema): readonly string[] {
  return types ?? (TYPE_NAMES.has(type) ? [type] : []);
}

export function hasType(node: YamlNode, schema: Schema): boolean {
  const actual = typeOf(node);
  if (actual === schema.type) return true;
  const types = typesOf(schema);
  return types.length === 0 || types.includes(actual) || (actual === 'integer' && types.includes('number'));
}

function typeOf(node: YamlNode): string {
  if (node.type !== 'scalar') return node.type === 'map' ? 'object' : 'array';
  if (node.value === null) return 'null';
  return Number.isInteger(node.value) ? 'integer' : typeof node.value;
}

/** The message never repeats the value, which may be a password. */
export function reportWrongType(place: Place, walk: Walk): void {
  const { node, schema } = place;
  const wanted = listOf(typesOf(schema).map(nameOfType), 'or');
  const fix = node.type === 'scalar' ? quotingFix(node, place) : undefined;
  const fact = `${nameOf(place, walk)} must be ${wanted}, not ${nameOfType(typeOf(node))}.`;
  report(walk, place, { code: 'wrong-type', message: fact + adviceFor(place, fix), fixes: fix ? [fix] : [] });
}

function nameOfType(type: string): string {
  return TYPE_NAMES.get(type) ?? type;
}

function adviceFor({ node, schema: { type, format }, parent, step }: Place, fix: Proposal | undefined): string {
  if (fix) return ` ${fix.title}.`;
  if (format === 'byte' && node.type === 'scalar') {
    return parent?.step === 'data' ? ' Encode it in base64, or move it to stringData.' : ' Encode it in base64.';
  }
  if (step === 'matchLabels' && type === 'string')
    return ' This selector takes the labels directly, without matchLabels.';
  return node.type === 'map' && type === 'array' && !node.flow ? ' Start each item with "- ".' : '';
}

function quotingFix(node: YamlScalar, place: Place): Proposal | undefined {
  const { schema } = place;
  const path = pathOf(place);
  const fixTo = (title: string, value: string | number | boolean, change: Change): Proposal | undefined =>
    hasType({ ...node, value }, schema) && !describeNativeFault(value, schema)
      ? { title, changes: [change], safe: true }
      : undefined;
  // In quotes, 1234 would pass as base64, and stand for three other bytes.
  if (node.value === null || node.alias || schema.format === 'byte') return undefined;
  // The spelling is kept: `1.10` and `yes` must not become "1.1" and "true".
  if (typeof node.value !== 'string')
    return fixTo('Quote the value', node.spelling ?? String(node.value), { op: 'quote', path });
  if (!PLAIN_LITERAL.test(node.value)) return undefined;
  const value = JSON.parse(node.value) as number | boolean;
  return fixTo('Remove the quotes', value, { op: 'set', path, value });
}
