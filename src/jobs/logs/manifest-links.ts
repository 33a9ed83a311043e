// The places in the user's manifests that a log's entry is about.
import { serviceAt } from '../../diagnostics/logs/matching/peers';
import type { Code } from '../../model/codes';
import type { Facts, Finding, RelatedLocation } from '../../model/finding';
import type { KubeObject } from '../../model/object';
import type { Workspace } from '../../sources/workspace';
import { keyOf, nameOfKey, type Path, stringAt, type YamlNode } from '../../yaml/tree';

const LIMIT = 50;
const WORKLOADS = ['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob'];
const REFERRERS = [...WORKLOADS, 'Ingress', 'ServiceAccount', 'PersistentVolumeClaim'];

/** How the path of a field ends that names an object of each kind. */
const REFERENCES: Readonly<Partial<Record<string, RegExp>>> = {
  Secret: /\.(?:secretName|(?:secret|secretRef|secretKeyRef|imagePullSecrets)\.name)$/,
  ConfigMap: /\.configMap(?:Ref|KeyRef)?\.name$/,
  ServiceAccount: /\.serviceAccount(?:Name)?$/,
  PersistentVolumeClaim: /\.claimName$/,
  StorageClass: /\.storageClassName$/,
  IngressClass: /\.ingressClassName$/,
  PriorityClass: /\.priorityClassName$/,
  RuntimeClass: /\.runtimeClassName$/,
};

type Linker = (facts: Facts, workspace: Workspace) => Promise<RelatedLocation[]>;

const LINKERS: Partial<Record<Code, Linker>> = {
  'kind-not-served': usesOfVersion,
  'reference-missing': referencesTo,
  'image-pull': usesOfImage,
  'dns-failed': calledService,
  'service-unreachable': calledService,
  'ownership-conflict': definitionsOf,
  'immutable-field': definitionsOf,
  'invalid-object': definitionsOf,
  'object-too-large': definitionsOf,
};

export async function manifestLinks({ code, facts = {} }: Finding, workspace: Workspace): Promise<RelatedLocation[]> {
  return (await LINKERS[code]?.(facts, workspace))?.slice(0, LIMIT) ?? [];
}

async function usesOfVersion({ apiVersion, kind }: Facts, workspace: Workspace): Promise<RelatedLocation[]> {
  if (!apiVersion || !kind) return [];
  return (await workspace.objects([kind], apiVersion))
    .filter((object) => object.apiVersion === apiVersion)
    .flatMap((object) => link(object, ['apiVersion'], `This ${kind} uses ${apiVersion}.`));
}

async function definitionsOf(
  { kind, name, namespace, field }: Facts,
  workspace: Workspace,
): Promise<RelatedLocation[]> {
  if (!kind || !name) return [];
  const path = field?.match(/[^.[\]]+/g)?.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  return (await workspace.objects([kind], name))
    .filter((object) => object.name === name && mayBeIn(namespace, object))
    .flatMap((object) => link(object, path ?? ['metadata', 'name'], `${kind} ${name} is defined here.`));
}

function calledService({ address }: Facts, workspace: Workspace): Promise<RelatedLocation[]> {
  return definitionsOf({ kind: 'Service', ...serviceAt(address) }, workspace);
}

async function referencesTo({ kind = '', name, namespace }: Facts, workspace: Workspace): Promise<RelatedLocation[]> {
  const field = REFERENCES[kind];
  if (!field || !name) return [];
  return (await workspace.objects(REFERRERS, name))
    .filter((object) => mayBeIn(namespace, object))
    .flatMap((object) => linkFields(object, field, name, `This ${object.kind} needs ${kind} ${name}.`));
}

async function usesOfImage({ image, namespace }: Facts, workspace: Workspace): Promise<RelatedLocation[]> {
  if (!image) return [];
  return (await workspace.objects(WORKLOADS, image))
    .filter((object) => mayBeIn(namespace, object))
    .flatMap((object) => linkFields(object, /\.image$/, image, `This ${object.kind} runs ${image}.`));
}

/** A manifest that gives no namespace can be applied to any. */
function mayBeIn(namespace: string | undefined, { root }: KubeObject): boolean {
  return !namespace || (stringAt(root, 'metadata', 'namespace') ?? namespace) === namespace;
}

function linkFields(object: KubeObject, field: RegExp, value: string, message: string): RelatedLocation[] {
  const spelt = (path: Path): string =>
    path.flatMap((key) => (typeof key === 'number' ? [] : `.${nameOfKey(key)}`)).join('');
  return pathsOf(value, object.root, [])
    .filter((path) => field.test(spelt(path)))
    .flatMap((path) => link(object, path, message));
}

/** Every tree of the workspace comes here, and few hold the value, so a path is made only for those. */
function pathsOf(value: string, node: YamlNode, path: Path): Path[] {
  if (!holds(node, value)) return [];
  if (node.type === 'map') return node.entries.flatMap((entry) => pathsOf(value, entry.value, [...path, keyOf(entry)]));
  if (node.type === 'list') return node.items.flatMap((item, index) => pathsOf(value, item, [...path, index]));
  return [path];
}

function holds(node: YamlNode, value: string): boolean {
  if (node.type === 'map') return node.entries.some((entry) => holds(entry.value, value));
  if (node.type === 'list') return node.items.some((item) => holds(item, value));
  return node.type === 'scalar' && node.value === value;
}

function link({ origin }: KubeObject, path: Path, message: string): RelatedLocation[] {
  const place = origin.locate(path);
  return place ? [{ uri: place.uri, range: place.range, message }] : [];
}
