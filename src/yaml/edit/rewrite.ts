import { firstIndexWhere, type Span, type SpanEdit } from '../text';
import type { YamlDocument, YamlEntry, YamlList, YamlMap, YamlNode } from '../tree';
import { type Changes, CollectionEdits, Unwritable } from './collection-edits';
import { MovedValue } from './moved-value';

type Collection = YamlMap | YamlList;

/** Collects changes to one document, and writes them as edits that do not overlap and that keep every comment. */
export class Rewrite {
  /** Keyed by a collection's array of children, which its aliases share, so that a change through both is made once. */
  private readonly changes = new Map<object, Changes>();
  /** By the start of the scalar or key that they change. */
  private readonly replacements = new Map<number, SpanEdit[]>();
  /** Where the changes are, so that the rest of the tree is not walked. */
  private readonly touched: number[] = [];
  private readonly written = new Set<Changes | SpanEdit[]>();

  constructor(private readonly document: YamlDocument) {}

  /** The value is plain JSON, in which what `move` and `copy` return may stand. */
  add(map: YamlMap, key: string, value: unknown): void {
    this.changesOf(map).added.set(key, value);
  }

  /** New entries come last, unless they read better above this long one. */
  addAbove(map: YamlMap, key: string): void {
    this.changesOf(map).after = map.entries[map.entries.findIndex((entry) => entry.key === key) - 1];
  }

  /** Takes the edits of the scalar or key that starts there. Inside a value that is moved, they move along. */
  replace(start: number, edits: SpanEdit[]): void {
    this.replacements.set(start, edits);
    this.touched.push(start);
  }

  append(list: YamlList, value: unknown): void {
    const { added } = this.changesOf(list);
    added.set(String(added.size), value);
  }

  remove(map: YamlMap, entry: YamlEntry): void {
    const { removed } = this.changesOf(map);
    if (!removed.has(entry)) removed.set(entry, { moved: false });
  }

  /** Takes the entry out, with its comments. The caller must add the value elsewhere. */
  move(map: YamlMap, entry: YamlEntry): MovedValue {
    this.changesOf(map).removed.set(entry, { moved: true });
    return this.copy(map, entry);
  }

  copy(map: YamlMap, entry: YamlEntry): MovedValue {
    return new MovedValue(this.document, entry, !map.flow, () => this.editsIn(entry.value, undefined));
  }

  /** Undefined where a change cannot be written safely: through an alias, a merge key or a template's conditional. */
  edits(): SpanEdit[] | undefined {
    const { root } = this.document;
    this.touched.sort((a, b) => a - b);
    try {
      const edits = root ? this.editsIn(root, undefined) : [];
      const wanted = [
        ...[...this.changes.values()].filter((changes) => !isIdle(changes)),
        ...this.replacements.values(),
      ];
      const isComplete = wanted.every((change) => this.written.has(change));
      if (!isComplete) return undefined;
      const made = edits.filter(({ start, end, text }) => text !== '' || start < end);
      return this.document.templated ? onTheirOwnLines(this.document.text, made) : made;
    } catch (error) {
      if (error instanceof Unwritable) return undefined;
      throw error;
    }
  }

  /** Inner edits come first, so that of two insertions at one place the deeper one leads. */
  private editsIn(node: YamlNode, blockKey: Span | undefined): SpanEdit[] {
    if (!this.isTouched(node.span)) return [];
    if (node.type === 'scalar' || node.type === 'unknown') return this.replacementAt(node.span);
    if (node.alias) return [];

    const changes = this.changes.get(childrenOf(node));
    const inner =
      node.type === 'list'
        ? this.touchedItems(node).flatMap((item) => this.editsIn(item, undefined))
        : node.entries.flatMap((entry) => {
            const { keySpan, value } = entry;
            if (entry.merged === true || changes?.removed.has(entry)) return [];
            return [...this.replacementAt(keySpan), ...this.editsIn(value, node.flow ? undefined : keySpan)];
          });
    if (!changes || isIdle(changes)) return inner;
    this.written.add(changes);
    return [...inner, ...new CollectionEdits(this.document, node, changes).edits(blockKey)];
  }

  private isTouched({ start, end }: Span): boolean {
    return (this.touched[firstIndexWhere(this.touched, (offset) => offset >= start)] ?? Infinity) <= end;
  }

  private touchedItems({ items }: YamlList): readonly YamlNode[] {
    const [first = 0, last = 0] = [this.touched[0], this.touched.at(-1)];
    return items.slice(
      firstIndexWhere(items, ({ span }) => span.end >= first),
      firstIndexWhere(items, ({ span }) => span.start > last),
    );
  }

  private replacementAt({ start }: Span): SpanEdit[] {
    const edits = this.replacements.get(start);
    if (edits) this.written.add(edits);
    return edits ?? [];
  }

  private changesOf(node: Collection): Changes {
    const changes = this.changes.get(childrenOf(node)) ?? { added: new Map(), removed: new Map() };
    this.changes.set(childrenOf(node), changes);
    this.touched.push(node.span.start);
    return changes;
  }
}

/** An action that ends in `-}}` eats the line break after it, and Helm would join a new line to the one before. */
function onTheirOwnLines(text: string, edits: readonly SpanEdit[]): SpanEdit[] {
  return edits.flatMap((edit, index) => {
    const startsLine = /^\r?\n/.test(edit.text) && edits[index - 1]?.end !== edit.start;
    const before = startsLine ? text.slice(0, edit.start).trimEnd() : '';
    if (!before.endsWith(' -}}')) return edit;
    // Go requires a template comment's `*/` to be directly before the braces or the trim mark.
    const start = before.length - (before.endsWith('*/ -}}') ? ' -}}' : '-}}').length;
    return [{ start, end: before.length - '}}'.length, text: '' }, edit];
  });
}

function isIdle({ added, removed }: Changes): boolean {
  return added.size + removed.size === 0;
}

function childrenOf(node: Collection): object {
  return node.type === 'map' ? node.entries : node.items;
}
