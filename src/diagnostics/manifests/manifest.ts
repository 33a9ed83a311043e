import type { Manifest } from '../../model/rule';
import { entryOf, nodeAt, stringAt, type YamlDocument, type YamlMap, type YamlNode } from '../../yaml/tree';
import { isToolConfig } from './tool-configs';

/** `v1`, or `group/v2beta1`, in any case. */
const API_VERSION = /^([\w.-]+\/)?v\d/i;

/** The document's object, or the items of its `List`. None for what is no Kubernetes object. */
export function manifestsOf(document: YamlDocument, { partial = false }: { partial?: boolean } = {}): Manifest[] {
  return objectsIn(document.root).flatMap((root) => {
    const [apiVersion, kind] = [stringAt(root, 'apiVersion'), stringAt(root, 'kind')];
    if (!apiVersion || !kind || isLocalConfig(root)) return [];
    const isObject = isClusterType(apiVersion, kind, entryOf(root, 'metadata') !== undefined);
    return isObject ? { document, root, apiVersion, kind, partial } : [];
  });
}

/** The maps that stand for objects: the node itself, or the items of a `List`. */
export function objectsIn(node: YamlNode | undefined): YamlMap[] {
  if (node?.type !== 'map') return [];
  const items = nodeAt(node, 'items');
  const kind = stringAt(node, 'kind') ?? '';
  // A custom kind may be called AllowList too, but it has a name.
  const isList = kind === 'List' || (kind.endsWith('List') && items && !nodeAt(node, 'metadata', 'name'));
  if (!isList) return [node];
  return items?.type === 'list' ? items.items.flatMap(objectsIn) : [];
}

/** Other tools have borrowed `apiVersion` and `kind` for files of their own. */
export function isClusterType(apiVersion: string, kind: string, hasMetadata: boolean): boolean {
  // Unless told otherwise, SOPS encrypts these two as well.
  if (apiVersion.startsWith('ENC[') || kind.startsWith('ENC[')) return false;
  return (hasMetadata || API_VERSION.test(apiVersion)) && !isToolConfig(apiVersion, kind, hasMetadata);
}

/** SOPS leaves the keys readable, and signs the whole text. */
export function isEncrypted({ root }: YamlDocument): boolean {
  return nodeAt(root, 'sops', 'mac') !== undefined || nodeAt(root, 'sops', 'version') !== undefined;
}

/** kustomize and kpt read such an object, and leave it out of what they print. */
function isLocalConfig(root: YamlMap): boolean {
  const annotations = nodeAt(root, 'metadata', 'annotations');
  return (
    stringAt(annotations, 'config.kubernetes.io/local-config') === 'true' ||
    entryOf(annotations, 'config.kubernetes.io/function') !== undefined
  );
}
