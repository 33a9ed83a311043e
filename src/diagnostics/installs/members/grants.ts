// What the accounts of an install may write, and so what may appear in the cluster without a manifest.
import type { Member } from './member';

/** A role as one binding grants it to ServiceAccounts, or what a member may do by itself. */
export interface Grant {
  /** Such as `create secrets`, or `update secrets/login` for one name. `*` stands for any verb or resource. */
  readonly permissions: ReadonlySet<string>;
  /** Only a RoleBinding's is kept to a namespace, which may be left to the default. */
  readonly within?: { readonly namespace?: string };
  readonly accounts: readonly string[];
}

const ROLES_THAT_WRITE = ['cluster-admin', 'admin', 'edit'];

/** `rolesNamed` finds the install's roles. */
export function grantsAmong(members: readonly Member[], rolesNamed: (kind: string, name: string) => Member[]): Grant[] {
  return members.flatMap(({ kind, namespace, references, hints }): Grant[] => {
    if (!kind.endsWith('RoleBinding')) {
      return hints.permissions.length > 0 && !kind.endsWith('Role')
        ? [{ permissions: new Set(hints.permissions), accounts: [] }]
        : [];
    }
    const role = references.find((reference) => reference.kind.endsWith('Role'));
    const accounts = references.flatMap((reference) => (reference.kind === 'ServiceAccount' ? reference.name : []));
    if (!role || accounts.length === 0) return [];
    const isBuiltIn = role.kind === 'ClusterRole' && ROLES_THAT_WRITE.includes(role.name);
    const permissions = isBuiltIn ? ['* *'] : rolesNamed(role.kind, role.name).flatMap((one) => one.hints.permissions);
    return permissions.length > 0
      ? [{ permissions: new Set(permissions), accounts, ...(kind === 'RoleBinding' && { within: { namespace } }) }]
      : [];
  });
}

export function allows({ permissions }: Grant, verbs: readonly string[], resource: string, name = ''): boolean {
  return [...verbs, '*'].some((verb) =>
    [resource, '*', `${resource}/${name}`].some((what) => permissions.has(`${verb} ${what}`)),
  );
}

export function accountOf({ pods, references }: Member): string | undefined {
  return pods && (references.find(({ kind }) => kind === 'ServiceAccount')?.name ?? 'default');
}
