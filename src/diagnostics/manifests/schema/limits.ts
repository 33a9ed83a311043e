import type { Limits, Schema } from '../../../model/target/schema';
import type { YamlNode } from '../../../yaml/tree';
import { plural } from '../../text/plural';
import { describeFormatFault } from '../formats/openapi-formats';
import { compilePattern } from '../formats/patterns';

/**
 * Completes "NAME must …" with the first format, pattern, bound, length or count that a custom resource's value breaks.
 */
export function describeBrokenLimit(node: YamlNode, schema: Schema, complete: boolean): string | undefined {
  if (node.type === 'unknown') return undefined;
  if (node.type === 'scalar') {
    if (typeof node.value === 'string') return describeText(node.value, schema);
    return typeof node.value === 'number' ? describeNumber(node.value, schema) : undefined;
  }
  const isList = node.type === 'list';
  const [least = 0, most = Infinity] = isList
    ? [schema.minItems, schema.maxItems]
    : [schema.minProperties, schema.maxProperties];
  if (least === 0 && most === Infinity) return undefined;
  const members = isList ? node.items : node.entries.map(({ value }) => value);
  const noun = isList ? 'item' : 'field';
  if (complete && !node.open && members.length < least) return `have at least ${plural(least, noun)}`;
  const certain = members.filter(({ conditional }) => !conditional).length;
  return certain > most ? `have at most ${plural(most, noun)}` : undefined;
}

function describeText(
  text: string,
  { format, pattern, minLength = 0, maxLength = Infinity }: Schema,
): string | undefined {
  const wanted = format && describeFormatFault(text, format);
  if (wanted) return `be ${wanted}`;
  if (minLength > 0 || text.length > maxLength) {
    // A length counts characters, and some take two code units.
    const length = text.replace(/[\u{10000}-\u{10ffff}]/gu, '.').length;
    if (length < minLength) return minLength === 1 ? 'not be empty' : `have at least ${plural(minLength, 'character')}`;
    if (length > maxLength) return `have at most ${plural(maxLength, 'character')}`;
  }
  return pattern !== undefined && compilePattern(pattern)?.test(text) === false ? `match ${pattern}` : undefined;
}

function describeNumber(value: number, limits: Limits): string | undefined {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = limits;
  if (exclusiveMinimum ? value <= minimum : value < minimum) {
    return `be ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}`;
  }
  if (exclusiveMaximum ? value >= maximum : value > maximum) {
    return `be ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}`;
  }
  // In floating point, 0.3 / 0.1 is not quite 3.
  const times = multipleOf ? value / multipleOf : 0;
  return Math.abs(times - Math.round(times)) > 1e-6 ? `be a multiple of ${multipleOf ?? 0}` : undefined;
}
