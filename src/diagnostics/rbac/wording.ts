import { isPattern } from './name-patterns';
import { type Account, groupBy, type GroupResource, type Named, type Permission } from './policy';

// Not Intl.ListFormat, which loads locale data for 20 ms.
function joined(words: Iterable<string>, conjunction: string): string {
  const all = [...new Set(words)];
  return [all.slice(0, -1).join(', '), all.at(-1)].filter(Boolean).join(` ${conjunction} `);
}

export function allOf(words: Iterable<string>): string {
  return joined(words, 'and');
}

export function anyOf(words: Iterable<string>): string {
  return joined(words, 'or');
}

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
