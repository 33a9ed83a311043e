// A template or a kustomize base is not what the API server gets. Of the problems that the rules find in its text, only
// those count that its renderer would leave in place.
import type { KubeObject } from '../model/object';
import type { Problem } from '../model/rule';
import { acrossBranches, type BranchRules } from './helm/text/branches';
import { afterKustomize } from './kustomize/text/lasting-problems';
import type { FileUse } from './plain/file-use';
import type { WrittenObject } from './plain/objects';
import { type WrittenProblem, writtenProblems } from './plain/written-problem';

/**
 * Outside a chart this is a string, which Ansible or `tpl` may fill in. If it is refused as it stands, one of them
 * will.
 */
const QUOTED_EXPRESSION = /^["'](?=.*\{\{)(?=.*\}\})/;

/** The rules, in the parts that a template's branches need apart. */
export interface TextRules extends BranchRules {
  /** For an object that the API server accepts. */
  warnings(object: KubeObject): readonly Problem[];
}

export function lastingProblems(written: WrittenObject, use: FileUse, rules: TextRules): WrittenProblem[] {
  return afterKustomize(written, use, (object) => {
    const refusals = object.templated
      ? acrossBranches(object, rules)
      : writtenProblems(object, [...rules.type(object), ...(rules.body(object) ?? [])]);
    return [...refusals, ...writtenProblems(object, rules.warnings(object))].filter(
      ({ span }) => !QUOTED_EXPRESSION.test(object.origin.textOf(span)),
    );
  });
}
