import type { Finding } from '../../model/finding';
import { Lines } from '../../yaml/text';
import type { Candidate } from './candidates';
import { type MarkerFile, markersBehind } from './markers';
import { isPattern } from './name-patterns';
import { type Permission, rolesOf } from './policy';
import { type Need, permissionsFor } from './refusal';
import { type NewRules, type Remedy, ruleEdits, targetOf } from './remedy';
import { listKeyOf, type SourcePolicy, type SourceRole } from './source';
import { describeAccount, describeObject } from './wording';

export interface Sources {
  readonly source: SourcePolicy;
  readonly markers: readonly MarkerFile[];
}

/** A rule for each candidate that can take one, else a role of its own. */
export function additions(need: Need, candidates: readonly Candidate[], around: Sources): Remedy[] {
  const permissions = permissionsFor(need);
  const inRoles = distinct(candidates.map((candidate) => newRules(candidate, permissions, around))).filter(hasEdits);
  if (inRoles.length > 0) return inRoles;
  const accounts = need.account ? [need.account] : candidates.map(({ account }) => account);
  return accounts
    .filter(({ namespace, name }) => !isPattern(namespace + name))
    .map((account) => ({ type: 'role', account, namespace: need.access.namespace, permissions }));
}

export function newRules(
  { role, bundle, binding, account }: Candidate,
  permissions: readonly Permission[],
  around: Sources,
): NewRules {
  const isCopy = (other: SourceRole): boolean => listKeyOf(other) === listKeyOf(role);
  const sharing = bundle.bindings.filter((one) => rolesOf(bundle, one).some(isCopy));
  const bindings = 'place' in binding ? sharing : [binding];
  const holders = [describeAccount(account), ...bindings.flatMap(({ subjects }) => subjects.map(describeObject))];
  const clusterWide = bindings.some(({ kind }) => kind === 'ClusterRoleBinding');
  return { type: 'rules', permissions, ...placesOf(role, around), holders, clusterWide };
}

/** The rule that a finding in a role's own file asks for, if controller-gen would overwrite it there. */
export function generatedRules(uri: string, { range, facts }: Finding, around: Sources): NewRules | undefined {
  const { verb, group, resource } = facts ?? {};
  const inFile = around.source.flatMap(({ roles }) => roles).filter(({ place }) => place.uri === uri);
  if (!range || !verb || !group || !resource || !inFile[0]) return undefined;
  const at = new Lines(inFile[0].place.text).offsetAt(range.start);
  const role = inFile.find(
    ({ place: { offset }, root: { span } }) => offset + span.start <= at && at < offset + span.end,
  );
  const places = role && placesOf(role, around);
  if (!places?.markers.length) return undefined;
  const permissions = [{ verb, group, resource }];
  return { type: 'rules', permissions, ...places, holders: ['all who hold it'], clusterWide: false };
}

/** Where a role's new rule is written. */
function placesOf(role: SourceRole, around: Sources): Pick<NewRules, 'roles' | 'markers'> {
  const markers = markersBehind(role, around.markers);
  const copies = copiesOf(role, markers, around);
  const others = copies.filter((other) => listKeyOf(other) !== listKeyOf(role));
  const [first = role, ...rest] = others.length < copies.length ? [role, ...others] : copies;
  return { roles: [first, ...rest], markers };
}

/** controller-gen writes role.yaml, and a chart keeps a copy of it that may lag. Any other copy is built from those. */
function copiesOf({ kind }: SourceRole, markers: readonly MarkerFile[], around: Sources): SourceRole[] {
  if (markers.length === 0) return [];
  const kept = around.source.flatMap(({ roles, chart }) =>
    roles.filter((role) => role.kind === kind && (chart !== undefined || role.place.uri.endsWith('/role.yaml'))),
  );
  return [...new Map(kept.map((role) => [listKeyOf(role), role])).values()].filter((role) => {
    const behind = markersBehind(role, around.markers);
    const shared = behind.filter(({ uri }) => markers.some((file) => file.uri === uri));
    return shared.length * 2 > Math.min(behind.length, markers.length);
  });
}

export function hasEdits(remedy: NewRules): boolean {
  return ruleEdits([remedy]).length > 0;
}

export function distinct(remedies: readonly NewRules[]): NewRules[] {
  return [...new Map(remedies.toReversed().map((remedy) => [targetOf(remedy), remedy])).values()].reverse();
}
