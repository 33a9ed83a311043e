import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { groupBy } from '../../../model/group-by';
import { RELEASE_NAMESPACE } from '../../../model/install';
import { controlledBy, controls, reads } from '../controlled-resources';
import type { InstallPolicy, SourceRole } from '../install-policy';
import { best, fitOf, isPattern } from '../name-patterns';
import {
  type Account,
  accountsOf,
  allows,
  type Binding,
  bindingsOf,
  grantsOf,
  listsByName,
  type Named,
  permissionsOf,
  type Policy,
  reaches,
  type Role,
  rolesOf,
} from '../policy';
import { asInstalled, installsOf, type SourcePolicy } from '../source-policy';
import type { NeededPermission, Refusal } from './refusal';

/** A role in the source that is, or may be, bound to the refused account. */
export interface Candidate {
  readonly role: SourceRole;
  readonly install: InstallPolicy;
  readonly binding: Binding;
  readonly account: Account;
}

const LEADER_ELECTION = ['leases', 'configmaps', 'endpoints', 'events'];
const NO_POLICY: Policy = { roles: [], bindings: [] };

/**
 * The roles that the files bind to the account, and those that bear the name of a role that the cluster binds to it.
 */
export function boundRoles(
  source: SourcePolicy,
  { account, namespace }: Refusal,
  live: Policy = NO_POLICY,
): Candidate[] {
  if (!account) return [];
  const inFiles = installsOf(source, account, namespace).flatMap((install) =>
    grantsOf(install, account).map((grant) => ({ ...grant, install, account })),
  );
  const byName = bindingsOf(live, account).flatMap((binding) => {
    const fit = ({ role, install }: Candidate): number =>
      role.kind === binding.roleRef.kind && mayBeIn(role, binding.namespace)
        ? fitOf(role.name, binding.roleRef.name, install.chart)
        : 0;
    if (inFiles.some((candidate) => fit(candidate) > 0)) return [];
    const all = source.flatMap((install) => install.roles.map((role) => ({ role, install, binding, account })));
    return best(all, fit).filter((candidate) => fit(candidate) > 0);
  });
  const liveRoles = grantsOf(live, account).map(({ role }) => role);
  return [...inFiles, ...byName].filter(({ install }) => !isAnothers(install, liveRoles));
}

/** A name such as `{{ .Release.Name }}-manager` fits many operators. The kinds that they control tell them apart. */
function isAnothers({ chart, roles }: InstallPolicy, live: readonly Role[]): boolean {
  const installed = controlledGroups(live);
  const written = chart === undefined || installed.length === 0 ? [] : controlledGroups(roles);
  return written.length > 0 && !written.some((group) => installed.includes(group));
}

function controlledGroups(roles: readonly Role[]): string[] {
  const groups = roles.flatMap(({ rules }) => controlledBy(rules)).map(({ group }) => group);
  return groups.filter((group) => !isBuiltInGroup(group));
}

function mayBeIn({ namespace }: Named, wanted: string | undefined): boolean {
  return namespace === undefined || namespace === wanted || isPattern(namespace);
}

/**
 * The roles of the workloads that the log may come from. With no account, that is any. With one that no file names, it
 * is those that could have been installed under it: with other values, or into another namespace.
 */
export function possibleRoles(source: SourcePolicy, { account, namespace, dependent, access }: Refusal): Candidate[] {
  const all = source.flatMap((install) =>
    [...new Set(install.workloads.map((workload) => workload.account))].flatMap((written): Candidate[] => {
      if (account && written !== account.name && install.chart === undefined && !isPattern(written)) return [];
      return install.bindings
        .flatMap((binding) => accountsOf(binding).filter(({ name }) => name === written))
        .slice(0, 1)
        .flatMap((subject) => {
          const home = subject.namespace && !isPattern(subject.namespace) ? subject.namespace : undefined;
          const assumed = {
            name: account?.name ?? written,
            namespace: home ?? account?.namespace ?? RELEASE_NAMESPACE,
          };
          const installed = asInstalled(install, written, assumed, namespace);
          // Files that name a namespace of their own are often installed into another.
          const moved = (binding: Binding): Binding =>
            account && binding.namespace === home ? { ...binding, namespace: home && account.namespace } : binding;
          return grantsOf(installed, assumed).map(({ role, binding }) => ({
            role,
            binding: moved(binding),
            install: installed,
            account: account ?? assumed,
          }));
        });
    }),
  );
  if (account || access?.verb === 'delete' || !dependent) return all;
  // One account may hold its permissions in several roles.
  const byAccount = [...groupBy(all, ({ install }) => [install]).values()];
  return byAccount
    .filter((same) => same.some(({ role }) => allows(role.rules, { ...dependent, verb: 'create' })))
    .flat();
}

