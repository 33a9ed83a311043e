import { servedKind, splitApiVersion } from '../../../model/target/discovery';
import type { ObjectRule } from '../../../model/rule';
import { nodeAt, type YamlNode } from '../../../yaml/tree';

const MOST_REPLICAS = 2 ** 31 - 1;

/** A CRD's scale subresource bounds the field that it counts replicas in, though its schema may not say so. */
export const checkScale: ObjectRule = ({ root, apiVersion, kind }, target) => {
  // Only the CRD names that field, and it is fetched only where some number could not be a count.
  if (!holdsBadCount(nodeAt(root, 'spec'))) return [];
  const served = servedKind(target.discovery, apiVersion, kind);
  if (served && !served.subresources.includes('scale')) return [];
  const { group, version } = splitApiVersion(apiVersion);
  const definition = served ? target.definitionOf(group, kind) : target.workspaceDefinitionOf(group, kind);
  const path = definition?.versions
    .find(({ name }) => name === version)
    ?.specReplicasPath?.split('.')
    .slice(1);
  const replicas = path && nodeAt(root, ...path);
  if (!path || replicas?.type !== 'scalar' || !holdsBadCount(replicas)) return [];
  const message = `${path.at(-1) ?? ''} counts the replicas of ${kind}, so it must be between 0 and ${MOST_REPLICAS}.`;
  return [{ code: 'invalid-value', severity: 'error', message, path, on: 'value' }];
};

function holdsBadCount(node: YamlNode | undefined): boolean {
  if (node?.type === 'map') return node.entries.some(({ value }) => holdsBadCount(value));
  return node?.type === 'scalar' && typeof node.value === 'number' && (node.value < 0 || node.value > MOST_REPLICAS);
}
