import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { splitApiVersion } from '../../model/target/discovery';
import type { KubeObject } from '../../model/object';
import { isError, type Problem } from '../../model/rule';
import type { Target } from '../../model/target/target';
import { nodeAt } from '../../yaml/tree';
import { checkBody } from './check-object';

/** The parts of a built-in kind that are the same in all its versions. */
const SHARED_PARTS = [
  ['metadata', 'name'],
  ['metadata', 'labels'],
  ['spec', 'template', 'spec'],
  ['spec', 'jobTemplate', 'spec', 'template', 'spec'],
];

export interface CheckedObject {
  readonly object: KubeObject;
  readonly problems: readonly Problem[];
}

/** Whether a fix gave the object an error that it did not have, or may have. */
export function bringsError(before: CheckedObject, after: CheckedObject, target: Target): boolean {
  const { apiVersion } = after.object;
  const errors = after.problems.filter(isError);
  if (apiVersion === before.object.apiVersion) return hasMore(errors, before.problems);
  if (!checkBody(after.object, target)) return true;
  if (!isBuiltInGroup(splitApiVersion(apiVersion).group)) return errors.length > 0;
  // A removed version has no schema, so an error in these parts was there before and could not be seen.
  return hasMore(
    errors.filter((error) => !isInSharedPart(error, after.object)),
    before.problems,
  );
}

function isInSharedPart({ path }: Problem, { root }: KubeObject): boolean {
  // A problem at the path of a map, such as a missing field, may come from the migration.
  const reaches = (part: readonly string[]): boolean =>
    path.length > part.length || nodeAt(root, ...part)?.type === 'scalar';
  return SHARED_PARTS.some((part) => part.every((key, index) => path[index] === key) && reaches(part));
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
