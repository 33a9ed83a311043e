import { RELEASE_NAME } from '../../model/install';
import { allOf } from '../text/lists';
import { leastRules } from './least-rules';
import { isPattern } from './name-patterns';
import type { Account, GroupResource, Named, Permission } from './policy';

/** `ClusterRole backup`, `Role ops/backup`. */
export function describeObject({ kind, namespace, name, assumed }: Named): string {
  return `${kind} ${namespace && !assumed && !isPattern(namespace) ? `${namespace}/` : ''}${describeName(name)}`;
}

/** A name without its template's code: `<release>-manager`. */
export function describeName(name: string): string {
  return name
    .replaceAll(RELEASE_NAME, '<release>')
    .replace(/\{\{-?\s*(?:if|with|range)\b.*\bend\s*-?\}\}|\{\{.*?\}\}/gs, '<computed>');
}

export function describeAccount({ namespace, name }: Account): string {
  return describeObject({ kind: 'ServiceAccount', namespace, name });
}

export function describeResource({ group, resource }: GroupResource): string {
  return group ? `${resource} (${group})` : resource;
}

/** `get, list and watch on pods; update on jobs/finalizers (batch)`. */
export function describePermissions(permissions: readonly Permission[]): string {
  const targets = leastRules(permissions).flatMap(({ apiGroups: [group = ''] = [], resourceNames, verbs, ...rule }) =>
    (rule.resources ?? rule.nonResourceURLs ?? []).map((resource) => {
      const names = resourceNames ? ` named ${allOf(resourceNames)}` : '';
      return `${allOf(verbs)} on ${describeResource({ group, resource })}${names}`;
    }),
  );
  return targets.join('; ');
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
