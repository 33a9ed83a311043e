import type { Finding } from '../../../model/finding';
import { comparePositions } from '../../../yaml/text';
import type { InstallPolicy, SourceRole } from '../install-policy';
import { isPattern } from '../name-patterns';
import { type Permission, rolesOf } from '../policy';
import type { SourcePolicy } from '../source-policy';
import { describeAccount, describeObject } from '../wording';
import type { Candidate } from './candidates';
import { type MarkerRole, markersBehind } from '../markers';
import type { NeededPermission } from './refusal';
import { destinationOf, type NewRules, type Remedy, ruleEdits } from './remedy';

export interface RoleSources {
  readonly source: SourcePolicy;
  readonly markers: readonly MarkerRole[];
}

/** A rule for each candidate that can take one, else a role of its own. */
export function additions(
  need: NeededPermission,
  permissions: readonly Permission[],
  candidates: readonly Candidate[],
  around: RoleSources,
): Remedy[] {
  const inRoles = distinct(candidates.map((candidate) => newRules(candidate, permissions, around))).filter(hasEdits);
  if (inRoles.length > 0) return inRoles;
  const accounts = need.account ? [need.account] : candidates.map(({ account }) => account);
  return accounts
    .filter(({ namespace, name }) => !isPattern(namespace + name))
    .map((account) => ({ type: 'role', account, namespace: need.access.namespace, permissions }));
}

export function newRules(
  { role, install, binding, account }: Candidate,
  permissions: readonly Permission[],
  around: RoleSources,
): NewRules {
  const isCopy = (other: SourceRole): boolean => other.listKey === role.listKey;
  const sharing = install.bindings.filter((one) => rolesOf(install, one).some(isCopy));
  const bindings = 'location' in binding ? sharing : [binding];
  const holders = [describeAccount(account), ...bindings.flatMap(({ subjects }) => subjects.map(describeObject))];
  const clusterWide = bindings.some(({ kind }) => kind === 'ClusterRoleBinding');
  const alsoIn = rolesOfOthers(role, install).map(({ kind, name }) => describeObject({ kind, name }));
  return { type: 'rules', permissions, ...placesOf(role, around), holders, clusterWide, alsoIn };
}

/** The roles that a chart prints from the same list of rules, and that are not just for this role's own subjects. */
function rolesOfOthers(role: SourceRole, install: InstallPolicy): SourceRole[] {
  const subjectsOf = (one: SourceRole): string[] =>
    install.bindings
      .filter((binding) => rolesOf(install, binding).includes(one))
      .flatMap(({ subjects }) => subjects.map(describeObject));
  const own = subjectsOf(role);
  // In a template's text, two roles may be alternatives.
  const copies = install.roles.filter(({ listKey, object }) => listKey === role.listKey && !object.templated);
  return copies.filter((other) => {
    const subjects = subjectsOf(other);
    return subjects.length > 0 ? subjects.some((subject) => !own.includes(subject)) : other.name !== role.name;
  });
}

/** For a finding in a role that controller-gen generates: the remedy that edits the markers too. */
export function generatedRules(uri: string, { range, facts }: Finding, around: RoleSources): NewRules | undefined {
  const { verb, group, resource, resources } = facts ?? {};
  if (!range || !verb || !group || !resource) return undefined;
  const holdsFinding = ({ location }: SourceRole): boolean =>
    location.uri === uri &&
    comparePositions(location.range.start, range.start) <= 0 &&
    comparePositions(range.start, location.range.end) < 0;
  const role = around.source.flatMap(({ roles }) => roles).find(holdsFinding);
  const places = role && placesOf(role, around);
  if (!places?.markers.length) return undefined;
  const permissions = resources?.split(',').map((name) => {
    const dot = name.indexOf('.');
    return { verb, group: name.slice(dot + 1), resource: `${name.slice(0, dot)}/finalizers` };
  }) ?? [{ verb, group, resource }];
  return { type: 'rules', permissions, ...places, holders: ['all who hold it'], clusterWide: false };
}

/** Where a role's new rule is written. */
function placesOf(role: SourceRole, around: RoleSources): Pick<NewRules, 'roles' | 'markers'> {
  const markers = markersBehind(role, around.markers);
  const copies = copiesOf(role, markers, around);
  const others = copies.filter((other) => other.listKey !== role.listKey);
  const [first = role, ...rest] = others.length < copies.length ? [role, ...others] : copies;
  return { roles: [first, ...rest], markers };
}

/** The roles to edit beside the markers: the generated role.yaml, and charts' copies. Other copies are build output. */
function copiesOf({ kind }: SourceRole, markers: readonly MarkerRole[], around: RoleSources): SourceRole[] {
  if (markers.length === 0) return [];
  const kept = around.source.flatMap(({ roles, chart }) =>
    roles.filter((role) => role.kind === kind && (chart !== undefined || role.location.uri.endsWith('/role.yaml'))),
  );
  return [...new Map(kept.map((role) => [role.listKey, role])).values()].filter((role) => {
    const behind = markersBehind(role, around.markers);
    const shared = behind.filter((one) => markers.includes(one));
    return shared.length * 2 > Math.min(behind.length, markers.length);
  });
}

export function hasEdits(remedy: NewRules): boolean {
  return ruleEdits([remedy]).length > 0;
}

export function distinct(remedies: readonly NewRules[]): NewRules[] {
  return [...new Map(remedies.toReversed().map((remedy) => [destinationOf(remedy), remedy])).values()].reverse();
}
