import { type Change, Expression } from '../../../model/change';
import { RELEASE_NAMESPACE } from '../../../model/install';
import type { Path } from '../../../yaml/tree';
import { allOf } from '../../text/lists';
import type { InstallPolicy, SourceBinding, SourceObject, SourceRole, SourceWorkload } from '../install-policy';
import { type Account, accountsOf, permissionsOf, type Role } from '../policy';
import { powerWarning } from '../power';
import { describeAccount, describeName, describeObject } from '../wording';
import type { Cause } from './causes';
import type { Correction } from './remedy';

/** The edit of the binding or the workload that a cause calls for. Names are spelt as elsewhere in the same files. */
export function correctionOf(
  cause: Cause<Role | SourceRole, SourceBinding>,
  install: InstallPolicy,
  account: Account,
  workload: SourceWorkload | undefined,
): Correction | undefined {
  const { binding, role } = cause;
  if (!role || cause.type === 'wrong-scope') return undefined;
  const correction = (
    action: string,
    whom: string,
    changed: SourceObject,
    changes: readonly Change[],
  ): Correction | undefined => {
    const [edits, { file }] = [changed.object.origin.edit(changes), changed.location];
    const title = `${action}, which grants ${whom} all of ${describeObject(role)}, in ${file}${powerWarning(permissionsOf(role.rules))}`;
    return (
      edits && {
        type: 'correction',
        title,
        grant: [file, describeObject(changed), action, whom, describeObject(role)],
        edits,
      }
    );
  };

  if (cause.type === 'role-not-found') {
    const name = ('object' in role ? spellingIn(role, ['metadata', 'name']) : undefined) ?? role.name;
    const holders = allOf(binding.subjects.map(describeObject));
    return correction(`Correct the roleRef of ${describeObject(binding)}`, holders, binding, [
      ...(role.kind === binding.roleRef.kind ? [] : [set(['roleRef', 'kind'], role.kind)]),
      ...(role.name === binding.roleRef.name ? [] : [set(['roleRef', 'name'], name)]),
    ]);
  }

  const { subject } = cause;
  const index = binding.subjects.findIndex((one) =>
    accountsOf({ ...binding, subjects: [one] }).some((other) => isSame(other, subject)),
  );
  if (binding.subjects[index]?.kind !== 'ServiceAccount') return undefined;

  if (cause.type === 'default-account') {
    if (!workload) return undefined;
    const name = spellingIn(binding, ['subjects', index, 'name']) ?? subject.name;
    const change = set(workload.accountPath.with(-1, 'serviceAccountName'), name);
    return correction(
      `Run ${workload.kind} ${describeName(workload.name)} as ${describeAccount(subject)}`,
      'it',
      workload,
      [change],
    );
  }

  const user = install.workloads.find((one) => one.account === account.name);
  const home =
    install.accounts.find((one) => isSame(one, account)) ?? (user?.namespace === account.namespace ? user : undefined);
  const name = (user && spellingIn(user, user.accountPath)) ?? account.name;
  const namespace =
    (home && spellingIn(home, ['metadata', 'namespace'])) ??
    (install.chart ? new Expression(RELEASE_NAMESPACE) : account.namespace);
  const action = `Bind ${describeAccount(account)} in ${describeObject(binding)}`;

  // If another workload runs as the account that is bound now, that account stays bound.
  if (install.workloads.some((other) => other.account === subject.name && other.namespace === subject.namespace)) {
    const values = [{ kind: 'ServiceAccount', name, namespace }];
    return correction(action, 'it', binding, [{ op: 'append', path: ['subjects'], values }]);
  }
  return correction(`${action} instead of ${subject.namespace}/${describeName(subject.name)}`, 'it', binding, [
    ...(subject.name === account.name ? [] : [set(['subjects', index, 'name'], name)]),
    ...(subject.namespace === account.namespace ? [] : [set(['subjects', index, 'namespace'], namespace)]),
  ]);
}

function set(path: Path, value: string | Expression): Change {
  return { op: 'set', path, value };
}

function spellingIn({ object }: SourceObject, path: Path): string | Expression | undefined {
  return object.origin.spellingAt(path);
}

function isSame(a: { readonly name: string; readonly namespace?: string }, b: Account): boolean {
  return a.name === b.name && a.namespace === b.namespace;
}
