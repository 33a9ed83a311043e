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
  const markers = markersBehind(role, around.markers);
  const behind = (other: SourceRole): string =>
    markersBehind(other, around.markers)
      .map(({ uri }) => uri)
      .join();
  // controller-gen writes role.yaml, and a chart keeps a copy of it. Other copies are built from those.
  const copies = around.source
    .flatMap(({ roles, chart }) =>
      markers.length > 0 ? roles.filter(({ place }) => chart !== undefined || /\/role\.yaml$/.test(place.uri)) : [],
    )
    .filter((other) => other.kind === role.kind && behind(other) === behind(role))
    .filter((other, index, all) => all.findIndex((one) => listKeyOf(one) === listKeyOf(other)) === index);
  const isCopy = (other: SourceRole): boolean => listKeyOf(other) === listKeyOf(role);
  const [first = role, ...rest] = copies.some(isCopy) ? [role, ...copies.filter((other) => !isCopy(other))] : copies;

  const sharing = bundle.bindings.filter((one) => rolesOf(bundle, one).some(isCopy));
  const subjects = ('place' in binding ? sharing : [binding]).flatMap((one) => one.subjects);
  const holders = [describeAccount(account), ...subjects.map(describeObject)];
  return { type: 'rules', permissions, roles: [first, ...rest], markers, holders };
}

export function hasEdits(remedy: NewRules): boolean {
  return ruleEdits([remedy]).length > 0;
}

export function distinct(remedies: readonly NewRules[]): NewRules[] {
  return [...new Map(remedies.toReversed().map((remedy) => [targetOf(remedy), remedy])).values()].reverse();
}
