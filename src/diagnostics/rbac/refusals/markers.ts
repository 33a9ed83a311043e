import type { Install } from '../../../model/install';
import type { FileEdit } from '../../../model/origin';
import { controlledBy, controls } from '../controlled-resources';
import { policyOf, type SourceRole } from '../install-policy';
import { addRules, leastRules } from '../least-rules';
import { best } from '../name-patterns';
import { allows, type Permission, permissionsOf, type Rule } from '../policy';

/** What one Go file's `+kubebuilder:rbac` markers add to a role that controller-gen writes. */
export interface MarkerRole extends SourceRole {
  /** The URI of the folder of its go.mod. */
  readonly module: string;
}

export function markerRolesOf(modules: readonly Install[]): MarkerRole[] {
  return modules.flatMap((module) => policyOf(module).roles.map((role) => ({ ...role, module: module.folder ?? '' })));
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
  const nearby = markers.filter(
    ({ module, kind, rules }) =>
      kind === role.kind && role.location.uri.startsWith(`${module}/`) && mostlyIn(resourcesOf(rules), inRole),
  );
  const marked = nearby.flatMap(({ rules }) => rules);
  // The roles that kubebuilder scaffolds for a kind's users name the same resources, but only read their status.
  const controlled = controlledBy(marked);
  const isController = controlled.length === 0 || controlled.some((owner) => controls(role.rules, owner, ['/status']));
  return isController && mostlyIn(inRole, resourcesOf(marked)) ? nearby : [];
}

/** New markers for what these lack, each below the marker that is most like it. */
export function addMarkers(markers: readonly MarkerRole[], permissions: readonly Permission[]): FileEdit[] {
  const present = markers.flatMap(({ rules }) => rules);
  const models = markers.flatMap(({ object, rules }) => rules.map((rule, index) => ({ object, rule, index })));
  return leastRules(permissions.filter((permission) => !allows(present, permission))).flatMap((rule) => {
    const [group = '', resource = ''] = [rule.apiGroups?.[0], rule.resources?.[0]?.split('/')[0]];
    const likeness = ({ apiGroups, resources = [] }: Rule): number =>
      apiGroups?.includes(group)
        ? 1 + Number(resources.includes(resource)) + 2 * Number(resources.includes(`${resource}/status`))
        : 0;
    const nearest = best(models, (model) => likeness(model.rule)).at(-1);
    return nearest?.object.origin.edit([addRules([rule], nearest.index)]) ?? [];
  });
}
