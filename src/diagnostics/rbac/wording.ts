import { groupBy } from '../../model/group-by';
import { allOf } from '../text/lists';
import { isPattern } from './name-patterns';
import type { Account, GroupResource, Named, Permission } from './policy';

/** `ClusterRole backup`, `Role ops/backup`. */
export function describeObject({ kind, namespace, name }: Named): string {
  return `${kind} ${namespace && !isPattern(namespace) ? `${namespace}/` : ''}${name}`;
}

export function describeAccount({ namespace, name }: Account): string {
  return describeObject({ kind: 'ServiceAccount', namespace, name });
}

export function describeResource({ group, resource }: GroupResource): string {
  return group ? `${resource} (${group})` : resource;
}

/** `get, list and watch on pods; update on jobs/finalizers (batch)`. */
export function describePermissions(permissions: readonly Permission[]): string {
  return [...groupBy(permissions, (permission) => [describeResource(permission)])]
    .map(([resource, same]) => `${allOf(same.map(({ verb }) => verb))} on ${resource}`)
    .join('; ');
}

export function describeScope(namespace: string | undefined): string {
  return namespace ? `in namespace ${namespace}` : 'at cluster scope';
}

/** How the title of a fix that adds rules begins. */
export function describeAddition(permissions: readonly Permission[]): string {
  const finalizers = permissions.every(({ verb, resource }) => verb === 'update' && resource.endsWith('/finalizers'));
  return finalizers
    ? `Add finalizers rule, ${describePermissions(permissions)},`
    : `Add ${describePermissions(permissions)}`;
}
