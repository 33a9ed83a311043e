import { RELEASE_NAMESPACE } from '../../model/install';
import type { InstallPolicy, SourceBinding, SourceRole } from './install-policy';
import { bestFit, isPattern } from './name-patterns';
import { type Account, type Binding, type Grant, grantsOf, type Named } from './policy';

export type SourcePolicy = readonly InstallPolicy[];
export type SourceGrant = Grant<SourceRole, SourceBinding>;

/** The roles that the files bind to a real account by name. */
export function sourceGrantsOf(source: SourcePolicy, account: Account): SourceGrant[] {
  return installsOf(source, account).flatMap((install) => grantsOf(install, account));
}

/** The installs that name a real account, each as it would be if it had installed that account. */
export function installsOf(source: SourcePolicy, account: Account, worksIn = account.namespace): InstallPolicy[] {
  return source.flatMap((install) => {
    const written = bestFit(accountNamesOf(install), account.name, install.chart);
    return written === undefined ? [] : asInstalled(install, written, account, worksIn);
  });
}

function accountNamesOf({ bindings, workloads }: InstallPolicy): Set<string> {
  const subjects = bindings.flatMap((binding) => binding.subjects).filter(({ kind }) => kind === 'ServiceAccount');
  return new Set([...subjects.map(({ name }) => name), ...workloads.map(({ account }) => account)]);
}

/**
 * Fills in what the files leave open: the account that they call `written` is this one, and is installed in its
 * namespace. A Role whose namespace is some other expression is taken to be where the account works.
 */
export function asInstalled(
  install: InstallPolicy,
  written: string,
  account: Account,
  worksIn = account.namespace,
): InstallPolicy {
  const nameOf = (name: string): string => (name === written ? account.name : name);
  const placed = <T extends Named>(object: T, elsewhere = account.namespace): T => {
    const { kind, namespace = RELEASE_NAMESPACE } = object;
    if (kind.startsWith('Cluster') || !isPattern(namespace)) return object;
    if (namespace === RELEASE_NAMESPACE) return { ...object, namespace: account.namespace };
    return { ...object, namespace: elsewhere, assumed: namespace.includes('{{') };
  };
  const subjectOf = (subject: Named, binding: Binding): Named =>
    subject.kind === 'ServiceAccount'
      ? placed({ ...subject, name: nameOf(subject.name), namespace: subject.namespace ?? binding.namespace })
      : subject;
  return {
    ...install,
    roles: install.roles.map((role) => placed(role, worksIn)),
    bindings: install.bindings.map((binding) => ({
      ...placed(binding, worksIn),
      subjects: binding.subjects.map((subject) => subjectOf(subject, binding)),
    })),
    accounts: install.accounts.map((other) => placed({ ...other, name: nameOf(other.name) })),
    workloads: install.workloads.map((workload) => placed({ ...workload, account: nameOf(workload.account) })),
  };
}
