import { checkBody, checkType, isUnlistedConfig } from '../../diagnostics/manifests/check-object';
import { coverageOf, type Covered } from '../../diagnostics/manifests/coverage';
import { checkMissingType } from '../../diagnostics/manifests/missing-type';
import { duplicateKeys, syntaxProblems, type TextProblem } from '../../diagnostics/manifests/syntax';
import { checkRole } from '../../diagnostics/rbac/roles/check-role';
import { byPosition, type Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { type KubeObject, referenceTo } from '../../model/object';
import { findingOf } from '../../model/findings/placing';
import type { Target } from '../../model/target/target';
import { acrossKinds } from '../../sources/helm/text/branches';
import { kustomizationProblems } from '../../sources/kustomize/kustomization-problems';
import { withoutIgnored } from '../../sources/plain/comments';
import { isPartial, type SourceDocument } from '../../sources/plain/documents';
import {
  isEncrypted,
  isForCluster,
  looksLikeManifest,
  objectsOf,
  type WrittenObject,
} from '../../sources/plain/objects';
import { PlacedDocument } from '../../sources/plain/placed-document';
import { type WrittenProblem, writtenProblems } from '../../sources/plain/written-problem';
import { isSettingsFile, settingsFindings } from '../../sources/project/settings-file';
import { lastingProblems, type TextRules } from '../../sources/unrendered';
import { entryOf } from '../../yaml/tree';
import { withConfirmedFixes } from './safe-fixes';

export interface DocumentResult {
  /** Where it is not, its findings count only if another document of the file is a manifest. */
  readonly isManifest: boolean;
  readonly findings: readonly Finding[];
  readonly covered?: readonly Covered[];
}

/**
 * All that is wrong with one document. It depends on nothing else in its file, so it can be kept until that changes.
 */
export function checkDocument(source: SourceDocument, target: Target): DocumentResult {
  if (isSettingsFile(source.placed.source.uri)) return { isManifest: true, findings: settingsFindings(source.placed) };
  if (source.use.as === 'input') return { isManifest: false, findings: [] };
  const result = runRules(source, target);
  return { ...result, findings: withoutIgnored(source.placed, result.findings) };
}

function runRules(source: SourceDocument, target: Target): DocumentResult {
  const { placed, use } = source;
  const { document } = placed;
  const written = objectsOf(placed, { partial: isPartial(source) });
  if (use.as === 'kustomization') {
    const syntax = syntaxProblems(document).map((problem) => textFinding(placed, problem));
    const problems = written.flatMap((object) =>
      writtenProblems(object, kustomizationProblems(object, use.missing ?? [])),
    );
    const findings = problems.map((problem) => ({ ...findingIn(problem), object: undefined }));
    return { isManifest: true, findings: syntax.length > 0 ? syntax : inTextOrder(findings) };
  }
  const top = written.find(({ root }) => root === document.root);
  const objects = written.filter(
    (object) => isForCluster(object) && !(object === top && isUnlistedConfig(object, target)),
  );
  // What follows a syntax error may be read as anything, so the other rules wait until it is mended.
  if (document.errors.length > 0) {
    const findings = syntaxProblems(document).map((problem) => textFinding(placed, problem));
    const isManifest = objects.length > 0 || looksLikeManifest(document.text);
    return { isManifest, findings, covered: isManifest ? [{ apiVersion: '', kind: '', gap: 'unreadable' }] : [] };
  }
  const needsRendering = document.templated || use.as !== 'manifest' || use.supplied !== undefined;
  const covered = objects.map((object) => ({ needsRendering, ...coverageOf(object, target) }));

  const rules: TextRules = {
    type: (object) => checkType(object, target),
    body: (object) => checkBody(object, target),
    warnings: (object) => checkRole(object, target),
  };
  if (objects.length === 0) {
    const findings = (top ? untypedProblems(top, target, rules) : []).map(findingIn);
    // Its apiVersion or kind is an expression, or else is missing, which is a verdict.
    const isObject = findings.length > 0 || (top?.templated === true && entryOf(top.root, 'kind') !== undefined);
    const untyped = isObject ? [{ apiVersion: '', kind: '', needsRendering }] : [];
    return { isManifest: findings.length > 0, findings, covered: untyped };
  }
  if (isEncrypted(document)) {
    const findings = objects.flatMap((object) =>
      rules.type(object).map((problem) => findingOf(object, { ...problem, fixes: undefined })),
    );
    return { isManifest: true, findings: inTextOrder(findings), covered };
  }

  const problemsOf = (object: WrittenObject): WrittenProblem[] => lastingProblems(object, use, rules);
  const checked = objects.map((object) => {
    const problems = problemsOf(object);
    return { object, problems, findings: problems.map(findingIn) };
  });
  const [only] = objects.length === 1 ? objects : [];
  const duplicates = duplicateKeys(document).map((problem) => textFinding(placed, problem, only));
  return {
    isManifest: true,
    findings: inTextOrder([...withConfirmedFixes(checked, problemsOf, target), ...duplicates]),
    covered,
  };
}

/** Of a map whose apiVersion or kind is left out, or is an expression. */
function untypedProblems(object: WrittenObject, target: Target, rules: TextRules): WrittenProblem[] {
  if (object.templated) return acrossKinds(object, target, rules);
  return object.partial ? [] : writtenProblems(object, checkMissingType(object, target));
}

function findingIn(problem: WrittenProblem): Finding {
  return findingOf(problem.object, problem);
}

function textFinding(placed: PlacedDocument, { span, ...problem }: TextProblem, owner?: KubeObject): Finding {
  const { range } = placed.locationOf(span);
  const object = owner && referenceTo(owner);
  return { ...problem, id: idOf(object, problem.code, problem.message), range, object };
}

/** Each once: an alias repeats its anchor's findings, and a template's branches repeat one another's. */
function inTextOrder(findings: readonly Finding[]): Finding[] {
  const distinct = new Map(
    findings.map((finding) => [JSON.stringify([finding.range?.start, finding.message]), finding]),
  );
  return [...distinct.values()].sort(byPosition);
}
