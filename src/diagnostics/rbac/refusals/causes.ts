import { closestSpelling } from '../../text/spelling';
import { best } from '../name-patterns';
import {
  type Access,
  type Account,
  accountsOf,
  allows,
  type Binding,
  bindingsOf,
  type Grant,
  grantsOf,
  type Named,
  type Policy,
  reaches,
  type Role,
  rolesOf,
  userOf,
} from '../policy';
import { describeAccount, describeName, describeObject, describePermissions, describeScope } from '../wording';

/** Why an account is refused, where that is more than a missing rule. */
export type Cause<R extends Role = Role, B extends Binding = Binding> =
  | ({ readonly type: 'wrong-subject' | 'default-account'; readonly subject: Account } & Grant<R, B>)
  | ({ readonly type: 'wrong-scope' } & Grant<R, B>)
  | { readonly type: 'role-not-found'; readonly binding: B; readonly role?: R };

/** A policy, and what else is known of its accounts and roles. */
export interface PolicyContext<R extends Role, B extends Binding> {
  readonly policy: Policy<R, B>;
  /** `idle` if it exists and nothing runs as it. Undefined where that is unknown. */
  stateOf(account: Account): 'missing' | 'idle' | undefined;
  /** Whether a role that the policy lacks is known not to exist. */
  lacks(role: Named): boolean;
  /** The policy is one application's own, and a workload in it runs as the account. */
  readonly own: boolean;
  readonly workload?: string;
}

export function causeOf<R extends Role, B extends Binding>(
  context: PolicyContext<R, B>,
  account: Account,
  access: Access,
): Cause<R, B> | undefined {
  const { policy } = context;
  const permits = (role: Role): boolean => allows(role.rules, access);
  const inScope = (binding: Binding): boolean => reaches(binding, access.namespace);
  const grants = grantsOf(policy, account);
  const bare = !grants.some(({ binding }) => inScope(binding));

  for (const binding of bindingsOf(policy, account).filter(inScope)) {
    if (rolesOf(policy, binding).length > 0) continue;
    const role = roleMeantBy(policy, binding, permits);
    if (role ? context.own || context.lacks(binding.roleRef) : bare && context.lacks(binding.roleRef)) {
      return { type: 'role-not-found', binding, role };
    }
  }

  const elsewhere = grants.find(({ binding, role }) => !inScope(binding) && permits(role));
  const name = account.name === 'default' ? context.workload : account.name;

  // Many bindings rightly grant the same permission to other accounts, so one clue is not enough to call a subject
  // wrong.
  const wasMeant = ({ binding, role }: Grant, subject: Account): boolean => {
    const state = context.stateOf(subject);
    const sameName = subject.name === name && account.name !== 'default';
    if (subject.namespace !== account.namespace && !sameName && !(context.own && state === 'missing')) return false;
    const alike = name !== undefined && (isAlike(subject.name, name) || binding.name === name || role.name === name);
    // An earlier install in another namespace may have left its binding behind.
    const hasItsOwn = grants.some((grant) => grant.binding.kind === binding.kind && inScope(grant.binding));
    if (subject.namespace !== account.namespace && hasItsOwn && !context.own) return false;
    if (state === 'missing') return alike || (context.own ? bare : grants.length === 0 && account.name !== 'default');
    if (elsewhere) return false;
    return sameName ? bare : grants.length === 0 && (alike || state === 'idle');
  };
  const meant = policy.bindings
    .filter((binding) => inScope(binding) && !binding.name.startsWith('system:'))
    .flatMap((binding) =>
      rolesOf(policy, binding)
        .filter(permits)
        .map((role) => ({ binding, role })),
    )
    .flatMap((grant) => accountsOf(grant.binding).map((subject) => ({ ...grant, subject })))
    .filter((grant) => userOf(grant.subject) !== userOf(account) && wasMeant(grant, grant.subject));
  const [likeliest] = best(
    meant,
    ({ subject }) => Number(subject.name === name) + Number(isAlike(subject.name, name ?? '')),
  );

  if (!likeliest) return elsewhere && { ...elsewhere, type: 'wrong-scope' };
  const hasOwnAccount = account.name === 'default' && likeliest.subject.namespace === account.namespace;
  return { ...likeliest, type: hasOwnAccount ? 'default-account' : 'wrong-subject' };
}

/** A role that allows the request, and that the binding's roleRef misses only by its kind or its spelling. */
function roleMeantBy<R extends Role>(
  policy: Policy<R>,
  binding: Binding,
  permits: (role: Role) => boolean,
): R | undefined {
  const usable = policy.roles.filter(
    (role) =>
      (role.kind === 'ClusterRole' || role.namespace === binding.namespace) &&
      !role.name.startsWith('system:') &&
      permits(role),
  );
  const isUnbound = (role: Role): boolean =>
    !policy.bindings.some((other) => rolesOf(policy, other).includes(role as R));
  return (
    usable.find(({ name }) => name === binding.roleRef.name) ??
    usable.find((role) => isAlike(role.name, binding.roleRef.name) && isUnbound(role))
  );
}

function isAlike(a: string, b: string): boolean {
  const holds = (whole: string, part: string): boolean => `-${whole}-`.includes(`-${part}-`);
  return holds(a, b) || holds(b, a) || closestSpelling(a, [b]) !== undefined;
}

export function describeCause(cause: Cause, account: Account, access: Access): { cause: string; nextStep: string } {
  const binding = describeObject(cause.binding);
  const permission = describePermissions([{ ...access, name: undefined }]);
  switch (cause.type) {
    case 'wrong-subject':
      return {
        cause: `${describeObject(cause.role)} allows it, but ${binding} names ${describeAccount(cause.subject)}, not ${account.namespace}/${account.name}.`,
        nextStep: `Correct the subject of ${binding}. The role needs no new rule.`,
      };
    case 'default-account':
      return {
        cause: `The pod runs as default, but ${describeObject(cause.role)}, which allows it, is bound to ${describeAccount(cause.subject)}.`,
        nextStep: `Set serviceAccountName to ${describeName(cause.subject.name)} in the pod's template.`,
      };
    case 'wrong-scope':
      return {
        cause: `${describeObject(cause.role)} allows it, but ${binding} holds only ${cause.binding.assumed ? 'in its own namespace' : describeScope(cause.binding.namespace)}, and the request was ${describeScope(access.namespace)}.`,
        nextStep: access.namespace
          ? `Grant ${permission} in that namespace too, or keep the operator out of it.`
          : `Cluster scope takes a ClusterRole and a ClusterRoleBinding. Grant ${permission} through those, or limit the operator to its namespace.`,
      };
    case 'role-not-found':
      return {
        cause: `${binding} refers to ${describeObject(cause.binding.roleRef)}, which does not exist.`,
        nextStep: cause.role
          ? `Refer to ${describeObject(cause.role)} instead. A roleRef cannot change, so delete the binding before you apply it.`
          : 'Install that role, or bind one that exists.',
      };
  }
}
