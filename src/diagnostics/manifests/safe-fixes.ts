import { isBuiltInGroup } from '../../model/built-in-groups';
import { splitApiVersion } from '../../model/discovery';
import type { DocumentFix, Manifest, Problem } from '../../model/rule';
import { parseYaml } from '../../yaml/parse/parse';
import { applySpanEdits, type SpanEdit } from '../../yaml/text';
import { nodeAt } from '../../yaml/tree';
import { isError } from './check-object';
import { manifestsOf } from './manifest';

/** Each trial parses the document again. A fix that is still untried after these is not safe. */
const MAX_TRIALS = 24;

/** The parts of a built-in kind that are the same in all its versions. */
const SHARED_PARTS = [
  ['metadata', 'name'],
  ['metadata', 'labels'],
  ['spec', 'template', 'spec'],
  ['spec', 'jobTemplate', 'spec', 'template', 'spec'],
];

export interface Checked {
  readonly manifest: Manifest;
  readonly problems: readonly Problem[];
}

interface Candidate {
  readonly fix: DocumentFix;
  /** Of its object in the document. */
  readonly index: number;
}

interface Judge {
  problemsOf(manifest: Manifest): readonly Problem[];
  knowsSchemaOf(manifest: Manifest): boolean;
}

/** Of the fixes that their rules call safe, those whose result has no error that the document lacked. */
export function confirmedFixes(objects: readonly Checked[], judge: Judge): Set<DocumentFix> {
  const confirmed = new Set<DocumentFix>();
  const all = objects.flatMap(({ problems }, index) =>
    problems.flatMap(({ fixes = [] }) => fixes.filter(({ safe }) => safe).map((fix) => ({ fix, index }))),
  );
  // Nearly always one trial clears them all. Otherwise halving finds the culprits.
  const batches = all.length > 0 ? [all] : [];
  for (const [trials, batch] of batches.entries()) {
    if (trials === MAX_TRIALS) break;
    if (isHarmless(batch, objects, judge)) for (const { fix } of batch) confirmed.add(fix);
    else if (batch.length > 1) batches.push(batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1));
  }
  return confirmed;
}

/** The edits of as many of the fixes as go together, in the order of the text. */
export function compatibleEdits(fixes: readonly DocumentFix[]): { edits: SpanEdit[]; complete: boolean } {
  const placed = fixes.flatMap((fix) => fix.edits.map((edit) => ({ fix, edit })));
  placed.sort((a, b) => a.edit.start - b.edit.start || a.edit.end - b.edit.end);
  const dropped = new Set<DocumentFix>();
  let last: (typeof placed)[number] | undefined;
  for (const next of placed) {
    if (dropped.has(next.fix)) continue;
    const clashes =
      last && last.fix !== next.fix && (next.edit.start < last.edit.end || next.edit.start === last.edit.start);
    if (clashes) dropped.add(next.fix);
    else last = next;
  }
  return { edits: placed.filter(({ fix }) => !dropped.has(fix)).map(({ edit }) => edit), complete: dropped.size === 0 };
}

function isHarmless(batch: readonly Candidate[], objects: readonly Checked[], judge: Judge): boolean {
  const { edits, complete } = compatibleEdits(batch.map(({ fix }) => fix));
  const first = objects[0]?.manifest;
  if (!complete || !first) return false;
  const { document, partial } = first;
  const [fixed] = parseYaml(applySpanEdits(document.text, edits), { template: document.templated }).documents;
  if (!fixed || fixed.document.errors.length > 0) return false;
  const manifests = manifestsOf(fixed.document, { partial });
  return [...new Set(batch.map(({ index }) => index))].every((index) => {
    const [before, after] = [objects[index], manifests[index]];
    return before && after && !bringsError(before, after, judge);
  });
}

function bringsError(before: Checked, after: Manifest, judge: Judge): boolean {
  const errors = judge.problemsOf(after).filter(isError);
  if (after.apiVersion === before.manifest.apiVersion) return hasMore(errors, before.problems);
  if (!judge.knowsSchemaOf(after)) return true;
  if (!isBuiltInGroup(splitApiVersion(after.apiVersion).group)) return errors.length > 0;
  // A version that is gone has no schema to show the slips that the text had all along.
  const shared = SHARED_PARTS.flatMap((path) => nodeAt(after.root, ...path)?.span ?? []);
  const isOld = ({ span }: Problem): boolean => shared.some(({ start, end }) => start <= span.start && span.end <= end);
  return hasMore(
    errors.filter((error) => !isOld(error)),
    before.problems,
  );
}

function hasMore(errors: readonly Problem[], earlier: readonly Problem[]): boolean {
  const counts = new Map<string, number>();
  for (const { message } of earlier.filter(isError)) counts.set(message, (counts.get(message) ?? 0) + 1);
  return errors.some(({ message }) => {
    const left = counts.get(message) ?? 0;
    counts.set(message, left - 1);
    return left <= 0;
  });
}
