import type { Change } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { isUrl, type Permission, type Rule } from './policy';

/** The fewest rules that hold these permissions, and no other. */
export function leastRules(permissions: readonly Permission[]): Rule[] {
  const byVerb = joined(
    permissions,
    ({ verb, group, resource }) => [verb, group, resource],
    (first, same) => {
      const names = same.map(({ name }) => name);
      return { ...first, names: names.every((name) => name !== undefined) ? sorted(names) : undefined };
    },
  );
  const byResource = joined(
    byVerb,
    ({ group, resource, names }) => [group, resource, names],
    (first, same) => ({
      ...first,
      verbs: sorted(same.map(({ verb }) => verb)),
    }),
  );
  return joined(
    byResource,
    (one) => [isUrl(one), one.group, one.verbs, one.names],
    (first, same): Rule => {
      const resources = same.map(({ resource }) => resource);
      const { group, verbs, names } = first;
      if (isUrl(first)) return { nonResourceURLs: resources, verbs };
      return { apiGroups: [group], resources, ...(names && { resourceNames: names }), verbs };
    },
  );
}

function joined<T, U>(items: readonly T[], keyOf: (item: T) => unknown, join: (first: T, same: T[]) => U): U[] {
  const groups = [...groupBy(items, (item) => [JSON.stringify(keyOf(item))]).values()];
  return groups.flatMap((same) => same.slice(0, 1).map((first) => join(first, same)));
}

function sorted(words: readonly string[]): string[] {
  return [...new Set(words)].sort();
}

/** Adds the rule's names to a rule that differs from it in nothing else, if there is one. */
export function addNames(rules: readonly Rule[], rule: Rule): Change | undefined {
  const keyOf = ({ apiGroups, resources, verbs }: Rule): string =>
    JSON.stringify([apiGroups, resources, sorted(verbs)]);
  const index = rules.findIndex((other) => other.resourceNames?.length && keyOf(other) === keyOf(rule));
  const values = rule.resourceNames;
  return values && index >= 0 ? { op: 'append', path: ['rules', index, 'resourceNames'], values } : undefined;
}

/** Adds rules to a role, after the others. */
export function addRules(rules: readonly Rule[], near?: number): Change {
  return { op: 'append', path: ['rules'], values: rules, near };
}
