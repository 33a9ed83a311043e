import { firstIndexWhere, type Span, type SpanEdit } from '../text';
import { entryOf, type YamlDocument, type YamlEntry, type YamlList, type YamlMap, type YamlNode } from '../tree';
import { type Changes, CollectionEdits, Unwritable } from './collection-edits';
import { MovedValue } from './moved-value';
import { isCollection } from './render';
import { renameKey, replaceScalar } from './scalar-edits';

type Collection = YamlMap | YamlList;

/** Collects changes to one document, and writes them as edits that do not overlap and that keep every comment. */
export class Rewrite {
  /** By a collection's children, which its aliases share: what is changed through both is changed once. */
  private readonly changes = new Map<object, Changes>();
  /** By the start of the scalar or key that it replaces. */
  private readonly replacements = new Map<number, SpanEdit>();
  /** Where the changes are, so that the rest of the tree is not walked. */
  private readonly touched: number[] = [];
  private readonly written = new Set<Changes | SpanEdit>();

  constructor(private readonly document: YamlDocument) {}

  /** The value is plain JSON, in which what `move` and `copy` return may stand. */
  set(map: YamlMap, key: string, value: unknown): void {
    const old = entryOf(map, key)?.value;
    if (old?.type === 'scalar' && isScalar(value)) {
      this.replace(old, value);
    } else {
      this.remove(map, key);
      this.add(map, key, value);
    }
  }

  /** For a key that is new, or whose old entry is renamed. */
  add(map: YamlMap, key: string, value: unknown): void {
    this.changesOf(map).added.set(key, value);
  }

  /** New entries come last, unless they read better above this long one. */
  addAbove(map: YamlMap, key: string): void {
    this.changesOf(map).after = map.entries[map.entries.findIndex((entry) => entry.key === key) - 1];
  }

  replace(node: YamlNode, value: string | number | boolean): void {
    if (node.type === 'scalar') this.note(replaceScalar(this.document, node, value));
  }

  rename(map: YamlMap, key: string, newKey: string): void {
    const entry = entryOf(map, key);
    if (entry) this.note(renameKey(this.document, entry, newKey));
  }

  append(list: YamlList, value: unknown): void {
    const { added } = this.changesOf(list);
    added.set(String(added.size), value);
  }

  remove(map: YamlMap, key: string): void {
    const entry = entryOf(map, key);
    if (entry) this.removeEntry(map, entry);
  }

  removeEntry(map: YamlMap, entry: YamlEntry): void {
    const { removed } = this.changesOf(map);
    if (!removed.has(entry)) removed.set(entry, { moved: false });
  }

  /** Takes the entry out. The caller must set its value elsewhere, for its comments go with it. */
  move(map: YamlMap, key: string): MovedValue | undefined {
    const entry = entryOf(map, key);
    if (entry) this.changesOf(map).removed.set(entry, { moved: true });
    return this.copy(map, key);
  }

  copy(map: YamlMap, key: string): MovedValue | undefined {
    const entry = entryOf(map, key);
    return entry && new MovedValue(this.document, entry, !map.flow, () => this.editsIn(entry.value, undefined));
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
    if (node.type === 'scalar') return this.replacementAt(node.span);
    if (node.type === 'unknown' || node.alias) return [];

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
    const edit = this.replacements.get(start);
    if (edit) this.written.add(edit);
    return edit ? [edit] : [];
  }

  private note(edit: SpanEdit): void {
    this.replacements.set(edit.start, edit);
    this.touched.push(edit.start);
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
    // A comment has to touch its closing braces.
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

function isScalar(value: unknown): value is string | number | boolean {
  return value !== undefined && value !== null && !isCollection(value);
}
