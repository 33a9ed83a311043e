import type { SpanEdit } from '../../yaml/text';
import { best } from './name-patterns';
import { controlledBy, controls } from './owners';
import { allows, type Permission, permissionsOf, type Role, type Rule } from './policy';
import { leastRules } from './rule-edits';

/** A Go file with `+kubebuilder:rbac` markers, from which controller-gen writes a role. */
export interface MarkerFile {
  readonly uri: string;
  readonly file: string;
  readonly text: string;
  /** The folder of its go.mod, with a trailing slash. */
  readonly module: string;
  readonly markers: readonly Marker[];
}

export interface Marker {
  readonly rule: Rule;
  /** As written, where the marker feeds a Role and not the ClusterRole. */
  readonly namespace?: string;
  /** The comment's own text before the marker. */
  readonly lead: string;
  /** Of its line, before the line end. */
  readonly end: number;
}

export const MARKER = '+kubebuilder:rbac:';

export function markersOf(text: string): Marker[] {
  return [...text.matchAll(/^([ \t]*\/\/[ \t]*)\+kubebuilder:rbac:(.*)/gm)].map((match) => {
    const [line, lead = '', argumentList = ''] = match;
    // A list is `a;b` or `{a,b}`, so an argument runs until the next name.
    const pairs = argumentList.split(/,(?= ?\w{1,20}=)/).map((pair) => pair.trim().split('=', 2) as [string, string?]);
    const written = new Map(pairs.map(([name, value]) => [name, value]));
    const list = (name: string): string[] | undefined =>
      written
        .get(name)
        ?.replace(/["`{}\s]/g, '')
        .split(/[;,]/);
    const rule = {
      apiGroups: list('groups')?.map((group) => (group === 'core' ? '' : group)),
      resources: list('resources'),
      resourceNames: list('resourceNames'),
      nonResourceURLs: list('urls'),
      verbs: list('verbs')?.filter(Boolean) ?? [],
    };
    return { rule, namespace: written.get('namespace'), lead, end: match.index + line.length };
  });
}

/** A role's markers, by file. Drift is allowed for: they need only share most of their resources. */
export function markersBehind(role: Role & { place: { uri: string } }, files: readonly MarkerFile[]): MarkerFile[] {
  const resourcesOf = (rules: readonly Rule[]): Set<string> =>
    new Set(permissionsOf(rules).map(({ group, resource }) => `${group} ${resource}`));
  const mostlyIn = (some: Set<string>, others: Set<string>): boolean =>
    [...some].filter((resource) => others.has(resource)).length * 2 > some.size;

  const inRole = resourcesOf(role.rules);
  const nearby = files
    .filter(({ module }) => role.place.uri.startsWith(module))
    .map((file) => ({
      ...file,
      markers: file.markers.filter(({ namespace }) => !namespace === (role.kind !== 'Role')),
    }))
    .filter((file) => mostlyIn(resourcesOf(rulesIn([file])), inRole));
  // The roles that kubebuilder scaffolds for a kind's users name the same resources, but only read their status.
  const controlled = controlledBy(rulesIn(nearby));
  const isController = controlled.length === 0 || controlled.some((owner) => controls(role.rules, owner, ['/status']));
  return isController && mostlyIn(inRole, resourcesOf(rulesIn(nearby))) ? nearby : [];
}

function rulesIn(files: readonly MarkerFile[]): Rule[] {
  return files.flatMap(({ markers }) => markers.map(({ rule }) => rule));
}

/** New markers for what the files lack, each below the marker that is most like it. */
export function addMarkers(
  files: readonly MarkerFile[],
  permissions: readonly Permission[],
): { file: MarkerFile; edit: SpanEdit }[] {
  const markers = files.flatMap((file) => file.markers.map((marker) => ({ file, marker })));
  const present = rulesIn(files);
  return leastRules(permissions.filter((permission) => !allows(present, permission))).flatMap((rule) => {
    const [group = '', resource = ''] = [rule.apiGroups?.[0], rule.resources?.[0]?.split('/')[0]];
    const likeness = ({ apiGroups, resources = [] }: Rule): number =>
      apiGroups?.includes(group)
        ? 1 + Number(resources.includes(resource)) + 2 * Number(resources.includes(`${resource}/status`))
        : 0;
    const nearest = best(markers, ({ marker }) => likeness(marker.rule)).at(-1);
    if (!nearest) return [];

    const { file, marker } = nearest;
    const core = /groups="?core\b/.test(file.text) ? 'core' : '""';
    const target = rule.nonResourceURLs
      ? [`urls=${rule.nonResourceURLs.join(';')}`]
      : [`groups=${group || core}`, `resources=${rule.resources?.join(';') ?? ''}`];
    const scope = marker.namespace ? [`namespace=${marker.namespace}`] : [];
    const line = marker.lead + MARKER + [...target, `verbs=${rule.verbs.join(';')}`, ...scope].join(',');
    return {
      file,
      edit: { start: marker.end, end: marker.end, text: (file.text.includes('\r\n') ? '\r\n' : '\n') + line },
    };
  });
}
