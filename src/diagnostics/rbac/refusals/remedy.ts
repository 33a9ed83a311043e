import type { Fix } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import { idOf } from '../../../model/id';
import type { FileEdit } from '../../../model/origin';
import { editsByUri } from '../../../model/findings/placing';
import { toYaml } from '../../../yaml/edit/render';
import { allOf } from '../../text/lists';
import type { SourceRole } from '../install-policy';
import { addNames, addRules, leastRules } from '../least-rules';
import { type Account, allows, type Permission, type Rule } from '../policy';
import { powerWarning } from '../power';
import { describeAccount, describeAddition, describeObject, describeScope } from '../wording';
import { addMarkers, type MarkerRole } from '../markers';

/** A way to end a refusal, before it is turned into edits, so that several can be merged. */
export type Remedy = NewRules | NewRole | Correction;

export interface NewRules {
  readonly type: 'rules';
  readonly permissions: readonly Permission[];
  /** The role, then its copies. */
  readonly roles: readonly [SourceRole, ...SourceRole[]];
  readonly markers: readonly MarkerRole[];
  /** Everyone whom the role is bound to. */
  readonly holders: readonly string[];
  readonly clusterWide: boolean;
  /** Other roles that would gain the rule too. */
  readonly alsoIn?: readonly string[];
}

export interface NewRole {
  readonly type: 'role';
  readonly permissions: readonly Permission[];
  readonly account: Account;
  /** Absent for a ClusterRole. */
  readonly namespace?: string;
}

/** Of a binding, or of a workload's account. */
export interface Correction {
  readonly type: 'correction';
  readonly title: string;
  /** The object that it changes, and who is then bound to which role. */
  readonly grant: readonly string[];
  readonly edits: readonly FileEdit[];
}

/** `scope` tells the fix from an equal one that is offered for another reason. */
export function fixOf(remedy: Remedy, safe: boolean, scope: string): Fix {
  const fix = { id: idOf(scope, grantOf(remedy)), title: titleOf(remedy), safe };
  if (remedy.type === 'role') return { ...fix, edits: {}, newDocument: newRoleOf(remedy) };
  return { ...fix, edits: editsOf([remedy]) };
}

/** Who is granted what. A fix that would grant anything else is another fix, with another id. */
function grantOf(remedy: Remedy): unknown {
  if (remedy.type === 'correction') return remedy.grant;
  const rules = leastRules(remedy.permissions);
  if (remedy.type === 'role') return [remedy.account, remedy.namespace, rules];
  const roles = remedy.roles.map(({ location, kind, name }) => [location.file, kind, name]);
  return [roles, [...new Set(remedy.holders)], remedy.clusterWide, rules];
}

/** One remedy for each role, with all that was asked of it. */
export function merged(remedies: readonly Remedy[]): Remedy[] {
  return [...groupBy(remedies, (remedy) => [destinationOf(remedy)]).values()].flatMap(([first, ...rest]) => {
    if (!first || first.type === 'correction') return first ?? [];
    const permissions = [first, ...rest].flatMap((remedy) => (remedy.type === 'correction' ? [] : remedy.permissions));
    return { ...first, permissions };
  });
}

export function destinationOf(remedy: Remedy): string {
  if (remedy.type === 'role') return `${describeAccount(remedy.account)} ${describeScope(remedy.namespace)}`;
  return remedy.type === 'rules'
    ? remedy.roles
        .map(({ listKey }) => listKey)
        .sort()
        .join()
    : remedy.title;
}

/** Each would start a list of its own in one map, and the two may need the same new key. */
export function collide(one: Remedy, other: Remedy): boolean {
  if (one.type !== 'rules' || other.type !== 'rules') return false;
  return one.roles.some((a) => other.roles.some((b) => a.placeKey === b.placeKey && a.listKey !== b.listKey));
}

