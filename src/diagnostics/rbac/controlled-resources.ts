// Which resources a role belongs to the controller of: those whose objects or status it may update.
import { allows, type GroupResource, permissionsOf, type Rule } from './policy';

export function finalizersOf({ group, resource }: GroupResource): GroupResource & { verb: string } {
  return { verb: 'update', group, resource: `${resource}/finalizers` };
}

/** Whether the rules may update the resource or its status. */
export function controls(rules: readonly Rule[], { group, resource }: GroupResource, parts = ['', '/status']): boolean {
  return parts.some((part) =>
    ['update', 'patch'].some((verb) => allows(rules, { verb, group, resource: resource + part })),
  );
}

/** Whether the rules may read some object of the resource. */
export function reads(
  rules: readonly Rule[],
  { group, resource }: GroupResource,
  verbs = ['get', 'list', 'watch'],
): boolean {
  const unnamed = rules.map((rule) => ({ ...rule, resourceNames: [] }));
  return verbs.some((verb) => allows(unnamed, { verb, group, resource }));
}

// Every refusal asks this of every role in the workspace.
const controlledByRules = new WeakMap<readonly Rule[], readonly GroupResource[]>();

/** The resources whose status the rules name and may update. */
export function controlledBy(rules: readonly Rule[]): readonly GroupResource[] {
  const known = controlledByRules.get(rules);
  if (known) return known;
  const statuses = permissionsOf(rules).filter(
    ({ verb, group, resource }) =>
      ['update', 'patch', '*'].includes(verb) && group !== '*' && /^[^*]+\/status$/.test(resource),
  );
  const found = distinctResources(
    statuses.map(({ group, resource }) => ({ group, resource: resource.slice(0, -'/status'.length) })),
  );
  controlledByRules.set(rules, found);
  return found;
}

export function distinctResources<T extends GroupResource>(all: readonly T[]): T[] {
  return [...new Map(all.map((one) => [`${one.group} ${one.resource}`, one])).values()];
}
