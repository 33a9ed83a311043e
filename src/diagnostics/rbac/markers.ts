import { groupBy } from '../../model/group-by';
import type { Install } from '../../model/install';
import type { FileEdit } from '../../model/origin';
import { nodeAt } from '../../yaml/tree';
import { writtenValueOf } from '../../yaml/value';
import { controlledBy, controls } from './controlled-resources';
import { policyOf, type SourceRole } from './install-policy';
import { addRules, leastRules } from './least-rules';
import { best, isPattern } from './name-patterns';
import { allows, type Permission, permissionsOf, type Rule } from './policy';

/** What one Go file's `+kubebuilder:rbac` markers add to a generated role. Its `name` is their `roleName`, or empty. */
export interface MarkerRole extends SourceRole {
  /** The URI of the folder of its go.mod. */
  readonly module: string;
  /** They are in a declaration or its doc comment, so controller-gen may not read them. */
  readonly attached: boolean;
}

export function markerRolesOf(modules: readonly Install[]): MarkerRole[] {
  return modules.flatMap((module) =>
    policyOf(module).roles.map((role) => ({
      ...role,
      module: module.folder ?? '',
      attached: writtenValueOf(nodeAt(role.object.root, 'attached')) === true,
    })),
  );
}

/**
 * The markers that a role is generated from. The two may have drifted apart, so they need only share most resources.
 */
export function markersBehind(role: SourceRole, markers: readonly MarkerRole[]): MarkerRole[] {
  const resourcesOf = (rules: readonly Rule[]): Set<string> =>
    new Set(permissionsOf(rules).map(({ group, resource }) => `${group} ${resource}`));
  const mostlyIn = (some: Set<string>, others: Set<string>): boolean =>
    [...some].filter((resource) => others.has(resource)).length * 2 > some.size;

  const inRole = resourcesOf(role.rules);
  const alike = markers.filter(
    ({ module, kind, rules }) =>
      kind === role.kind && role.location.uri.startsWith(`${module}/`) && mostlyIn(resourcesOf(rules), inRole),
  );
  const nearby = feeding(role, alike);
  const marked = nearby.flatMap(({ rules }) => rules);
  // The roles that kubebuilder scaffolds for a kind's users name the same resources, but only read their status.
  const controlled = controlledBy(marked);
  const isController = controlled.length === 0 || controlled.some((owner) => controls(role.rules, owner, ['/status']));
  return isController && mostlyIn(inRole, resourcesOf(marked)) ? nearby : [];
}

/** controller-gen writes one role for each `namespace` and `roleName`. These are the markers of the one that fits. */
function feeding({ object: { origin }, name, namespace }: SourceRole, markers: readonly MarkerRole[]): MarkerRole[] {
  const [writtenName, writtenNamespace] = ['name', 'namespace'].map((key) => origin.spellingAt(['metadata', key]));
  // A chart's copy of a Role goes wherever the chart is installed.
  const isOpen = typeof writtenNamespace !== 'string' || isPattern(writtenNamespace);
  const inNamespace = [
    markers.filter((one) => one.namespace === writtenNamespace),
    markers.filter((one) => one.namespace === namespace),
    isOpen ? markers : [],
  ].find(({ length }) => length > 0);
  const named = (inNamespace ?? []).filter(
    (one) => one.name === '' || one.name === writtenName || `-${name}`.endsWith(`-${one.name}`),
  );
  const fitting = best(named, (one) => one.name.length);
  return groupBy(fitting, (one) => [one.namespace]).size === 1 ? fitting : [];
}

/** New markers for what these lack, each beside the marker that is most like it. `generated` are the role's rules. */
export function addMarkers(
  markers: readonly MarkerRole[],
  permissions: readonly Permission[],
  generated: readonly Rule[],
): FileEdit[] {
  // An attached marker counts only if the role shows that controller-gen read it.
  const isMarked = (permission: Permission): boolean =>
    markers.some(({ rules, attached }) => allows(rules, permission) && (!attached || allows(generated, permission)));
  const models = best(markers, ({ attached }) => Number(!attached)).flatMap(({ object, rules }) =>
    rules.map((rule, index) => ({ object, rule, index })),
  );
  return leastRules(permissions.filter((permission) => !isMarked(permission))).flatMap((rule) => {
    const [group = '', resource = ''] = [rule.apiGroups?.[0], rule.resources?.[0]?.split('/')[0]];
    const likeness = ({ apiGroups, resources = [] }: Rule): number =>
      apiGroups?.includes(group)
        ? 1 + Number(resources.includes(resource)) + 2 * Number(resources.includes(`${resource}/status`))
        : 0;
    const nearest = best(models, (model) => likeness(model.rule)).at(-1);
    return nearest?.object.origin.edit([addRules([rule], nearest.index)]) ?? [];
  });
}
