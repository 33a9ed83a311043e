import type { InstallPolicy, SourceObject, SourceWorkload } from '../install-policy';
import { bestFit, fitOf } from '../name-patterns';
import { type Account, accountsOf, type ClusterPolicy, type Named, userOf } from '../policy';
import { asInstalled, installsOf, type SourcePolicy } from '../source-policy';
import { type Cause, causeOf } from './causes';
import { correctionOf } from './corrections';
import type { NeededPermission } from './refusal';
import type { Correction } from './remedy';

const MAX_NAMESPACES = 4;

/** The names of the ServiceAccounts, by namespace. Undefined where they were not listed. */
export type ListedAccounts = ReadonlyMap<string, readonly string[] | undefined>;

/** What the cluster shows of the refused account. */
export interface LivePolicy {
  readonly policy: ClusterPolicy;
  readonly accounts: ListedAccounts;
}

export interface Misbinding {
  readonly cause: Cause;
  /** Where it is in the source. */
  readonly object?: SourceObject;
  readonly correction?: Correction;
  /** The source has the correction already. */
  readonly corrected?: boolean;
}

/** A fault in what is bound to whom. The source is asked first, since that is where it is mended. */
export function misbindingOf(
  need: NeededPermission,
  account: Account,
  source: SourcePolicy,
  live?: LivePolicy,
): Misbinding | undefined {
  const inSource = installsOf(source, account, need.namespace).flatMap(
    (install) => inInstall(need, account, install, live) ?? [],
  );
  const found = inSource.find(({ correction }) => correction) ?? inSource[0];
  const cause = live && liveCauseOf(need, account, live);
  return found?.correction || !cause ? found : inFiles(cause, need, account, source);
}

export function liveCauseOf(need: NeededPermission, account: Account, live: LivePolicy): Cause | undefined {
  return causeOf(
    {
      policy: live.policy,
      stateOf: (other) => (isMissing(other, live.accounts) ? 'missing' : undefined),
      lacks: (role) => lacks(live.policy, role, account),
      own: false,
      workload: need.workload?.name,
    },
    account,
    need.access,
  );
}

/** Every namespace gets an account named `default`, so that one is never taken to be missing. */
export function isMissing({ namespace, name }: Account, accounts: ListedAccounts): boolean {
  return name !== 'default' && accounts.get(namespace)?.includes(name) === false;
}

/** The namespaces whose accounts bear on a refusal: its own, and a few where a binding names one of the same name. */
export function namespacesAround(account: Account, policy: ClusterPolicy | undefined): string[] {
  const namesakes = policy?.bindings
    .flatMap(accountsOf)
    .filter(({ name }) => name === account.name && name !== 'default');
  return [...new Set([account, ...(namesakes ?? [])].map(({ namespace }) => namespace))]
    .filter(Boolean)
    .slice(0, MAX_NAMESPACES);
}

function inInstall(
  need: NeededPermission,
  account: Account,
  install: InstallPolicy,
  live: LivePolicy | undefined,
): Misbinding | undefined {
  const workload = workloadOf(need, account, install);
  const runsAs = (other: Account): boolean =>
    install.workloads.some(({ namespace, account: name }) => namespace === other.namespace && name === other.name);
  const exists = (other: Account): boolean =>
    other.name === 'default' ||
    install.accounts.some(({ namespace, name }) => namespace === other.namespace && name === other.name);
  const own = account.name === 'default' ? workload?.account === 'default' : runsAs(account);
  // If the files define no ServiceAccount at all, they do not show that one is missing.
  const listsAccounts = install.accounts.length > 0;
  const stateOf = (other: Account): 'missing' | 'idle' | undefined => {
    if (runsAs(other)) return undefined;
    if (live && isMissing(other, live.accounts) && !exists(other)) return 'missing';
    if (!own) return undefined;
    return exists(other) || !listsAccounts ? 'idle' : 'missing';
  };
  const cause = causeOf(
    {
      policy: install,
      stateOf,
      lacks: (role) => live !== undefined && lacks(live.policy, role, account),
      own,
      workload: need.workload?.name,
    },
    account,
    need.access,
  );
  if (!cause) return undefined;
  const object = cause.type === 'default-account' ? workload : cause.binding;
  return { cause, object, correction: correctionOf(cause, install, account, workload) };
}

/** Follows a cause on the cluster to the binding of that name in the files. */
function inFiles(cause: Cause, need: NeededPermission, account: Account, source: SourcePolicy): Misbinding {
  for (const written of source) {
    const install = asInstalled(written, '', account);
    const binding = install.bindings.find(
      ({ kind, name }) => kind === cause.binding.kind && fitOf(name, cause.binding.name, install.chart) > 0,
    );
    if (!binding) continue;
    const corrected =
      cause.type === 'role-not-found'
        ? binding.roleRef.kind !== cause.binding.roleRef.kind ||
          fitOf(binding.roleRef.name, cause.binding.roleRef.name, install.chart) === 0
        : cause.type === 'wrong-subject' && accountsOf(binding).map(userOf).includes(userOf(account));
    const correction = corrected
      ? undefined
      : correctionOf({ ...cause, binding }, install, account, workloadOf(need, account, install));
    return { cause, object: binding, correction, corrected };
  }
  return { cause };
}

/** The refused pod's workload in the files: by its name or, where a saved log gives none, as the account's only one. */
export function workloadOf(
  { workload }: NeededPermission,
  account: Account,
  { workloads, chart }: InstallPolicy,
): SourceWorkload | undefined {
  const nearby = workloads.filter(({ namespace }) => namespace === account.namespace);
  if (workload?.name) {
    const name = bestFit(
      nearby.map((one) => one.name),
      workload.name,
      chart,
    );
    return nearby.find((one) => one.name === name);
  }
  const users = nearby.filter((one) => one.account === account.name);
  return users.length === 1 ? users[0] : undefined;
}

function lacks({ roles, hidden, namespaces }: ClusterPolicy, { kind, name }: Named, { namespace }: Account): boolean {
  const isListed = !hidden.includes(kind) || (kind === 'Role' && namespaces.includes(namespace));
  return (
    isListed &&
    !roles.some((role) => role.kind === kind && role.name === name && (role.namespace ?? namespace) === namespace)
  );
}
