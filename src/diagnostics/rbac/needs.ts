import type { Finding } from '../../model/finding';
import { boundRoles, possibleRoles } from './candidates';
import { best } from './name-patterns';
import { controls, finalizersOf, type KnownKind, type Owner, ownersOf, type Warning } from './owners';
import { allows, type ClusterPolicy, type Grant, grantsOf, type GroupResource, type Rule } from './policy';
import type { Need, Refusal } from './refusal';
import type { SourcePolicy } from './source';

export interface NeedClues {
  readonly kinds: readonly KnownKind[];
  readonly warnings: readonly Warning[];
  readonly source: SourcePolicy;
  readonly policy?: ClusterPolicy;
  /** What the account may do in its namespace by its own word, where the policy is hidden. */
  readonly rules?: readonly Rule[];
}

/** What a finalizers refusal asks for: one permission, or one for each kind that may be the owner. */
export function finalizersNeeds(finding: Finding, refusal: Refusal, clues: NeedClues): { need: Need; owner?: Owner }[] {
  const { account, access } = refusal;
  const { source, policy } = clues;
  const live = account && policy ? grantsOf(policy, account) : [];
  const bound = boundRoles(source, refusal, policy);
  const known = [...live, ...bound];
  const guessed = (): readonly Grant[] =>
    possibleRoles(source, refusal).filter(
      ({ bundle }) => !account || bundle.chart === undefined || account.name.includes(bundle.chart),
    );
  const grants = known.length > 0 || clues.rules ? known : guessed();

  // The message gives no namespace, so the check is made as widely as the account already works on that kind.
  const scopeOf = (target: GroupResource, namespace: string | undefined): string | undefined => {
    const scopes = grants.filter(({ role }) => controls(role.rules, target)).map(({ binding }) => binding.namespace);
    if (namespace !== undefined || !account) return namespace;
    return scopes.includes(undefined)
      ? undefined
      : (best(scopes, (scope) => Number(scope === account.namespace))[0] ?? account.namespace);
  };

  if (access) {
    const isClusterScoped = clues.kinds.some(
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

  const rules = [...grants.flatMap(({ role }) => role.rules), ...(clues.rules ?? [])];
  const owners = ownersOf(finding, refusal, { ...clues, rules });
  // An owner whose finalizers the account may update is not the one, unless that is true of them all.
  const current =
    live.length > 0 || clues.rules ? [...live.flatMap(({ role }) => role.rules), ...(clues.rules ?? [])] : rules;
  const lacking = best(owners, (owner) => Number(!allows(current, finalizersOf(owner))));
  return lacking.map((owner) => {
    const namespace = owner.namespaced ? scopeOf(owner, refusal.namespace ?? owner.namespace) : undefined;
    const { group, resource } = owner;
    const need: Need = {
      ...refusal,
      access: { ...finalizersOf(owner), namespace },
      owner: { group, resource, certain: lacking.length === 1, clusterScoped: !owner.namespaced },
      rivals: owners.filter((other) => other !== owner).map(finalizersOf),
    };
    return { need, owner };
  });
}
