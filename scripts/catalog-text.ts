import type { V1APIGroupList, V1APIResourceList, VersionInfo } from '@kubernetes/client-node';
import { type ServedKind, splitApiVersion } from '../src/model/target/discovery';
import type { ControlPlane } from './sandbox/control-plane';

/** The kube-apiserver that the bundled catalog describes. */
export const CATALOG_VERSION = '1.34.3';

const KINDS = 'x-kubernetes-group-version-kind';

type Definitions = Record<string, { readonly [KINDS]?: readonly { group: string; kind: string }[] }>;

/** The server's kinds and their schemas as JSON, one a line and in a fixed order, so that a new version diffs well. */
export async function catalogTextOf(plane: ControlPlane): Promise<string> {
  const get = async <T>(path: string): Promise<T> => {
    const { status, json, text } = await plane.request('GET', path);
    if (status !== 200) throw new Error(`GET ${path} answered ${status}: ${text}`);
    return json as T;
  };
  const { major, minor } = await get<VersionInfo>('/version');
  const groups = (await get<V1APIGroupList>('/apis')).groups.toSorted((a, b) => compare(a.name, b.name));
  const paths = ['api/v1', ...groups.flatMap(({ versions }) => versions.map((v) => `apis/${v.groupVersion}`))];

  const kinds: ServedKind[] = [];
  const definitions: Definitions = {};
  for (const path of paths) {
    kinds.push(...kindsIn(await get<V1APIResourceList>(`/${path}`)));
    const { components } = await get<{ components: { schemas: Definitions } }>(`/openapi/v3/${path}`);
    Object.assign(definitions, components.schemas);
  }

  const schemas = [...structuresOf(kinds, definitions)].sort(([a], [b]) => compare(a, b));
  return [
    `{"version":"${major}.${minor}","kinds":[`,
    kinds.map((kind) => JSON.stringify(kind)).join(',\n'),
    '],"openApi":{"openapi":"3.0.0","components":{"schemas":{',
    schemas.map(([name, structure]) => `"${name}":${structure}`).join(',\n'),
    '}}}}\n',
  ].join('\n');
}

function kindsIn({ groupVersion, resources }: V1APIResourceList): ServedKind[] {
  const sorted = resources.toSorted((a, b) => compare(a.name, b.name));
  return sorted
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced, verbs, shortNames = [] }) => ({
      apiVersion: groupVersion,
      group: splitApiVersion(groupVersion).group,
      kind,
      resource: name,
      namespaced,
      verbs: verbs.toSorted(),
      subresources: sorted
        .filter((sub) => sub.name.startsWith(`${name}/`))
        .map((sub) => sub.name.slice(name.length + 1)),
      shortNames,
    }));
}

/** The definitions that the kinds reach, as JSON without descriptions. */
function structuresOf(kinds: readonly ServedKind[], definitions: Definitions): Map<string, string> {
  const structures = new Map<string, string>();
  const add = (name: string): void => {
    if (structures.has(name)) return;
    // A field that is itself named `description` holds a schema, not a string.
    const structure = JSON.stringify(definitions[name], (key, value: unknown) =>
      key === 'description' && typeof value === 'string' ? undefined : value,
    );
    structures.set(name, structure);
    for (const [, reference = ''] of structure.matchAll(/"#\/components\/schemas\/([^"]+)"/g)) add(reference);
  };
  const served = new Set(kinds.map(({ group, kind }) => `${group}/${kind}`));
  for (const [name, definition] of Object.entries(definitions)) {
    if (definition[KINDS]?.some(({ group, kind }) => served.has(`${group}/${kind}`))) add(name);
  }
  return structures;
}

/** By code unit, so that the order does not depend on the locale. */
function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