export function titleOf(remedy: Remedy): string {
  if (remedy.type === 'correction') return remedy.title;
  const addition = describeAddition(remedy.permissions);
  const warning = powerWarning(remedy.permissions);
  if (remedy.type === 'role') {
    const { account, namespace } = remedy;
    const role = namespace ? `Role and RoleBinding ${describeScope(namespace)}` : 'ClusterRole and ClusterRoleBinding';
    return `${addition} in a new ${role}, for ${describeAccount(account)}${warning}`;
  }
  const [{ kind, name }] = remedy.roles;
  const files = ruleEdits([remedy]).map(({ file }) => file);
  const holders = allOf(remedy.holders) + (remedy.clusterWide ? ' cluster-wide' : '');
  const roles = allOf([describeObject({ kind, name }), ...(remedy.alsoIn ?? [])]);
  return `${addition} to ${roles}, for ${holders}, in ${allOf(files)}${warning}`;
}

export function editsOf(remedies: readonly Remedy[]): Fix['edits'] {
  const corrections = remedies.flatMap((remedy) => (remedy.type === 'correction' ? remedy.edits : []));
  // Two corrections may each rewrite the same subject. Only the first is written, and the next run sees the other.
  const places = groupBy(corrections, ({ uri, range }) => [JSON.stringify([uri, range.start])]);
  return editsByUri([
    ...[...places.values()].flatMap((same) => same.slice(0, 1)),
    ...ruleEdits(remedies.filter((remedy) => remedy.type === 'rules')),
  ]);
}

/** Each list of rules and each set of markers gets what it lacks, once. */
export function ruleEdits(remedies: readonly NewRules[]): FileEdit[] {
  const wanted = remedies.flatMap(({ roles, ...rest }) => roles.map((role) => ({ role, ...rest })));
  const inRoles = [...groupBy(wanted, ({ role }) => [role.listKey]).values()].flatMap((same) => {
    const first = same[0]?.role;
    const lacking = same.flatMap(({ role, permissions }) =>
      permissions.filter((one) => !allows(role.certainRules, one)),
    );
    const isGenerated = same.some(({ markers }) => markers.length > 0);
    return first?.takesRules ? editsAdding(first, leastRules(lacking), isGenerated) : [];
  });
  const byMarkers = groupBy(remedies, ({ markers }) => [markers.map(({ listKey }) => listKey).join()]);
  const inMarkers = [...byMarkers.values()].flatMap((same) =>
    addMarkers(
      same[0]?.markers ?? [],
      same.flatMap(({ permissions }) => permissions),
      same[0]?.roles[0].rules ?? [],
    ),
  );
  return [...inRoles, ...inMarkers];
}

/** A name joins a list of names where it can. controller-gen writes a rule for each marker's names, so not there. */
function editsAdding(
  { object: { origin }, certainRules }: SourceRole,
  rules: Rule[],
  isGenerated: boolean,
): FileEdit[] {
  const inPlace = rules.map((rule) => (isGenerated ? undefined : addNames(certainRules, rule)));
  const changes = [
    ...inPlace.filter((change) => change !== undefined),
    addRules(rules.filter((_, at) => !inPlace[at])),
  ];
  return origin.edit(changes) ?? origin.edit([addRules(rules)]) ?? [];
}

function newRoleOf({ account, namespace, permissions }: NewRole): string {
  const apiGroup = 'rbac.authorization.k8s.io';
  const kind = namespace ? 'Role' : 'ClusterRole';
  // The name depends on the account and the rules, so that applying it never replaces the role of an earlier fix.
  const owner = namespace === account.namespace ? [account.name] : [account.namespace, account.name];
  const purposes = permissions
    .slice(0, 1)
    .map(({ resource }) => resource.replace(/[^a-z0-9]+/gi, '-').replace(/^-|-$/g, ''));
  const digest = idOf(account, leastRules(permissions));
  const name = [...owner, ...purposes, digest.slice(0, 5)].filter(Boolean).join('-');
  const head = { apiVersion: `${apiGroup}/v1`, kind, metadata: { name, ...(namespace && { namespace }) } };
  const subjects = [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }];
  return [
    toYaml({ ...head, rules: leastRules(permissions) }),
    toYaml({ ...head, kind: `${kind}Binding`, roleRef: { apiGroup, kind, name }, subjects }),
  ].join('---\n');
}