/**
 * Of the roles that may be the account's, those that the rule belongs in. More than one is for the user to choose from.
 * Where those hold in one namespace, `wider` are the ones that would grant it across the cluster.
 */
export function candidatesFor(
  need: NeededPermission,
  bound: readonly Candidate[],
  possible: readonly Candidate[],
  live: readonly Role[],
): { candidates: Candidate[]; wider: Candidate[] } {
  const { access, account, owner } = need;
  // With no account, neither its namespace nor that of its Role is known for sure.
  const inScope = ({ binding }: Candidate): boolean =>
    reaches(binding, access.namespace) ||
    (!account &&
      (need.dependent ? !owner?.clusterScoped : access.namespace !== undefined && isPattern(binding.namespace ?? '')));
  const groups = [access.group, ...controlledGroups(live)];
  const isLikely = ({ role, install }: Candidate): boolean => {
    if (owner) return controls(role.rules, owner, account ? undefined : ['/status']);
    if (!account) return !need.dependent || (controls(role.rules, access) && controlledBy(role.rules).length > 0);
    const named = install.chart === undefined || account.name.includes(install.chart);
    return named || controlledGroups([role]).some((group) => groups.includes(group));
  };
  const own = possible.filter(({ install }) => !isAnothers(install, live));
  // A controller has to read an owner to refer to it, even if it never writes one.
  const readers = own.filter(({ role }) => owner && reads(role.rules, owner));
  const found = ([bound, own.filter(isLikely), readers].find(({ length }) => length > 0) ?? []).filter(inScope);

  const local = owner ? [] : confinedToNamespace(found, need);
  const wider = found.filter(({ binding }) => local.length > 0 && binding.kind === 'ClusterRoleBinding');
  return { candidates: likeliest(local.length > 0 ? local : found, need), wider: likeliest(wider, need) };
}

/** The roles whose new rule would hold in the namespace of the refusal, and not across the cluster. */
function confinedToNamespace(found: readonly Candidate[], need: NeededPermission): Candidate[] {
  const isClusterWide = ({ role, install }: Candidate): boolean =>
    install.bindings.some(
      (binding) =>
        binding.kind === 'ClusterRoleBinding' &&
        rolesOf(install, binding).some(({ listKey }) => listKey === role.listKey),
    );
  return found.filter((candidate) => {
    const { binding, role } = candidate;
    return (
      binding.kind === 'RoleBinding' && isSurelyThere(binding, need) && role.takesRules && !isClusterWide(candidate)
    );
  });
}

/** A namespace that could not be worked out is mostly the one that the chart is installed in. */
function isSurelyThere({ assumed }: Binding, { account, access }: NeededPermission): boolean {
  return !assumed || access.namespace === account?.namespace;
}

function likeliest(found: readonly Candidate[], need: NeededPermission): Candidate[] {
  const { account, owner, dependent } = need;
  // Each install gives its best role. Of those, roles that control the owner, or any kind, are preferred.
  const perInstall = [...groupBy(found, ({ install }) => [install]).values()];
  const ranked = best(
    account || !dependent ? perInstall.flatMap((same) => best(same, (candidate) => affinity(candidate, need))) : found,
    ({ role }) => Number(owner ? controls(role.rules, owner) : controlledBy(role.rules).length > 0),
  );
  // Roles that share one list of rules get one fix. It names the ClusterRole, or the role's name in the last overlay.
  const byList = groupBy(ranked, ({ role }) => [role.listKey]);
  const reach = ({ role }: Candidate): number => role.name.length + Number(role.kind === 'ClusterRole');
  return [...byList.values()].flatMap((same) => best(same, reach).slice(0, 1));
}

/** How well the new rule fits into a role. Each test in the list outweighs all later ones. */
function affinity({ role: { kind, rules, takesRules }, binding }: Candidate, need: NeededPermission): number {
  const { access, owner, client } = need;
  const permissions = permissionsOf(rules);
  const base = (resource: string): string => resource.replace(/\/.*/, '');
  const inGroup = permissions.filter(({ group }) => group === access.group);
  const work = permissions.filter(({ resource }) => !LEADER_ELECTION.includes(base(resource)));
  const signs = [
    owner !== undefined && controls(rules, owner),
    takesRules,
    isSurelyThere(binding, need),
    owner !== undefined && reads(rules, owner),
    listsByName(rules, access),
    binding.kind === 'RoleBinding' && (client === 'leader-election' ? work.length === 0 : work.length > 0),
    kind === 'Role' && !owner,
    inGroup.some(({ resource }) => base(resource) === base(access.resource)),
    access.group !== '' && inGroup.length > 0,
    controlledBy(rules).some(({ group }) => group !== ''),
    work.some(({ verb }) => verb === 'watch' || verb === '*'),
  ];
  return signs.reduce((score, sign) => score * 2 + Number(sign), 0);
}
