import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../model/object';
import type { Problem, Proposal } from '../../../model/rule';
import { fieldOf, type Schema } from '../../../model/target/schema';
import type { Target } from '../../../model/target/target';
import { keyOf, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { closestSpelling } from '../../text/spelling';
import { choiceFixes, respellFix } from '../schema/choices';
import { misspeltEntry, renameFix } from '../schema/unknown-field';
import type { Field } from './engine/field';
import type { Applicability, Violation } from './engine/rules';
import { leastMinorVersion } from './release';

/** Each suggestion costs a pass over the choices, and a manifest can have any number of both. */
const MOST_SUGGESTIONS = 100;

interface Misspelling {
  readonly path: Path;
  readonly meant: string;
  /** Whether the server refuses the key as an unknown field. Otherwise it keeps it, as in `requests`, or drops it. */
  readonly isRefused: boolean;
}

/** One problem for each field: the first rule that it breaks. */
export function problemsOf(
  violations: readonly (Violation & Applicability)[],
  object: KubeObject,
  target: Target,
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const violation of violations) {
    const { field, missing, since = 0, until = Infinity, droppedBy, warning } = violation;
    const minor = leastMinorVersion(target.discovery);
    if (minor >= until) continue;
    // What an older server does not warn of may have no successor there.
    if (warning && since > minor) continue;
    const { reportedAt } = field;
    const place = JSON.stringify([reportedAt, field.label]);
    const caveat =
      warning?.consequence ??
      (droppedBy === minor ? `Kubernetes 1.${minor} drops any other value.` : undefined) ??
      (since > minor ? `Kubernetes 1.${since} and later enforce this.` : updateCaveat(violation, object, target));
    const earlier = problems.get(place);
    if (earlier && (earlier.severity === 'error' || caveat)) continue;

    const slip = missing && misspellingOf(field, missing, target.schemaOf(object.apiVersion, object.kind));
    // An unknown field has its own finding, with the same fix.
    if (slip?.isRefused) continue;
    problems.set(place, {
      code: warning?.isDeprecation ? 'api-deprecated' : missing ? 'missing-field' : 'invalid-value',
      severity: caveat ? 'warning' : 'error',
      message: caveat ? `${sentenceOf(violation)} ${caveat}` : sentenceOf(violation),
      ...(slip ? { path: slip.path, on: 'key' } : reportedAt),
      facts: missing?.[0] === undefined ? undefined : { field: missing[0] },
      fixes: problems.size < MOST_SUGGESTIONS ? respellings(violation, slip, violations) : [],
    });
  }
  return [...problems.values()];
}

function updateCaveat(
  { field, sparedUpdate }: Violation & Applicability,
  object: KubeObject,
  target: Target,
): string | undefined {
  const stored = sparedUpdate && target.storedCopyOf?.(object);
  if (!stored) return undefined;
  const isSpared =
    sparedUpdate === 'any' || isDeepStrictEqual(valueOf(field.node), valueOf(nodeAt(stored.root, ...field.path)));
  return isSpared ? `${stored.context} takes this as an update, but would refuse a new object.` : undefined;
}

function sentenceOf({ field, demand, clause, warning }: Violation & Applicability): string {
  const worded = warning ? demand.replace(/^must/, 'should').replace(/^is required/, 'is missing') : demand;
  return `${field.label} ${worded}${clause ? ` when ${clause}` : ''}.`;
}

function misspellingOf(field: Field, missing: readonly string[], root: Schema | undefined): Misspelling | undefined {
  const map = field.node ? field : field.parent;
  const schemas = map ? schemasDownTo(map, root) : [];
  const schema = schemas.at(-1);
  const slip = schema && map?.node?.type === 'map' && misspeltEntry(map.node, schema, missing);
  if (!slip) return undefined;
  const isClosed = schema.properties !== undefined && !schema.preservesUnknownFields;
  return {
    path: [...map.path, keyOf(slip.entry)],
    meant: slip.meant,
    isRefused: isClosed && !schemas.some((one) => one?.dropsUnknownFields),
  };
}

function schemasDownTo({ parent, key }: Field, root: Schema | undefined): (Schema | undefined)[] {
  if (!parent) return [root];
  const above = schemasDownTo(parent, root);
  return [...above, typeof key === 'number' ? above.at(-1)?.items : fieldOf(above.at(-1), key)];
}

function respellings(violation: Violation, slip: Misspelling | undefined, all: readonly Violation[]): Proposal[] {
  if (slip) return [renameFix(slip.path, slip.meant)];
  const { field, replacement } = violation;
  const { path, on } = field.reportedAt;
  const choices = (violation.choices && field.node && commonChoices(all, field.node)) ?? [];
  if (on !== 'key') return replacement ? [respellFix(path, replacement)] : choiceFixes(path, field.text, choices);
  const key = replacement ?? closestSpelling(field.text ?? '', choices);
  return key ? [{ ...renameFix(path, key), title: `Change to ${key}` }] : [];
}

/** The strings that all the broken rules take in place of this node's, where any of them can list them. */
export function commonChoices(violations: readonly Violation[], node: YamlNode): string[] | undefined {
  const [first, ...others] = violations.flatMap(({ field, choices }) =>
    choices && field.node === node ? [new Set(choices)] : [],
  );
  return first && [...first].filter((choice) => others.every((other) => other.has(choice)));
}
