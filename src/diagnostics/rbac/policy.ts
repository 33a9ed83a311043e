import { groupBy } from '../../model/group-by';

/** One entry of a role's `rules`. */
export interface Rule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly verbs: readonly string[];
}

export interface GroupResource {
  /** Empty for the core group. */
  readonly group: string;
  /** With its subresource, as in `pods/log`. One that starts with a slash is a non-resource URL. */
  readonly resource: string;
}

export interface Permission extends GroupResource {
  readonly verb: string;
  /** Of the one object that it is for. */
  readonly name?: string;
}

/** A request, as the authorizer sees it. */
export interface Access extends Permission {
  /** Absent at cluster scope. */
  readonly namespace?: string;
}

/** A ServiceAccount. */
export interface Account {
  readonly namespace: string;
  readonly name: string;
}

export interface Named {
  readonly kind: string;
  readonly namespace?: string;
  /** An expression computes its namespace, so `namespace` is only the likeliest one. */
  readonly assumed?: boolean;
  readonly name: string;
}

/** A Role or a ClusterRole. */
export interface Role extends Named {
  readonly rules: readonly Rule[];
}

/** A RoleBinding or, without a namespace, a ClusterRoleBinding. */
export interface Binding extends Named {
  readonly roleRef: Named;
  readonly subjects: readonly Named[];
}

export interface Policy<R extends Role = Role, B extends Binding = Binding> {
  readonly roles: readonly R[];
  readonly bindings: readonly B[];
}

/** A cluster's policy, as far as one user may read it. */
export interface ClusterPolicy extends Policy {
  /** The kinds that the user may not list across the cluster, such as `ClusterRoleBinding`: unknown, not absent. */
  readonly hidden: readonly string[];
  /** Where Roles and RoleBindings are hidden, the namespaces in which they could be read after all. */
  readonly namespaces: readonly string[];
}

/** A role as one binding hands it out. */
export interface Grant<R extends Role = Role, B extends Binding = Binding> {
  readonly role: R;
  readonly binding: B;
}

/** The most pairs that one rule is expanded to. Its three lists multiply, so a short text could give billions. */
const MAX_PAIRS = 20_000;

const RESOURCE = /^(\*|[a-z][a-z0-9.-]{0,62})(\/[a-z][\w.-]{0,62})?$/;
const GROUP = /^(\*|[a-z0-9][a-z0-9.-]{0,252})?$/;

/** Whether both are names that the API server could have. */
export function isValidResource({ group, resource }: GroupResource): boolean {
  return GROUP.test(group) && RESOURCE.test(resource);
}

export function userOf({ namespace, name }: Account): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

export function groupsOf({ namespace }: Account): string[] {
  return ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'];
}

export function isUrl({ resource }: GroupResource): boolean {
  return resource.startsWith('/');
}

/**
 * As the API server matches: a wildcard may stand for the resource before a subresource, but not for the subresource.
 */
export function allows(rules: readonly Rule[], access: Access): boolean {
  const { verb, group, resource, name } = access;
  const has = (list: readonly string[] | undefined, ...values: string[]): boolean =>
    list?.some((item) => item === '*' || values.includes(item)) ?? false;
  const coversUrl = (url: string): boolean =>
    url.endsWith('*') ? resource.startsWith(url.slice(0, -1)) : url === resource;
  const ofAnyResource = resource.replace(/^[^/]*\//, '*/');
  return rules.some((rule) => {
    if (!has(rule.verbs, verb)) return false;
    if (isUrl(access)) return rule.nonResourceURLs?.some(coversUrl);
    if (rule.resourceNames?.length && !rule.resourceNames.includes(name ?? '')) return false;
    return has(rule.apiGroups, group) && has(rule.resources, resource, ofAnyResource);
  });
}

/** Whether a rule hands out this resource only by name. */
export function listsByName(rules: readonly Rule[], { group, resource }: GroupResource): boolean {
  const base = resource.replace(/\/.*/, '');
  return rules.some(
    ({ apiGroups = [], resources = [], resourceNames = [] }) =>
      resourceNames.length > 0 &&
      apiGroups.some((one) => one === group || one === '*') &&
      resources.some((one) => one === resource || one === base),
  );
}

/** Every verb and resource pair that the rules spell out, wildcards as written. */
export function permissionsOf(rules: readonly Rule[]): Permission[] {
  return rules.flatMap(({ apiGroups = [], resources = [], nonResourceURLs = [], verbs }) => {
    if ((apiGroups.length * resources.length + nonResourceURLs.length) * (verbs.length + 1) > MAX_PAIRS) return [];
    return [
      ...apiGroups.flatMap((group) => resources.map((resource) => ({ group, resource }))),
      ...nonResourceURLs.map((resource) => ({ group: '', resource })),
    ].flatMap((target) => verbs.map((verb) => ({ ...target, verb })));
  });
}

/** Whether a binding has effect in a namespace or, without one, at cluster scope. */
export function reaches(binding: Binding, namespace: string | undefined): boolean {
  return binding.kind === 'ClusterRoleBinding' || (namespace !== undefined && binding.namespace === namespace);
}

/** The ServiceAccounts that a binding names. */
export function accountsOf(binding: Binding): Account[] {
  return binding.subjects.flatMap(({ kind, name, namespace = binding.namespace ?? '' }) => {
    const account = kind === 'User' ? accountNamed(name) : undefined;
    return kind === 'ServiceAccount' ? { namespace, name } : (account ?? []);
  });
}

/** The ServiceAccount behind a user name, if it is a valid one. */
export function accountNamed(user: string): Account | undefined {
  const [, namespace, name] = /^system:serviceaccount:([a-z0-9-]{1,63}):([a-z0-9.-]{1,253})$/.exec(user) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

/** The bindings that name the account itself, not one of its groups. */
export function bindingsOf<B extends Binding>(policy: Policy<Role, B>, account: Account): readonly B[] {
  return (indexOf(policy).bindings.get(userOf(account)) ?? []) as B[];
}

/** The roles that a binding refers to: one on a cluster, but files may hold copies. */
export function rolesOf<R extends Role>(policy: Policy<R>, { roleRef, namespace }: Binding): readonly R[] {
  return (indexOf(policy).roles.get(keyOf({ ...roleRef, namespace })) ?? []) as R[];
}

/** The roles bound to the account by name. */
export function grantsOf<R extends Role, B extends Binding>(policy: Policy<R, B>, account: Account): Grant<R, B>[] {
  return bindingsOf(policy, account).flatMap((binding) => rolesOf(policy, binding).map((role) => ({ role, binding })));
}

interface Index {
  readonly roles: Map<string, Role[]>;
  readonly bindings: Map<string, Binding[]>;
}

// A large cluster asks about thousands of accounts.
const indexes = new WeakMap<Policy, Index>();

function indexOf(policy: Policy): Index {
  const index = indexes.get(policy) ?? {
    roles: groupBy(policy.roles, (role) => [keyOf(role)]),
    bindings: groupBy(policy.bindings, (binding) => accountsOf(binding).map(userOf)),
  };
  indexes.set(policy, index);
  return index;
}

function keyOf({ kind, namespace, name }: Named): string {
  return `${kind} ${kind === 'Role' ? (namespace ?? '') : ''} ${name}`;
}
