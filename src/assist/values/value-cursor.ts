import type { Span } from '../../yaml/text';
import type { YamlEntry, YamlMap, YamlNode } from '../../yaml/tree';

/** The key or the value at an offset of a chart's values. */
export interface ValueCursor {
  /** The nearest entry, and the map that holds it. */
  readonly entry: YamlEntry;
  readonly map: YamlMap;
  /** Leads to the entry's value or, on an item of that, to the item. */
  readonly path: readonly (string | number)[];
  /** Absent on the key. */
  readonly value?: YamlNode;
}

export function valueCursorAt(root: YamlNode | undefined, offset: number): ValueCursor | undefined {
  const holds = ({ start, end }: Span): boolean => start <= offset && offset <= end;
  const path: (string | number)[] = [];
  let cursor: ValueCursor | undefined;
  let node = root;
  while (node?.type === 'map' || node?.type === 'list') {
    if (node.type === 'list') {
      const index = node.items.findLastIndex(({ span }) => holds(span));
      path.push(index);
      node = node.items[index];
      continue;
    }
    const entry = node.entries.findLast(({ keySpan, value }) => holds(keySpan) || holds(value.span));
    if (!entry) return undefined;
    path.push(entry.key);
    cursor = { entry, map: node, path };
    if (holds(entry.keySpan)) return cursor;
    node = entry.value;
  }
  return cursor && node && { ...cursor, value: node };
}
