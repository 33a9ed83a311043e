import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { splitApiVersion } from '../../model/target/discovery';
import { type KubeObject, withRoot } from '../../model/object';
import {
  entryOf,
  nodeAt,
  stringAt,
  type YamlDocument,
  type YamlEntry,
  type YamlMap,
  type YamlNode,
} from '../../yaml/tree';
import { PlacedDocument } from './placed-document';
import { TextOrigin } from './text-origin';
import { isToolConfig } from './tool-configs';

/** `v1`, or `group/v2beta1`, in any case. */
const API_VERSION = /^([\w.-]+\/)?v\d/i;

/** An object that is written out in one document. */
export interface WrittenObject extends KubeObject {
  readonly origin: TextOrigin;
}

/** The document's map, or the items of its `List`, whatever their types. */
export function objectsOf(placed: PlacedDocument, { partial = false } = {}): WrittenObject[] {
  const { root: top, templated } = placed.document;
  return mapsIn(top).map((root) => withRoot({ partial, templated, origin: new TextOrigin(placed, root) }, root));
}

/** Whether it has an apiVersion and a kind, and is meant for a cluster. */
export function isForCluster({ apiVersion, kind, root }: KubeObject): boolean {
  if (!apiVersion || !kind || isLocalConfig(root)) return false;
  return isClusterType(apiVersion, kind, entryOf(root, 'metadata') !== undefined);
}

/** The maps that stand for objects: the node itself, or the items of a `List`. */
export function mapsIn(node: YamlNode | undefined): YamlMap[] {
  if (node?.type !== 'map') return [];
  const items = nodeAt(node, 'items');
  const kind = stringAt(node, 'kind') ?? '';
  // A custom kind may be called AllowList too, but it has a name.
  const isList = kind === 'List' || (kind.endsWith('List') && items && !nodeAt(node, 'metadata', 'name'));
  if (!isList) return [node];
  return items?.type === 'list' ? items.items.flatMap((item) => mapsIn(withTypeOf(node, kind, item))) : [];
}

/** Remembered, since an object is known by the identity of its tree. */
const typedItems = new WeakMap<YamlNode, YamlMap>();

/** kubectl takes an item of a `DeploymentList` for a Deployment, if it has neither a kind nor an apiVersion. */
function withTypeOf(list: YamlMap, listKind: string, item: YamlNode): YamlNode {
  if (listKind === 'List' || item.type !== 'map' || item.open) return item;
  if (entryOf(item, 'kind') || entryOf(item, 'apiVersion')) return item;
  const type = list.entries.flatMap(({ key, keySpan, value }): YamlEntry[] => {
    if (value.type !== 'scalar' || (key !== 'kind' && key !== 'apiVersion')) return [];
    const own = key === 'kind' ? { ...value, value: listKind.slice(0, -'List'.length) } : value;
    return [{ key, keySpan, value: own, merged: true }];
  });
  const typed = typedItems.get(item) ?? { ...item, entries: [...item.entries, ...type] };
  typedItems.set(item, typed);
  return typed;
}

/** For a document whose tree cannot be trusted: whether its text has an object's apiVersion and kind at the top. */
export function looksLikeManifest(text: string): boolean {
  // The top level of JSON is as deep as its first key. JSON on one line shows no levels.
  const [json, jsonIndent] = /^\{[ \t]{0,8}(?:\r?\n([ \t]{0,16}))?"/m.exec(text) ?? [];
  const jsonKey = jsonIndent === undefined ? '()"' : `^()${jsonIndent}"`;
  const start = json ? jsonKey : '^([ \\t]{0,4})["\']?';
  const find = (key: string): { indent: string; value: string } | undefined => {
    const pattern = new RegExp(`${start}${key}["']?(?::[ \\t]{0,8}| )["'[]?([\\w./-]*)`, 'gm');
    const found = [...text.matchAll(pattern)];
    const [, indent, value = ''] = found.find((match) => !match[1]) ?? found[0] ?? [];
    return indent === undefined ? undefined : { indent, value };
  };
  const [apiVersion, kind] = [find('apiVersion'), find('kind')];
  // A wrong indentation of one of the two may be the syntax error, so only one need be at the top level.
  if (!apiVersion || !kind || (apiVersion.indent && kind.indent)) return false;
  const hasMetadata = json ? text.includes('"metadata"') : /^[ \t]?metadata\b/m.test(text);
  const isPlain = !apiVersion.indent && !kind.indent && isBuiltInGroup(splitApiVersion(apiVersion.value).group);
  return (hasMetadata || isPlain) && isClusterType(apiVersion.value, kind.value, hasMetadata);
}

/** Other tools have borrowed `apiVersion` and `kind` for files of their own. */
function isClusterType(apiVersion: string, kind: string, hasMetadata: boolean): boolean {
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
