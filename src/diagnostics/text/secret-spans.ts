import type { Span } from '../../yaml/text';
import { itemsOf, stringAt, type YamlDocument, type YamlEntry, type YamlNode } from '../../yaml/tree';
import { namesSecret, secretScalars } from './secret-values';

const SECRET_KIND = /\bkind\\?["']?: *\\?["']?Secrets?(List)?\b/i;

/** The parts of a document that no report may print. They may overlap. */
export function secretSpans(document: YamlDocument): Span[] {
  const { text, root, errors, overridden } = document;
  const whole = { start: 0, end: text.trimEnd().length };
  // After a syntax error, the tree does not say what belongs to what.
  if (errors.length > 0 && SECRET_KIND.test(text)) return [whole];
  const doubtful = errors.length > 0 ? linesNearSecretNames(text) : linesAfterSecretVariables(text);

  const known = [...secretsIn(root), ...secretScalars(root)].map(({ span }) => span);
  // The tree lacks the first of two equal keys, and so does not say what stands around it.
  const dropped = overridden.filter((entry) => known.length > 0 || holdsSecret(entry));
  return [...doubtful, ...known, ...dropped.map(({ value }) => value.span)];
}

/** Secrets at any depth, as in a List or a Template, and in a string, as in a patch or a last applied configuration. */
function secretsIn(node: YamlNode | undefined): YamlNode[] {
  if (!node) return [];
  if (node.type === 'map') {
    const isSecret = /^Secrets?(List)?$/i.test(stringAt(node, 'kind') ?? '') && node.entries.some(isContent);
    return isSecret ? [node] : node.entries.flatMap(({ value }) => secretsIn(value));
  }
  const text = node.type === 'unknown' ? node.source : stringAt(node);
  return text !== undefined && SECRET_KIND.test(text) ? [node] : itemsOf(node).flatMap(secretsIn);
}

/** A reference to a Secret has a kind too, but no more than names beside it. */
function isContent({ value }: YamlEntry): boolean {
  return value.type !== 'scalar';
}

function holdsSecret(entry: YamlEntry): boolean {
  const { span, conditional } = entry.value;
  const map: YamlNode = { type: 'map', entries: [entry], span, conditional, flow: false, open: false };
  return secretsIn(map).length + secretScalars(map).length > 0;
}

/** A variable's value is on the line after its name, or else on the one before. */
function linesNearSecretNames(text: string): Span[] {
  const lines = [...text.matchAll(/^.+/gm)].map(({ index, 0: line }) => ({
    line,
    start: index,
    end: index + line.length,
  }));
  const isNamed = lines.map(({ line }) => line.split(/[^\w.-]+/).some(namesSecret));
  return lines.filter((_, index) => [index - 1, index, index + 1].some((near) => isNamed[near]));
}

/** A slip in its key or its indentation takes a value out of its variable, and is just what gets a finding. */
function linesAfterSecretVariables(text: string): Span[] {
  const variables = text.matchAll(/: ["']?([A-Z][A-Z\d_]{2,200})["']? *\r?\n(?=(?![ -]*name:)(.*: *\S.*))/g);
  return [...variables].flatMap(({ index, 0: { length }, 1: name = '', 2: next = '' }) =>
    namesSecret(name) ? { start: index + length, end: index + length + next.length } : [],
  );
}
