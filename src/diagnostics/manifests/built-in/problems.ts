import { renameKey, replaceScalar } from '../../../yaml/edits';
import type { YamlDocument, YamlEntry } from '../../../yaml/tree';
import { closestSpelling } from '../../spelling';
import type { Catalog, DocumentFix, Manifest, Problem } from '../rule';
import type { Schema } from '../schema/schema';
import type { Field } from './engine/field';
import type { Circumstances, Violation } from './engine/rules';
import { leastMinorVersion } from './release';

/** Each suggestion costs a pass over the choices, and a manifest can have any number of both. */
const MOST_SUGGESTIONS = 100;

interface Misspelling {
  readonly entry: YamlEntry;
  readonly meant: string;
  /** Else the map takes any key, as `requests` does. */
  readonly isUnknownField: boolean;
}

/** One problem a field: the first rule that it breaks. */
export function problemsOf(
  violations: readonly (Violation & Circumstances)[],
  { document, apiVersion, kind }: Manifest,
  catalog: Catalog,
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const violation of violations) {
    const { field, demand, missing, clause, since = 0 } = violation;
    const place = `${field.span.start} ${field.label}`;
    const isSure = since <= leastMinorVersion(catalog.discovery);
    const earlier = problems.get(place);
    if (earlier && (earlier.severity === 'error' || !isSure)) continue;

    const slip = missing && misspellingOf(field, missing, catalog.schemaOf(apiVersion, kind));
    // An unknown field has its own finding, with the same fix.
    if (slip?.isUnknownField) continue;
    const sentence = `${field.label} ${demand}${clause ? ` when ${clause}` : ''}.`;
    problems.set(place, {
      code: missing ? 'missing-field' : 'invalid-value',
      severity: isSure ? 'error' : 'warning',
      message: isSure ? sentence : `${sentence} Kubernetes 1.${since} and later enforce this.`,
      span: slip?.entry.keySpan ?? field.span,
      facts: missing?.[0] === undefined ? undefined : { field: missing[0] },
      fixes: problems.size < MOST_SUGGESTIONS ? respellings(violation, slip, document) : [],
    });
  }
  return [...problems.values()];
}

/** The written key that is likely a slip for a missing one. */
function misspellingOf(field: Field, missing: readonly string[], root: Schema | undefined): Misspelling | undefined {
  const map = field.node ? field : field.parent;
  const schema = map && schemaAt(map, root);
  if (!schema || map.node?.type !== 'map') return undefined;
  for (const entry of map.node.entries) {
    const meant = schema.properties?.[entry.key] ? undefined : closestSpelling(entry.key, missing);
    if (meant) return { entry, meant, isUnknownField: schema.properties !== undefined };
  }
  return undefined;
}

/** Undefined where the server drops unknown fields without a word. */
function schemaAt({ parent, key }: Field, root: Schema | undefined): Schema | undefined {
  if (!parent) return root;
  const { items, properties, additionalProperties: others } = schemaAt(parent, root) ?? {};
  const schema = typeof key === 'number' ? items : (properties?.[key] ?? others);
  return typeof schema === 'object' && !schema.dropsUnknownFields ? schema : undefined;
}

function respellings(
  { field, choices }: Violation,
  slip: Misspelling | undefined,
  document: YamlDocument,
): DocumentFix[] {
  if (slip)
    return [{ title: `Rename to ${slip.meant}`, edits: [renameKey(document, slip.entry, slip.meant)], safe: false }];
  const spelling = choices && field.text !== undefined && closestSpelling(field.text, choices);
  if (!spelling || field.node?.type !== 'scalar') return [];
  return [{ title: `Change to ${spelling}`, edits: [replaceScalar(document, field.node, spelling)], safe: false }];
}
