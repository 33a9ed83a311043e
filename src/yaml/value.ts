import type { Span } from './text';
import { entryOf, nameOfKey, nodeAt, type Path, textAt, type YamlNode } from './tree';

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

/** As `valueOf`, with each placeholder as the string that it is written as. */
export function writtenValueOf(node: YamlNode | undefined): unknown {
  if (node?.type === 'map')
    return Object.fromEntries(node.entries.map(({ key, value }) => [key, writtenValueOf(value)]));
  if (node?.type === 'list') return node.items.map(writtenValueOf);
  return node?.type === 'unknown' ? node.source : node?.value;
}

/** A scalar's text without its quotes, whatever its type. Empty for null. */
export function spellingOf(node: YamlNode | undefined): string | undefined {
  if (node?.type === 'scalar') return node.spelling ?? String(node.value ?? '');
  return node?.type === 'unknown' ? node.source : undefined;
}

/** Whether the text alone decides the node and all below it. */
export function isKnown(node: YamlNode): boolean {
  if (node.type === 'unknown' || node.conditional) return false;
  if (node.type === 'scalar') return true;
  return (
    !node.open && (node.type === 'list' ? node.items.every(isKnown) : node.entries.every(({ value }) => isKnown(value)))
  );
}

/** Plain JSON as a tree, as if it were written at the span. */
export function nodeOf(value: unknown, span: Span = { start: 0, end: 0 }): YamlNode {
  const placed = { span, conditional: false };
  if (value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
    return { ...placed, type: 'scalar', value, style: 'plain' };
  }
  if (typeof value !== 'object') return { ...placed, type: 'unknown', source: '' };
  const collection = { ...placed, flow: true, open: false };
  if (Array.isArray(value)) return { ...collection, type: 'list', items: value.map((item) => nodeOf(item, span)) };
  const entries = Object.entries(value).map(([key, field]) => ({ key, keySpan: span, value: nodeOf(field, span) }));
  return { ...collection, type: 'map', entries };
}

/** A copy of the tree in which each place has a node of its own, even where aliases share one. */
export function unshared<T extends YamlNode>(node: T): T {
  if (node.type === 'list') return { ...node, items: node.items.map(unshared) };
  if (node.type !== 'map') return { ...node };
  return { ...node, entries: node.entries.map((entry) => ({ ...entry, value: unshared(entry.value) })) };
}

/** A copy of the tree with another node at the path. The key is added if its map lacks it. */
export function withNodeAt<T extends YamlNode>(root: T, [step, ...rest]: Path, node: YamlNode): T {
  const below = (old: YamlNode): YamlNode => (rest.length === 0 ? node : withNodeAt(old, rest, node));
  if (root.type === 'list') return { ...root, items: root.items.map((item, at) => (at === step ? below(item) : item)) };
  if (root.type !== 'map' || step === undefined || typeof step === 'number') return root;
  const old = entryOf(root, step);
  if (!old && rest.length > 0) return root;
  const entry = old ? { ...old, value: below(old.value) } : { key: nameOfKey(step), keySpan: node.span, value: node };
  return { ...root, entries: old ? root.entries.map((one) => (one === old ? entry : one)) : [...root.entries, entry] };
}

/** As `withNodeAt`, for a string that may still hold an expression. Without one, the tree stays as it is. */
export function withTextAt<T extends YamlNode>(root: T, path: Path, text: string | undefined): T {
  const old = nodeAt(root, ...path);
  if (text === undefined || text === textAt(old)) return root;
  const { span, conditional } = old ?? root;
  // Expressions and placeholders start with one of these.
  const isComputed = old?.type === 'unknown' && /[{$<%@]/.test(text);
  return withNodeAt(
    root,
    path,
    isComputed ? { type: 'unknown', source: text, span, conditional } : { ...nodeOf(text, span), conditional },
  );
}
