import type { Change } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { isUrl, type Permission, type Rule } from './policy';

/** The fewest rules that hold these pairs of verb and resource, and no other. */
export function leastRules(permissions: readonly Permission[]): Rule[] {
  const byResource = [...groupBy(permissions, ({ group, resource }) => [`${group} ${resource}`]).values()].flatMap(
    (same) => same.slice(0, 1).map((first) => ({ ...first, verbs: [...new Set(same.map(({ verb }) => verb))].sort() })),
  );
  const alike = groupBy(byResource, (target) => [`${isUrl(target) ? '/' : target.group} ${target.verbs.join()}`]);
  return [...alike.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => {
      const resources = same.map(({ resource }) => resource);
      const { group, verbs } = first;
      return isUrl(first) ? { nonResourceURLs: resources, verbs } : { apiGroups: [group], resources, verbs };
    }),
  );
}

/** Adds rules to a role, after the others. An existing rule is never widened. */
export function addRules(rules: readonly Rule[], near?: number): Change {
  return { op: 'append', path: ['rules'], values: rules, near };
}
