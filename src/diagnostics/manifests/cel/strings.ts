import { Optional } from '@marcbachmann/cel-js';
import type { RE2JS } from 're2js';
import { isDnsLabel, isLetterLabel, isQualifiedName, isSubdomain } from '../formats/names';
import { describeFormatFault } from '../formats/openapi-formats';
import { compilePattern } from '../formats/patterns';
import { plain } from './exactness';
import { ordinaryUrl } from './network';
import { badArgument, inexact, keyOf, type Library, Opaque } from './values';

class NamedFormat extends Opaque<string> {}

const LONGEST_RESULT = 10_000_000;

/** A prefix may end in a dash, since more will follow. */
const completed = (prefix: string): string => prefix.replace(/.-$/, 'a');

const FORMATS = new Map<string, (text: string) => boolean>([
  ['dns1123Label', isDnsLabel],
  ['dns1123Subdomain', isSubdomain],
  ['dns1035Label', isLetterLabel],
  ['dns1123LabelPrefix', (text) => isDnsLabel(completed(text))],
  ['dns1123SubdomainPrefix', (text) => isSubdomain(completed(text))],
  ['dns1035LabelPrefix', (text) => isLetterLabel(completed(text))],
  ['qualifiedName', isQualifiedName],
  ['labelValue', (text) => text === '' || (!text.includes('/') && isQualifiedName(text))],
  ['uri', (text) => !describeFormatFault(ordinaryUrl(text), 'uri')],
  ...['uuid', 'byte', 'date', 'datetime'].map(
    (name) => [name, (text: string) => !describeFormatFault(text, name)] as const,
  ),
]);

function regex(pattern: string): RE2JS {
  const compiled = compilePattern(pattern);
  if (!compiled) throw new SyntaxError('The pattern does not compile.');
  return compiled;
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const matcher = regex(pattern).matcher(text);
  const found: string[] = [];
  for (let end = -1; found.length !== Number(limit) && matcher.find(); end = matcher.end()) {
    // Go skips an empty match right after another match.
    if (matcher.end() !== end) found.push(matcher.group() ?? '');
  }
  return found;
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  if (text.length * replacement.length > LONGEST_RESULT) throw new RangeError('The result may be too long.');
  let left = Number(limit);
  return (old ? text : plain(text)).replaceAll(old, (match) => (left === 0 ? match : (left--, replacement)));
}

/** Go rounds a half to the even digit, and may group the digits of a large number. */
function fixed(value: number, digits: number): string {
  const differs = Math.abs(value * 10 ** digits) % 1 === 0.5 || !(Math.abs(value) < 1000);
  return differs ? inexact() : value.toFixed(digits);
}

/** As CEL source. Go spells other values, and other characters, in its own way. */
function written(value: unknown): string {
  const isSimple = typeof value === 'string' ? /^[ -~]*$/.test(value) : ['bigint', 'boolean'].includes(typeof value);
  return isSimple ? keyOf(value) : inexact();
}

function format(template: string, values: readonly unknown[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d{1,2}))?(.)/g, (_, precision: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    const value = values[next++];
    if (verb === 'f') return fixed(Number(value), Number(precision ?? 6));
    if (verb !== 's' && verb !== 'd') return inexact();
    if (Array.isArray(value)) return `[${plain(value).map(written).join(', ')}]`;
    return typeof value === 'string' ? value : written(value);
  });
}

export const STRING_TYPES = { NamedFormat };

/** What Kubernetes' strings, regex and format libraries add to the evaluator's own. */
export const STRINGS: Library = {
  'string.matchesRe2(string): bool': (text: string, pattern: string) => regex(pattern).test(text),
  'matchesRe2(string, string): bool': (text: string, pattern: string) => regex(pattern).test(text),
  'string.find(string): string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': (text: string, index: bigint) =>
    [...Array.from(text), ''][Number(index)] ?? badArgument('long enough'),
  'string.format(list): string': format,
  'strings_quote(string): string': written,
  'namedFormat(string): optional<NamedFormat>': (name: string) =>
    FORMATS.has(name) ? Optional.of(new NamedFormat(name)) : Optional.none(),
  'NamedFormat.validate(string): optional<list<string>>': ({ value: name }: NamedFormat, text: string) =>
    FORMATS.get(name)?.(text) ? Optional.none() : Optional.of([`must be a valid ${name}`]),
};
