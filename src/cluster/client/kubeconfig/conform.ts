import { type Document, visit } from 'yaml';
import { isBase64 } from '../../../diagnostics/text/base64';
import { scalarValue } from '../../../yaml/scalars';

interface Leaves {
  text: string;
  base64: string;
  flag: boolean;
  free: unknown;
}

/** In a mapping, the field `*` stands for every key. */
type Shape = keyof Leaves | readonly [Shape] | { readonly [field: string]: Shape };

export type Shaped<S> = S extends keyof Leaves
  ? Leaves[S]
  : S extends readonly [infer Item]
    ? readonly Shaped<Item>[]
    : { readonly [Field in keyof S]?: Shaped<S[Field]> };

interface Faults {
  /** The value cannot be used. If this returns, its result stands for the value. */
  refuse(fault: string): unknown;
  /** kubectl stops at the value, though it is clear what was meant. */
  tolerate(fault: string): void;
}

/** An unquoted word such as `yes`, which is a string in YAML 1.2 and something else to kubectl. */
class Unquoted {
  constructor(
    readonly text: string,
    readonly value: unknown,
  ) {}

  toString(): string {
    return this.text;
  }

  toJSON(): unknown {
    return this.value;
  }
}

/** Prepares a document for `conform`, wherever kubectl reads an unquoted scalar otherwise than the parser. */
export function markKubectlScalars(document: Document): void {
  visit(document, {
    Scalar(key, node) {
      if (key === 'key' || node.type !== 'PLAIN' || node.source === undefined) return;
      const value = scalarValue(node.source, true, node.tag);
      if (typeof value === 'string') node.value = value;
      else if (typeof node.value === 'string') node.value = new Unquoted(node.value, value);
    },
  });
}

/** The parts of the value that the shape names, without the fields that are null or empty. */
export function conform(value: unknown, shape: Shape, path: string, faults: Faults): unknown {
  const needs = (what: string): string => `needs ${what} at ${path.slice(1) || 'its top level'}`;
  const expected = (what: string): unknown => faults.refuse(needs(what));
  if (shape === 'free') return value;
  if (value instanceof Unquoted) {
    if (shape !== 'flag') faults.tolerate(needs('quotes around the value'));
    return conform(shape === 'flag' ? value.value : value.text, shape, path, faults);
  }
  if (shape === 'text' || shape === 'base64') {
    if (typeof value !== 'string') return expected('a string');
    if (shape === 'base64' && !isBase64(value)) faults.tolerate(needs('padded base64, without spaces,'));
    return value;
  }
  if (shape === 'flag') {
    const word = typeof value === 'string' && /^(?:(y|yes|on)|n|no|off)$/i.exec(value);
    if (!word) return typeof value === 'boolean' ? value : expected('true or false');
    faults.tolerate(needs('true or false'));
    return word[1] !== undefined;
  }
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return expected('a list');
    const inner = shape[0] as Shape;
    // Go reads a null item as an empty one.
    const empty = inner === 'text' ? '' : {};
    const items = value.map((item, index) => conform(item ?? empty, inner, `${path}[${index}]`, faults));
    if (path.endsWith('.extensions') && hasNamesake(items)) faults.tolerate(needs('a name of its own for each entry'));
    return items;
  }
  if (typeof value !== 'object' || !value || Array.isArray(value)) return expected('a mapping');
  const known = Object.entries(shape as Readonly<Record<string, Shape>>).flatMap(([field, inner]) =>
    (field === '*' ? Object.keys(value) : [field]).map((name) => [name, inner] as const),
  );
  const fields = known.flatMap(([field, inner]) => {
    const given = (value as Record<string, unknown>)[field] ?? null;
    if (given === null) return [];
    const place = `${path}.${field}`;
    if (given !== '') return [[field, conform(given, inner, place, faults)]];
    if (inner === 'flag' || typeof inner === 'object') faults.tolerate(`has an empty string at ${place.slice(1)}`);
    return [];
  });
  return Object.fromEntries(fields);
}

function hasNamesake(entries: readonly unknown[]): boolean {
  const filled = (entries as ({ name?: string; extension?: unknown } | undefined)[]).filter((one) => one?.extension);
  return new Set(filled.map((one) => one?.name)).size < filled.length;
}
