import { type Change, Expression, ValueAt } from '../../../model/change';
import { isCollection, VerbatimText } from '../../../yaml/edit/render';
import { Rewrite } from '../../../yaml/edit/rewrite';
import { quoteScalar, renameKey, replaceScalar } from '../../../yaml/edit/scalar-edits';
import type { Span, SpanEdit } from '../../../yaml/text';
import {
  entryOf,
  nameOfKey,
  nodeAt,
  type Path,
  type YamlDocument,
  type YamlEntry,
  type YamlMap,
  type YamlNode,
} from '../../../yaml/tree';
import { isProven } from './proof';

/** Writes changes to the tree at `root` in the document's own style. Undefined unless the result is proven. */
export function editsFor(document: YamlDocument, root: YamlNode, changes: readonly Change[]): SpanEdit[] | undefined {
  const writer = new ChangeWriter(document, root);
  const edits = changes.every((change) => writer.write(change)) ? writer.edits() : undefined;
  return edits && isProven(document, root, changes, edits) ? edits : undefined;
}

interface Slot {
  readonly map: YamlMap;
  readonly key: string;
  /** Absent where the map lacks the key. */
  readonly entry: YamlEntry | undefined;
}

class ChangeWriter {
  private readonly rewrite: Rewrite;
  /** The edits of each key or scalar, by its start, so that one which several paths lead to is edited once. */
  private readonly replacements = new Map<number, SpanEdit[]>();
  private readonly renamed = new Set<YamlEntry>();
  private reshapes = false;

  constructor(
    private readonly document: YamlDocument,
    private readonly root: YamlNode,
  ) {
    this.rewrite = new Rewrite(document);
  }

  /** False if the tree has no place for the change. */
  write(change: Change): boolean {
    const [node, slot] = [nodeAt(this.root, ...change.path), this.slotAt(change.path)];
    switch (change.op) {
      case 'quote':
        return node?.type === 'scalar' && this.replace(node.span, quoteScalar(this.document, node));
      case 'rename':
        if (!slot?.entry) return false;
        this.renamed.add(slot.entry);
        return this.replace(slot.entry.keySpan, [renameKey(this.document, slot.entry, change.key)]);
      case 'remove':
        if (slot?.entry) this.reshape().remove(slot.map, slot.entry);
        return slot !== undefined;
      case 'append':
        if (node?.type !== 'list') return change.values.length === 0 || this.put(slot, change.values);
        for (const value of change.values) this.reshape().append(node, this.written(value));
        return true;
      case 'set': {
        const old = slot?.entry && this.renamed.has(slot.entry) ? undefined : node;
        const { value } = change;
        if (old && value instanceof Expression) return this.replace(old.span, [{ ...old.span, text: value.text }]);
        if (old?.type === 'scalar' && isScalar(value))
          return this.replace(old.span, replaceScalar(this.document, old, value));
        return this.put(slot, value, change.above);
      }
    }
  }

  edits(): SpanEdit[] | undefined {
    if (!this.reshapes) return [...this.replacements.values()].flat();
    for (const [start, edits] of this.replacements) this.rewrite.replace(start, edits);
    return this.rewrite.edits();
  }

  private replace({ start }: Span, edits: SpanEdit[]): true {
    this.replacements.set(start, edits);
    return true;
  }

  private reshape(): Rewrite {
    this.reshapes = true;
    return this.rewrite;
  }

  /** Writes a new entry, in place of the old one unless that gets another key. */
  private put(slot: Slot | undefined, value: unknown, above?: string): boolean {
    if (!slot) return false;
    const { map, key, entry } = slot;
    if (entry && !this.renamed.has(entry)) this.reshape().remove(map, entry);
    if (above !== undefined) this.reshape().addAbove(map, above);
    this.reshape().add(map, key, this.written(value));
    return true;
  }

  /** The value as the YAML writer takes it. */
  private written(value: unknown): unknown {
    if (value instanceof Expression) return new VerbatimText(value.text);
    if (value instanceof ValueAt) {
      const slot = this.slotAt(value.path);
      return slot?.entry && this.rewrite[value.how](slot.map, slot.entry);
    }
    if (Array.isArray(value)) return value.map((item) => this.written(item));
    if (!isCollection(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, this.written(field)]));
  }

  private slotAt(path: Path): Slot | undefined {
    const [map, key] = [nodeAt(this.root, ...path.slice(0, -1)), path.at(-1)];
    if (map?.type !== 'map' || key === undefined || typeof key === 'number') return undefined;
    return { map, key: nameOfKey(key), entry: entryOf(map, key) };
  }
}

function isScalar(value: unknown): value is string | number | boolean {
  return value !== undefined && value !== null && !isCollection(value);
}
