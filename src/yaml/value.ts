import type { YamlNode } from './tree';

/** Plain JSON. An unknown node becomes undefined, and `__proto__` is a key like any other. */
export function valueOf(node: YamlNode | undefined): unknown {
  switch (node?.type) {
    case 'map':
      return Object.fromEntries(node.entries.map(({ key, value }) => [key, valueOf(value)]));
    case 'list':
      return node.items.map(valueOf);
    case 'scalar':
      return node.value;
    default:
      return undefined;
  }
}

/** Whether the text alone decides the node and all below it. */
export function isKnown(node: YamlNode): boolean {
  if (node.type === 'unknown' || node.conditional) return false;
  if (node.type === 'scalar') return true;
  return (
    !node.open && (node.type === 'list' ? node.items.every(isKnown) : node.entries.every(({ value }) => isKnown(value)))
  );
}
