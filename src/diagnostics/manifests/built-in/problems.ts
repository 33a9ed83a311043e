import { replaceScalar } from '../../../yaml/edits';
import type { YamlDocument } from '../../../yaml/tree';
import { closestSpelling } from '../../spelling';
import type { Catalog, DocumentFix, Manifest, Problem } from '../rule';
import type { Schema } from '../schema/schema';
import type { Field } from './engine/field';
import type { Circumstances, Violation } from './engine/rules';
import { leastMinorVersion } from './release';

/** Each suggestion costs a pass over the choices, and a manifest can have any number of both. */
const MOST_SUGGESTIONS = 100;

/** One problem a field: the first rule that it breaks.   */
export function problemsOf(
  violations: readonly (Violation & Circumstances)[],
  { document, apiVersion, kind }: Manifest,
  catalog: Catalog,
): Problem[] {
  const minor = leastMinorVersion(catalog.discovery);
  const problems = new Map<string, Problem>();
  for (const violation of violations) {
    const { field, demand, missing, clause, since = 0 } = violation;
    const { span, label } = field;
    const place = `${span.start} ${label}`;
    const isSure = since <= minor;
    const earlier = problems.get(place);
    if (earlier && (earlier.severity === 'error' || !isSure)) continue;
    if (missing && isMisspelt(field, missing, catalog.schemaOf(apiVersion, kind))) continue;

    const sentence = `${label} ${demand}${clause ? ` when ${clause}` : ''}.`;
    problems.set(place, {
      code: missing ? 'missing-field' : 'invalid-value',
      severity: isSure ? 'error' : 'warning',
      message: isSure ? sentence : `${sentence} Kubernetes 1.${since} and later enforce this.`,
      span,
      facts: missing?.[0] === undefined ? undefined : { field: missing[0] },
      fixes: problems.size < MOST_SUGGESTIONS ? respellings(violation, document) : [],
    });
  }
  return [...problems.values()];
}

/** A key that is missing because it is misspelt is an unknown field, which has its own finding and fix. */
function isMisspelt(field: Field, missing: readonly string[], root: Schema | undefined): boolean {
  const map = field.node ? field : field.parent;
  if (map?.node?.type !== 'map') return false;
  const { properties } = schemaAt(map, root) ?? {};
  const unknownKeys = map.node.entries.map(({ key }) => key).filter((key) => properties && !properties[key]);
  return unknownKeys.some((key) => closestSpelling(key, missing) !== undefined);
}

/** Only where the server refuses unknown fields. */
function schemaAt({ parent, key }: Field, root: Schema | undefined): Schema | undefined {
  if (!parent) return root;
  const { items, properties, additionalProperties: others } = schemaAt(parent, root) ?? {};
  const schema = typeof key === 'number' ? items : (properties?.[key] ?? others);
  return typeof schema === 'object' && !schema.dropsUnknownFields ? schema : undefined;
}

function respellings({ field: { node, text }, choices }: Violation, document: YamlDocument): DocumentFix[] {
  const spelling = choices && text !== undefined && closestSpelling(text, choices);
  if (!spelling || node?.type !== 'scalar') return [];
  return [{ title: `Change to ${spelling}`, edits: [replaceScalar(document, node, spelling)], safe: false }];
}
