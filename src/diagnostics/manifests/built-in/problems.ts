import type { DocumentFix, Manifest, Problem } from '../../../model/rule';
import { fieldOf, type Schema } from '../../../model/schema/schema';
import type { Catalog } from '../../../model/target';
import { replaceScalar } from '../../../yaml/edit/edits';
import type { YamlDocument, YamlEntry } from '../../../yaml/tree';
import { closestSpelling } from '../../text/spelling';
import { misspeltEntry, renameFix } from '../schema/unknown-field';
import type { Field } from './engine/field';
import type { Circumstances, Violation } from './engine/rules';
import { leastMinorVersion } from './release';

/** Each suggestion costs a pass over the choices, and a manifest can have any number of both. */
const MOST_SUGGESTIONS = 100;

interface Misspelling {
  readonly entry: YamlEntry;
  readonly meant: string;
  /** As an unknown field. Else the server keeps the key, as in `requests`, or drops it. */
  readonly isRefused: boolean;
}

/** One problem a field: the first rule that it breaks. */
export function problemsOf(
  violations: readonly (Violation & Circumstances)[],
  { document, apiVersion, kind }: Manifest,
  catalog: Catalog,
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const violation of violations) {
    const { field, demand, missing, clause, since = 0, until = Infinity } = violation;
    const minor = leastMinorVersion(catalog.discovery);
    if (minor >= until) continue;
    const place = `${field.span.start} ${field.label}`;
    const isSure = since <= minor;
    const earlier = problems.get(place);
    if (earlier && (earlier.severity === 'error' || !isSure)) continue;

    const slip = missing && misspellingOf(field, missing, catalog.schemaOf(apiVersion, kind));
    // An unknown field has its own finding, with the same fix.
    if (slip?.isRefused) continue;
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

function misspellingOf(field: Field, missing: readonly string[], root: Schema | undefined): Misspelling | undefined {
  const map = field.node ? field : field.parent;
  const schemas = map ? schemasDownTo(map, root) : [];
  const schema = schemas.at(-1);
  const slip = schema && map?.node?.type === 'map' && misspeltEntry(map.node, schema, missing);
  if (!slip) return undefined;
  const isClosed = schema.properties !== undefined && !schema.preservesUnknownFields;
  return { ...slip, isRefused: isClosed && !schemas.some((one) => one?.dropsUnknownFields) };
}

function schemasDownTo({ parent, key }: Field, root: Schema | undefined): (Schema | undefined)[] {
  if (!parent) return [root];
  const above = schemasDownTo(parent, root);
  return [...above, typeof key === 'number' ? above.at(-1)?.items : fieldOf(above.at(-1), key)];
}

function respellings(
  { field, choices }: Violation,
  slip: Misspelling | undefined,
  document: YamlDocument,
): DocumentFix[] {
  if (slip) return [renameFix(document, slip.entry, slip.meant)];
  const spelling = choices && field.text !== undefined && closestSpelling(field.text, choices);
  if (!spelling || field.node?.type !== 'scalar') return [];
  return [{ title: `Change to ${spelling}`, edits: [replaceScalar(document, field.node, spelling)], safe: false }];
}
