import type { DefinitionVersion } from '../../model/target/target';
import { itemsOf, nodeAt, stringAt, type YamlMap, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';

export const DEFINITION_KIND = 'CustomResourceDefinition';

/** A CRD as a file has it, in plain data, so that two readings can be compared. */
export interface WrittenDefinition {
  readonly group: string;
  readonly kind: string;
  readonly resource: string;
  readonly namespaced: boolean;
  /** Written as apiextensions.k8s.io/v1beta1. */
  readonly legacy: boolean;
  /** How many values its spec holds. */
  readonly size: number;
  readonly versions: readonly (DefinitionVersion & { readonly openApiV3Schema?: object })[];
}

/** Undefined for a patch of a CRD, and for one whose names a template computes. */
export function readDefinition(root: YamlMap): WrittenDefinition | undefined {
  const spec = nodeAt(root, 'spec');
  const [group, kind] = [stringAt(spec, 'group'), stringAt(spec, 'names', 'kind')];
  const resource = stringAt(spec, 'names', 'plural');
  if (!group || !kind || !resource) return undefined;

  const legacy = stringAt(root, 'apiVersion')?.endsWith('/v1beta1') === true;
  // v1beta1 prunes unknown fields only when it is told to.
  const preserves = valueOf(nodeAt(spec, 'preserveUnknownFields')) ?? legacy;
  const listed = itemsOf(nodeAt(spec, 'versions'));
  const versions = (listed.length > 0 ? listed : [undefined]).flatMap((version) => {
    const name = version ? stringAt(version, 'name') : stringAt(spec, 'version');
    if (!name) return [];
    const schema = nodeAt(version, 'schema', 'openAPIV3Schema') ?? nodeAt(spec, 'validation', 'openAPIV3Schema');
    return {
      name,
      served: valueOf(nodeAt(version, 'served')) !== false,
      storage: !version || valueOf(nodeAt(version, 'storage')) === true,
      deprecated: valueOf(nodeAt(version, 'deprecated')) === true,
      deprecationWarning: stringAt(version, 'deprecationWarning'),
      specReplicasPath: stringAt(
        nodeAt(version, 'subresources') ?? nodeAt(spec, 'subresources'),
        'scale',
        'specReplicasPath',
      ),
      openApiV3Schema: schema?.type === 'map' ? schemaFrom(schema, preserves === true) : undefined,
    };
  });
  if (versions.length === 0) return undefined;
  const namespaced = stringAt(spec, 'scope') !== 'Cluster';
  return { group, kind, resource, namespaced, legacy, size: countEntries(spec), versions };
}

function countEntries(node: YamlNode | undefined): number {
  const children = node?.type === 'map' ? node.entries.map(({ value }) => value) : itemsOf(node);
  return children.reduce((sum, child) => sum + countEntries(child), children.length);
}

/** The schema as JSON. It allows any field wherever a template may add one, and everywhere if `preserves`. */
function schemaFrom(node: YamlNode, preserves: boolean): object {
  if (node.type !== 'map') return { 'x-kubernetes-preserve-unknown-fields': true };
  const keywords = node.entries.flatMap(({ key, value }): [string, unknown][] => {
    if (value.type === 'map' && key === 'properties') {
      return [[key, Object.fromEntries(value.entries.map((field) => [field.key, schemaFrom(field.value, preserves)]))]];
    }
    if (key === 'items' || (key === 'additionalProperties' && value.type !== 'scalar')) {
      return [[key, schemaFrom(value, preserves)]];
    }
    return isOpen(value) || itemsOf(value).some(isOpen) ? [] : [[key, valueOf(value)]];
  });
  const open = preserves || node.open || isOpen(nodeAt(node, 'properties'));
  return { ...Object.fromEntries(keywords), ...(open && { 'x-kubernetes-preserve-unknown-fields': true }) };
}

function isOpen(node: YamlNode | undefined): boolean {
  return node?.type === 'unknown' || (node !== undefined && 'open' in node && node.open);
}
