// What roles and bindings say about who controls a kind.
import { groupBy } from '../../../model/group-by';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { ServedKind } from '../../../model/target/discovery';
import {
  type Account,
  accountNamed,
  accountsOf,
  allows,
  type Binding,
  type Policy,
  type Role,
  rolesOf,
  type Rule,
  userOf,
} from '../../rbac/policy';
import { ROLES_FOR_PEOPLE } from '../operators/evidence';
import { isNamedFor, isOperatorName } from './names';

/**
 * How near a role comes to a controller's, nearest first: it names the kind's status; it covers that status by a
 * wildcard within the group; it names the kind; it names only other kinds of the group; it is an administrator's.
 */
const CLAIMS = ['status', 'whole-group', 'kind', 'other-kinds', 'everything', 'none'] as const;

export type Claim = (typeof CLAIMS)[number];

/** What one ServiceAccount's own bindings give it. */
export interface Rights {
  readonly account: Account;
  readonly claim: Claim;
  /** The role that makes the claim. */
  readonly role?: Role;
  /** The bindings of all its roles that make a claim. */
  readonly bindings: readonly Binding[];
  /** It may write a status in another custom group, so it is the operator of something else. */
  readonly hasOtherKinds: boolean;
  readonly mayHoldLease: boolean;
}

export function nearestFirst(a: { readonly claim: Claim }, b: { readonly claim: Claim }): number {
  return CLAIMS.indexOf(a.claim) - CLAIMS.indexOf(b.claim);
}

export function mayWriteStatus({ claim }: { readonly claim: Claim }): boolean {
  return claim === 'status' || claim === 'whole-group';
}

/** Of every ServiceAccount that a binding names, by its user name. */
export function rightsOf(policy: Policy, served: ServedKind): Map<string, Rights> {
  const claims = new Map(policy.roles.map((role) => [role, claimOf(role, served)]));
  const grants = policy.bindings.flatMap((binding) => {
    const accounts = accountsOf(binding);
    // Where a suite's controllers share one role, the one that is named for the kind is meant.
    const namesakes = accounts.length > 1 ? accounts.filter(({ name }) => isNamedFor(served, name)) : [];
    return rolesOf(policy, binding).flatMap((role) =>
      accounts.map((account) => {
        const claim = claims.get(role) ?? 'none';
        const isForOther = claim === 'whole-group' && namesakes.length > 0 && !namesakes.includes(account);
        return { account, binding, role, claim: isForOther ? 'kind' : claim };
      }),
    );
  });
  const rights = new Map<string, Rights>();
  for (const [user, own] of groupBy(grants, ({ account }) => [userOf(account)])) {
    const [best] = own.toSorted(nearestFirst);
    if (!best) continue;
    const rules = own.filter(({ role }) => !isForPeople(role)).flatMap(({ role }) => role.rules);
    rights.set(user, {
      ...{ account: best.account, claim: best.claim, role: best.role },
      bindings: own.filter(({ claim }) => claim !== 'none').map(({ binding }) => binding),
      hasOtherKinds: rules.some((rule) => writesOtherStatus(rule, served)),
      mayHoldLease: allows(rules, { verb: 'create', group: 'coordination.k8s.io', resource: 'leases' }),
    });
  }
  return rights;
}

/** The users and groups, other than people and single ServiceAccounts, that have a controller's role for the kind. */
export function otherHolders(policy: Policy, served: ServedKind): string[] {
  const isProgram = (name: string): boolean => !accountNamed(name) && (name.includes(':') || isOperatorName(name));
  return policy.bindings.flatMap((binding) => {
    const programs = binding.subjects.filter(({ kind, name }) =>
      kind === 'Group' ? name.startsWith('system:serviceaccounts') : kind === 'User' && isProgram(name),
    );
    const isHolder =
      programs.length > 0 && rolesOf(policy, binding).some((role) => mayWriteStatus({ claim: claimOf(role, served) }));
    return isHolder ? programs.map(({ kind, name }) => `${kind} ${name}`) : [];
  });
}

function claimOf(role: Role, { group, resource, subresources }: ServedKind): Claim {
  const may = (rules: readonly Rule[], target: string, ...verbs: string[]): boolean =>
    verbs.some((verb) => allows(rules, { verb, group, resource: target }));
  const ofGroup = isForPeople(role) ? [] : role.rules.filter(({ apiGroups }) => apiGroups?.includes(group));
  if (ofGroup.length === 0) return may(role.rules, resource, 'update', 'patch') ? 'everything' : 'none';

  const named = ofGroup.filter(({ resources }) => resources?.some((each) => each.split('/')[0] === resource));
  const controls = (rules: readonly Rule[]): boolean =>
    subresources.includes('status')
      ? may(rules, `${resource}/status`, 'update', 'patch')
      : may(rules, resource, 'update', 'patch') && may(rules, resource, 'watch');
  if (controls(named)) return 'status';
  if (controls(ofGroup)) return 'whole-group';
  return may(ofGroup, resource, 'list', 'watch', 'update', 'patch') ? 'kind' : 'other-kinds';
}

function isForPeople({ kind, name }: Role): boolean {
  return kind === 'ClusterRole' && ROLES_FOR_PEOPLE.has(name);
}

function writesOtherStatus({ apiGroups = [], resources = [], verbs }: Rule, { group }: ServedKind): boolean {
  return (
    apiGroups.some((each) => each !== group && each !== '*' && !isBuiltInGroup(each)) &&
    resources.some((each) => each.endsWith('/status')) &&
    verbs.some((verb) => ['*', 'update', 'patch'].includes(verb))
  );
}
