import { checkBody, checkType, isUnlistedConfig } from '../../diagnostics/manifests/check-object';
import { checkMissingType } from '../../diagnostics/manifests/missing-type';
import { duplicateKeys, syntaxProblems, type TextProblem } from '../../diagnostics/manifests/syntax';
import { checkRole } from '../../diagnostics/rbac/roles/check-role';
import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { type KubeObject, referenceTo } from '../../model/object';
import { findingOf } from '../../model/placing';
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
import { lastingProblems, type TextRules } from '../../sources/unrendered';
import { comparePositions } from '../../yaml/text';
import { withConfirmedFixes } from './safe-fixes';

export interface DocumentResult {
  /** Where it is not, its findings count only if another document of the file is a manifest. */
  readonly isManifest: boolean;
  readonly findings: readonly Finding[];
}

/**
 * All that is wrong with one document. It depends on nothing else in its file, so it can be kept until that changes.
 */
export function checkDocument(source: SourceDocument, target: Target): DocumentResult {
  if (source.use.as === 'input') return { isManifest: false, findings: [] };
  const { isManifest, findings } = runRules(source, target);
  return { isManifest, findings: withoutIgnored(source.placed, findings) };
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
    return { isManifest: objects.length > 0 || looksLikeManifest(document.text), findings };
  }

  const rules: TextRules = {
    type: (object) => checkType(object, target),
    body: (object) => checkBody(object, target),
    warnings: (object) => checkRole(object, target),
  };
  if (objects.length === 0) {
    const findings = (top ? untypedProblems(top, target, rules) : []).map(findingIn);
    return { isManifest: findings.length > 0, findings };
  }
  if (isEncrypted(document)) {
    const findings = objects.flatMap((object) =>
      rules.type(object).map((problem) => findingOf(object, { ...problem, fixes: undefined })),
    );
    return { isManifest: true, findings: inTextOrder(findings) };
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
  const { file, range } = placed.locationOf(span);
  const object = owner && referenceTo(owner);
  return { ...problem, id: idOf(file, object, problem.code, problem.message), range, object };
}

/** Each once: an alias repeats its anchor's findings, and a template's branches repeat one another's. */
function inTextOrder(findings: readonly Finding[]): Finding[] {
  const distinct = new Map(
    findings.map((finding) => [JSON.stringify([finding.range?.start, finding.message]), finding]),
  );
  return [...distinct.values()].sort((a, b) =>
    a.range && b.range ? comparePositions(a.range.start, b.range.start) : 0,
  );
}
