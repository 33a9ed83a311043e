import { bringsError, type CheckedObject } from '../../diagnostics/manifests/new-errors';
import type { Finding, Fix } from '../../model/finding';
import type { Problem } from '../../model/rule';
import type { Target } from '../../model/target/target';
import { objectsOf, type WrittenObject } from '../../sources/plain/objects';
import { PlacedDocument } from '../../sources/plain/placed-document';
import { parseYaml } from '../../yaml/parse/parse';
import { applySpanEdits, type SpanEdit } from '../../yaml/text';
import type { YamlMap } from '../../yaml/tree';

/** Each trial parses the document again. A fix that is still untried after these is not safe. */
const MAX_TRIALS = 24;

interface ObjectFindings extends CheckedObject {
  readonly object: WrittenObject;
  readonly findings: readonly Finding[];
}

interface Candidate {
  readonly fix: Fix;
  readonly of: ObjectFindings;
}

/**
 * The findings of one document's objects. A fix stays safe only if its result has no error that the document lacked.
 */
export function withConfirmedFixes(
  checked: readonly ObjectFindings[],
  problemsOf: (object: WrittenObject) => readonly Problem[],
  target: Target,
): Finding[] {
  const isHarmless = (batch: readonly Candidate[]): boolean => {
    const [first] = batch;
    const fixed =
      first &&
      objectsAfter(
        first.of.object,
        batch.map(({ fix }) => fix),
      );
    return [...new Set(batch.map(({ of }) => of))].every((before) => {
      const object = fixed?.get(before.object.root);
      return object && !bringsError(before, { object, problems: problemsOf(object) }, target);
    });
  };

  const confirmed = new Set<Fix>();
  const all = checked.flatMap((of) =>
    of.findings.flatMap(({ fixes = [] }) => fixes.filter(({ safe }) => safe).map((fix) => ({ fix, of }))),
  );
  // Nearly always one trial clears them all. Otherwise the batch is halved until the harmful ones are found.
  const batches = all.length > 0 ? [all] : [];
  for (const [trials, batch] of batches.entries()) {
    if (trials === MAX_TRIALS) break;
    if (isHarmless(batch)) for (const { fix } of batch) confirmed.add(fix);
    else if (batch.length > 1) batches.push(batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1));
  }
  return checked
    .flatMap(({ findings }) => findings)
    .map((finding) => ({ ...finding, fixes: finding.fixes?.map((fix) => ({ ...fix, safe: confirmed.has(fix) })) }));
}

/**
 * The objects of this one's document after the fixes, by their trees before. Undefined if the fixes clash or break it.
 */
function objectsAfter(
  { origin: { placed }, partial }: WrittenObject,
  fixes: readonly Fix[],
): Map<YamlMap, WrittenObject | undefined> | undefined {
  const { edits, complete } = compatibleEdits(placed, fixes);
  if (!complete) return undefined;
  const { text, templated } = placed.document;
  const fixed = parseYaml(applySpanEdits(text, edits), { template: templated }).documents[0]?.document;
  if (!fixed || fixed.errors.length > 0) return undefined;
  const after = objectsOf(new PlacedDocument(placed.source, fixed, placed.start), { partial });
  return new Map(objectsOf(placed).map(({ root }, index) => [root, after[index]]));
}

/** The edits of as many of the fixes as go together, in the order of the text. */
export function compatibleEdits(
  document: PlacedDocument,
  fixes: readonly Fix[],
): { edits: (SpanEdit & { readonly fix: Fix })[]; complete: boolean } {
  const placed = fixes.flatMap((fix) =>
    (fix.edits[document.source.uri] ?? []).map(({ range, newText }) => ({
      fix,
      edit: { ...document.spanOf(range), text: newText },
    })),
  );
  placed.sort((a, b) => a.edit.start - b.edit.start || a.edit.end - b.edit.end);
  const dropped = new Set<Fix>();
  let last: (typeof placed)[number] | undefined;
  for (const next of placed) {
    if (dropped.has(next.fix)) continue;
    const clashes =
      last && last.fix !== next.fix && (next.edit.start < last.edit.end || next.edit.start === last.edit.start);
    if (clashes) dropped.add(next.fix);
    else last = next;
  }
  return {
    edits: placed.filter(({ fix }) => !dropped.has(fix)).map(({ edit, fix }) => ({ ...edit, fix })),
    complete: dropped.size === 0,
  };
}
