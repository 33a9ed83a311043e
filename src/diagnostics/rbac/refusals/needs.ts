import type { Finding } from '../../../model/finding';
import { controls, finalizersOf, reads } from '../controlled-resources';
import { best } from '../name-patterns';
import { allows, type ClusterPolicy, type Grant, grantsOf, type GroupResource, type Rule } from '../policy';
import type { SourcePolicy } from '../source-policy';
import { boundRoles, possibleRoles } from './candidates';
import { type KnownKind, otherOwners, type Owner, ownersOf, type OwnerEvent } from './owners';
import { prevailing } from './prevailing';
import type { NeededPermission, Refusal } from './refusal';

export interface FinalizersEvidence {
  readonly kinds: readonly KnownKind[];
  readonly warnings: readonly OwnerEvent[];
  readonly source: SourcePolicy;
  readonly policy?: ClusterPolicy;
  /** From a SelfSubjectRulesReview as the account, where the user may not list roles. */
  readonly rules?: readonly Rule[];
}

/** What a finalizers refusal asks for: one permission, or one for each kind that may be the owner. */
export function finalizersNeeds(
  finding: Finding,
  refusal: Refusal,
  evidence: FinalizersEvidence,
): { need: NeededPermission; owner?: Owner }[] {
  const { account, access } = refusal;
  const { policy } = evidence;
  const source = prevailing(evidence.source, { ...refusal, access: undefined }, policy);
  const live = account && policy ? grantsOf(policy, account) : [];
  const bound = boundRoles(source, refusal, policy);
  const known = [...live, ...bound];
  const guessed = (known.length > 0 || evidence.rules ? [] : possibleRoles(source, refusal)).filter(
    ({ install }) => !account || install.chart === undefined || account.name.includes(install.chart),
  );
  const grants = [...known, ...guessed];

  // The message gives no namespace, so the scope is the one in which the account already works on that kind.
  const scopeOf = (target: GroupResource, namespace: string | undefined): string | undefined => {
    const closeness = ({ role }: Grant): number =>
      controls(role.rules, target) ? 2 : Number(reads(role.rules, target));
    const scopes = best(grants, closeness)
      .filter(closeness)
      .map(({ binding }) => binding.namespace);
    if (namespace !== undefined || !account) return namespace;
    return scopes.includes(undefined)
      ? undefined
      : (best(scopes, (scope) => Number(scope === account.namespace))[0] ?? account.namespace);
  };

  if (access) {
    const isClusterScoped = evidence.kinds.some(
      (kind) => kind.group === access.group && kind.resource === access.resource && !kind.namespaced,
    );
    return [
      {
        need: {
          ...refusal,
          access: { ...access, namespace: isClusterScoped ? undefined : scopeOf(access, access.namespace) },
        },
      },
    ];
  }

  const rules = [...grants.flatMap(({ role }) => role.rules), ...(evidence.rules ?? [])];
  const workloads = [...bound, ...guessed].flatMap(({ install, account: { name } }) =>
    install.workloads.filter((workload) => workload.account === name).map((workload) => workload.name),
  );
  const owners = ownersOf(finding, refusal, { ...evidence, rules, workloads });
  // A kind whose finalizers the account may already update cannot be the owner, unless that holds for every candidate.
  const current =
    live.length > 0 || evidence.rules ? [...live.flatMap(({ role }) => role.rules), ...(evidence.rules ?? [])] : rules;
  const lacking = best(owners, (owner) => Number(!allows(current, finalizersOf(owner))));
  const isRuledOut = owners.every(
    (owner) => ['status', 'reads'].includes(owner.from) && allows(current, finalizersOf(owner)),
  );
  const suspects = isRuledOut ? otherOwners(owners, refusal, rules) : [];
  return lacking.map((owner) => {
    const home = owner.from === 'metrics' ? account?.namespace : owner.namespace;
    const namespace = owner.namespaced ? scopeOf(owner, refusal.namespace ?? home) : undefined;
    const { group, resource } = owner;
    const need: NeededPermission = {
      ...refusal,
      access: { ...finalizersOf(owner), namespace },
      owner: { group, resource, certain: lacking.length === 1, clusterScoped: !owner.namespaced },
      suspects,
      rivals: owners.filter((other) => other !== owner).map(finalizersOf),
    };
    return { need, owner };
  });
}
