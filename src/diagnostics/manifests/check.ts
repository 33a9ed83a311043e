import type { ObjectReference } from '../../model/finding';
import type { Manifest, Problem } from '../../model/rule';
import type { Target } from '../../model/target';
import { definesObject } from '../../yaml/template/actions';
import { stringAt, type YamlDocument } from '../../yaml/tree';
import { checkRole } from '../rbac/role-rules';
import { checkBody, checkType } from './check-object';
import { duplicateKeys, looksLikeManifest, syntaxProblems } from './check-text';
import { marksPartial, withoutIgnored } from './comments';
import type { FileRole } from './file-role';
import { afterKustomize } from './kustomized';
import { isEncrypted, manifestsOf } from './manifest';
import { checkMissingType } from './missing-type';
import { confirmedFixes } from './safe-fixes';
import { checkComputedType, checkTemplate } from './template-branches';
import { isUnlistedConfig } from './tool-configs';

/** Outside a chart it is a string, which Ansible or `tpl` may yet fill in. Where it is refused as it stands, one will. */
const QUOTED_EXPRESSION = /^["'](?=.*\{\{)(?=.*\}\})/;

export type ObjectProblem = Problem & { readonly object?: ObjectReference };

export interface DocumentContext {
  readonly role: FileRole;
  /** By its file's role, a setting, or a comment just above its `---`. */
  readonly partial: boolean;
}

export interface DocumentVerdict {
  /** Where it is not, its problems count only if another document of the file is a manifest. */
  readonly isManifest: boolean;
  readonly problems: readonly ObjectProblem[];
}

/** All that is wrong with one document. It depends on nothing else in its file, so it can be kept until that changes. */
export function checkDocument(document: YamlDocument, context: DocumentContext, target: Target): DocumentVerdict {
  const verdict = context.role.use === 'input' ? { isManifest: false, problems: [] } : judge(document, context, target);
  return { ...verdict, problems: withoutIgnored(document.text, verdict.problems) };
}

export function isPartial({ text, root, templated }: YamlDocument, context: DocumentContext): boolean {
  // Whoever includes a named template may merge it with another.
  if (templated && definesObject(text)) return true;
  return context.partial || marksPartial(text) || stringAt(root, '$patch') !== undefined;
}

export function referenceTo({ kind, root }: Manifest): ObjectReference {
  return { kind, namespace: stringAt(root, 'metadata', 'namespace'), name: stringAt(root, 'metadata', 'name') };
}

function judge(document: YamlDocument, context: DocumentContext, target: Target): DocumentVerdict {
  const partial = isPartial(document, context);
  const manifests = manifestsOf(document, { partial }).filter((manifest) => !isUnlistedConfig(manifest, target));
  // What follows a syntax error may be read as anything, so the other rules wait until it is mended.
  if (document.errors.length > 0) {
    return { isManifest: manifests.length > 0 || looksLikeManifest(document.text), problems: syntaxProblems(document) };
  }
  if (manifests.length === 0) {
    const problems = checkUntyped(document, partial, target);
    return { isManifest: problems.length > 0, problems };
  }

  const encrypted = isEncrypted(document);
  const problemsOf = (manifest: Manifest): readonly Problem[] =>
    encrypted
      ? checkType(manifest, target).map((problem) => ({ ...problem, fixes: undefined }))
      : afterKustomize(manifest, context.role, (built) => checkManifest(built, target));
  const objects = manifests.map((manifest) => ({ manifest, problems: problemsOf(manifest) }));
  const safe = confirmedFixes(objects, { problemsOf, knowsSchemaOf: (manifest) => !!checkBody(manifest, target) });
  const problems = objects.flatMap(({ manifest, problems }) =>
    problems.map((problem) => ({
      ...problem,
      object: referenceTo(manifest),
      fixes: problem.fixes?.map((fix) => ({ ...fix, safe: safe.has(fix) })),
    })),
  );
  const [only] = manifests.length === 1 ? manifests : [];
  const duplicates = encrypted
    ? []
    : duplicateKeys(document).map((one) => ({ ...one, object: only && referenceTo(only) }));
  return { isManifest: true, problems: distinct([...problems, ...duplicates]) };
}

function checkUntyped(document: YamlDocument, partial: boolean, target: Target): readonly Problem[] {
  if (document.templated) return checkComputedType(document, partial, target);
  return partial ? [] : checkMissingType(document, target);
}

function checkManifest(manifest: Manifest, target: Target): readonly Problem[] {
  const refusals = manifest.document.templated
    ? checkTemplate(manifest, target)
    : [...checkType(manifest, target), ...(checkBody(manifest, target) ?? [])];
  const { text } = manifest.document;
  const isLiteral = ({ span }: Problem): boolean => !QUOTED_EXPRESSION.test(text.slice(span.start, span.end));
  return [...refusals, ...checkRole(manifest, target)].filter(isLiteral);
}

/** In the order of the text. An alias repeats its anchor's problems, and a template's branches repeat one another's. */
function distinct(problems: readonly ObjectProblem[]): ObjectProblem[] {
  const byPlace = new Map(problems.map((problem) => [`${problem.span.start} ${problem.message}`, problem]));
  return [...byPlace.values()].sort((a, b) => a.span.start - b.span.start);
}
