import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { KubeObject } from '../../../model/object';
import type { ObjectRule, Problem } from '../../../model/rule';
import type { Target } from '../../../model/target/target';
import { entryOf, itemsOf, nodeAt, stringAt, type YamlList, type YamlNode } from '../../../yaml/tree';
import { someOf } from '../../text/lists';
import { controlledBy, finalizersOf } from '../controlled-resources';
import { addRules, leastRules } from '../least-rules';
import { allows, type GroupResource, isValidResource, type Permission, permissionsOf } from '../policy';
import { describeAddition, describeObject, describeResource } from '../wording';
import { ruleOf, rulesOf } from '../written-rules';
import { findWrongGroups } from './wrong-group';

const MAX_RESOURCES = 2000;
/** Every controller creates these, and they have no owner reference. */
const UNOWNED = /^(events|leases|\w+reviews)$|\//;

/** Faults in a role that the API server accepts, and that an operator meets later. */
export const checkRole: ObjectRule = (object, target) => {
  const { root, kind, apiVersion } = object;
  const list = nodeAt(root, 'rules');
  const isRole = (kind === 'Role' || kind === 'ClusterRole') && /^(rbac\.authorization\.k8s\.io\/|$)/.test(apiVersion);
  if (!isRole || list?.type !== 'list' || entryOf(root, 'aggregationRule')) return [];
  if (rulesOf(list).flatMap(({ resources = [] }) => resources).length > MAX_RESOURCES) {
    const message = `This role is over the limit of ${MAX_RESOURCES} resources, so its rules were not compared.`;
    return [{ code: 'limit-exceeded', severity: 'info', message, path: ['rules'], on: 'key' }];
  }
  return [...findMissingFinalizers(object, list, target), ...findWrongGroups(list, target.discovery)];
};

/** One finding for the role, however many kinds it serves. */
function findMissingFinalizers({ root, kind, name = '' }: KubeObject, list: YamlList, target: Target): Problem[] {
  const labels = nodeAt(root, 'metadata', 'labels');
  const isForPeople =
    labels?.type === 'map' && labels.entries.some(({ key }) => /aggregate-to-[\w-]{0,63}(admin|edit|view)$/.test(key));
  // The rule may be among what a template computes.
  const mayHaveMore = list.open || list.items.some((item) => !isSpeltOut(nodeAt(item, 'resources')));
  if (isForPeople || mayHaveMore) return [];

  const rules = rulesOf(list);
  const unnamed = rules.map((rule) => ({ ...rule, resourceNames: [] }));
  const created = permissionsOf(rules).filter(
    ({ verb, resource }) => ['create', '*'].includes(verb) && !UNOWNED.test(resource),
  );
  const owners = controlledBy(rules).filter(
    (owner) => !isBuiltInGroup(owner.group) && isValidResource(owner) && mayExist(owner, target),
  );
  const isOther = ({ group, resource }: Permission, owner: GroupResource): boolean =>
    group !== owner.group || resource !== owner.resource;

  const lacking = owners.filter(
    (owner) => !allows(unnamed, finalizersOf(owner)) && created.some((permission) => isOther(permission, owner)),
  );
  const [first] = lacking;
  if (!first) return [];

  const rule = list.items.findIndex((item) =>
    controlledBy([ruleOf(item)]).some(({ group, resource }) => group === first.group && resource === first.resource),
  );
  const status = itemsOf(nodeAt(list, rule, 'resources')).findIndex(
    (item) => stringAt(item) === `${first.resource}/status`,
  );
  const missing = lacking.map(finalizersOf);
  const title = `${describeAddition(missing)} to ${describeObject({ kind, name })}, for all who hold it`;
  const isOne = lacking.length === 1;
  const resources = lacking.map(({ group, resource }) => `${resource}.${group}`).join(',');
  return [
    {
      code: 'finalizers-rule-missing',
      severity: 'warning',
      message:
        `This role may update the status of ${someOf(lacking.map(describeResource))} and create other objects, but not update ${isOne ? finalizersOf(first).resource : 'their finalizers'}. ` +
        'Clusters that enforce owner references, such as OpenShift, refuse the objects that it creates for one.',
      path: ['rules', rule, 'resources', status],
      on: 'value',
      facts: { ...finalizersOf(first), ...(!isOne && { resources }) },
      // Not safe: nothing was refused yet, and a person must choose to grant a permission.
      fixes: [{ title, changes: [addRules(leastRules(missing))], safe: false }],
    },
  ];
}

function isSpeltOut(node: YamlNode | undefined): boolean {
  return (
    node === undefined || (node.type === 'list' && !node.open && node.items.every(({ type }) => type === 'scalar'))
  );
}

/** A rule with several groups and resources names pairs that do not exist. */
function mayExist({ group, resource }: GroupResource, target: Target): boolean {
  const groups = target.discovery?.kinds.filter((kind) => kind.resource === resource).map((kind) => kind.group) ?? [];
  return groups.length === 0 || groups.includes(group);
}
