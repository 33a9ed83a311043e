import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { Change } from '../../../model/change';
import { describeBasis, type Discovery, splitApiVersion } from '../../../model/target/discovery';
import { groupBy } from '../../../model/group-by';
import type { Problem, Proposal } from '../../../model/rule';
import { itemsOf, nodeAt, stringAt, type YamlList } from '../../../yaml/tree';
import { anyOf } from '../../text/lists';
import { addRules } from '../least-rules';
import { permissionsOf } from '../policy';
import { powerWarning } from '../power';
import { describePermissions } from '../wording';
import { ruleOf, rulesOf } from '../written-rules';

/** The authorizer asks about these, though no group serves them. */
const VIRTUAL = new Set(['users', 'groups', 'userextras', 'uids', 'signers']);

/** Resources that no group of their rule serves, and that another does. */
export function findWrongGroups(list: YamlList, discovery: Discovery | undefined): Problem[] {
  if (!discovery) return [];
  const { homes, isKnown } = indexOf(discovery);
  const homesOf = (resource: string): readonly string[] => homes.get(resource.replace(/\/.*/, '')) ?? [];
  // A template may compute the verbs, and a patch may leave them out.
  const pairs = permissionsOf(rulesOf(list).map((rule) => ({ ...rule, verbs: ['*'] })));
  const named = new Set(pairs.map(({ group, resource }) => `${group} ${resource}`));

  return list.items.flatMap((item, at) => {
    const groupList = nodeAt(item, 'apiGroups');
    const { apiGroups = [], resources = [], verbs, resourceNames = [] } = ruleOf(item);
    const isWritten =
      groupList?.type === 'list' && !groupList.open && groupList.items.every(({ type }) => type === 'scalar');
    if (!isWritten || apiGroups.length === 0 || !apiGroups.every(isKnown)) return [];

    return itemsOf(nodeAt(item, 'resources')).flatMap((node, index): Problem | [] => {
      const resource = stringAt(node) ?? '';
      const served = VIRTUAL.has(resource) ? [] : homesOf(resource);
      // A role that names it in the right group too keeps the other for older clusters.
      if (served.length === 0 || [...served, '*'].some((group) => named.has(`${group} ${resource}`))) return [];

      const fixes = served.flatMap((group): Proposal | [] => {
        const [only, ...more] = groupList.items;
        const movesWhole =
          only?.type === 'scalar' && more.length === 0 && resources.every((one) => homesOf(one).includes(group));
        const rule = {
          apiGroups: [group],
          resources: movesWhole ? resources : [resource],
          ...(resourceNames.length > 0 && { resourceNames }),
          verbs,
        };
        const change: Change = movesWhole
          ? { op: 'set', path: ['rules', at, 'apiGroups', 0], value: group }
          : addRules([rule]);
        const granted = permissionsOf([rule]);
        const action = movesWhole ? `Change the rule's group to ${quoted(group)}` : `Add a rule in ${quoted(group)}`;
        const title = `${action}, which grants ${describePermissions(granted)} to all who hold this role${powerWarning(granted)}`;
        return verbs.length > 0 && !verbs.join().includes('{{') ? { title, changes: [change], safe: false } : [];
      });
      return {
        code: 'rule-matches-nothing',
        severity: 'warning',
        message: `${describeBasis(discovery.basis)} serves ${resource} in API group ${anyOf(served.map(quoted))}, not ${anyOf(apiGroups.map(quoted))}, so this rule grants nothing on it.`,
        path: ['rules', at, 'resources', index],
        on: 'value',
        facts: { resource },
        fixes,
      };
    });
  });
}

function quoted(group: string): string {
  return group ? group : '""';
}

interface Index {
  /** The groups that serve each resource. */
  readonly homes: ReadonlyMap<string, readonly string[]>;
  /** Whether all that the group holds is known. One that is not installed here may hold anything. */
  readonly isKnown: (group: string) => boolean;
}

const indexes = new WeakMap<Discovery, Index>();

function indexOf(discovery: Discovery): Index {
  const known = indexes.get(discovery);
  if (known) return known;
  // The metrics groups have `pods` and `nodes` of their own, which a wrong group is never meant to be.
  const kinds = discovery.kinds.filter(({ group }) => !group.endsWith('metrics.k8s.io'));
  const served = new Set(kinds.map(({ group }) => group));
  const failed = new Set(discovery.unknown.map((apiVersion) => splitApiVersion(apiVersion).group));
  const byResource = [...groupBy(kinds, ({ resource }) => [resource])];
  const index: Index = {
    homes: new Map(byResource.map(([resource, same]) => [resource, [...new Set(same.map(({ group }) => group))]])),
    // A custom group has a dot and no slash, so `core` and `apps/v1` can hold nothing.
    isKnown: (group) =>
      !failed.has(group) && (served.has(group) || isBuiltInGroup(group) || /^[a-z0-9]+$|\/v\d/.test(group)),
  };
  indexes.set(discovery, index);
  return index;
}
