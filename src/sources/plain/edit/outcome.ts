// What changes mean for a tree, whatever its text. The edits that are written for them are held to this.
import { type Change, Expression, ValueAt } from '../../../model/change';
import { isCollection } from '../../../yaml/edit/render';
import { compareTexts } from '../../../yaml/text';
import { entryOf, nameOfKey, nodeAt, type Path, type YamlEntry, type YamlNode } from '../../../yaml/tree';
import { spellingOf, unshared } from '../../../yaml/value';

/** Plain JSON in which a `Kept` or an `Expression` may stand. */
type Wanted = unknown;

/** A node of the old tree, with the changes inside it. */
class Kept {
  constructor(readonly node: YamlNode) {}
}

/** The tree that the changes should leave. */
export class Outcome {
  private readonly tree: YamlNode;
  private readonly replaced = new Map<YamlNode, Wanted>();
  private readonly appended = new Map<YamlNode, Wanted[]>();
  private readonly added = new Map<YamlNode, Map<string, Wanted>>();
  private readonly renamed = new Map<YamlEntry, string>();
  private readonly removed = new Set<YamlEntry>();

  /** `placeOf` turns the path of a change into one from the top of the tree. */
  constructor(
    tree: YamlNode,
    changes: readonly Change[],
    private readonly placeOf: (path: Path) => Path,
  ) {
    this.tree = unshared(tree);
    for (const change of changes) this.note(change);
  }

  /** The order of a map's keys does not count. */
  matches(actual: YamlNode): boolean {
    return this.isSame(new Kept(this.tree), actual);
  }

  private note(change: Change): void {
    const { map, key, entry, node } = this.at(change.path);
    const put = (value: Wanted): void => {
      if (entry && !this.renamed.has(entry)) this.removed.add(entry);
      if (map) this.added.set(map, (this.added.get(map) ?? new Map<string, Wanted>()).set(key, value));
    };
    switch (change.op) {
      case 'quote':
        if (node) this.replaced.set(node, spellingOf(node));
        break;
      case 'rename':
        if (entry) this.renamed.set(entry, change.key);
        break;
      case 'remove':
        if (entry) this.removed.add(entry);
        break;
      case 'append': {
        const values = change.values.map((value) => this.wanted(value));
        if (node?.type === 'list') this.appended.set(node, [...(this.appended.get(node) ?? []), ...values]);
        else if (values.length > 0) put(values);
        break;
      }
      case 'set': {
        const value = this.wanted(change.value);
        // A scalar that is set and moved takes its new value along.
        const isInPlace = value instanceof Expression || (node?.type === 'scalar' && !isCollection(value));
        if (node && isInPlace && !(entry && this.renamed.has(entry))) this.replaced.set(node, value);
        else put(value);
      }
    }
  }

  private at(path: Path): { map?: YamlNode; key: string; entry?: YamlEntry; node?: YamlNode } {
    const place = this.placeOf(path);
    const [map, step = 0] = [nodeAt(this.tree, ...place.slice(0, -1)), place.at(-1)];
    const node = nodeAt(this.tree, ...place);
    return typeof step === 'number'
      ? { key: '', node }
      : { map, key: nameOfKey(step), entry: entryOf(map, step), node };
  }

  private wanted(value: unknown): Wanted {
    if (value instanceof ValueAt) {
      const { entry } = this.at(value.path);
      if (entry && value.how === 'move') this.removed.add(entry);
      return entry && new Kept(entry.value);
    }
    if (Array.isArray(value)) return value.map((item) => this.wanted(item));
    if (!isCollection(value) || value instanceof Expression) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, this.wanted(field)]));
  }

  private isSame(wanted: Wanted, actual: YamlNode | undefined): boolean {
    if (!actual) return false;
    if (wanted instanceof Expression) return actual.type === 'unknown' || actual.type === 'scalar';
    if (wanted instanceof Kept) return this.isKept(wanted.node, actual);
    if (Array.isArray(wanted)) return this.hasItems(wanted, actual);
    if (isCollection(wanted)) {
      return this.hasEntries(
        Object.entries(wanted).filter(([, field]) => field !== undefined),
        actual,
      );
    }
    // A string that holds a placeholder is read as unknown.
    if (actual.type === 'unknown') return actual.source === wanted;
    return actual.type === 'scalar' && Object.is(actual.value, wanted ?? null);
  }

  private isKept(node: YamlNode, actual: YamlNode): boolean {
    if (this.replaced.has(node)) return this.isSame(this.replaced.get(node), actual);
    switch (node.type) {
      case 'scalar':
        return this.isSame(node.value, actual);
      case 'unknown':
        return actual.type === 'unknown' && withoutLayout(actual.source) === withoutLayout(node.source);
      case 'list': {
        const [old, added] = [node.items.map((item) => new Kept(item)), this.appended.get(node) ?? []];
        // In a template, new items go first where no line after the last one is surely in the list.
        return (
          this.hasItems([...old, ...added], actual) || (added.length > 0 && this.hasItems([...added, ...old], actual))
        );
      }
      case 'map': {
        const old = node.entries
          .filter((entry) => !this.removed.has(entry))
          .map((entry) => [this.renamed.get(entry) ?? entry.key, new Kept(entry.value)] as const);
        return this.hasEntries([...old, ...(this.added.get(node) ?? [])], actual);
      }
    }
  }

  private hasItems(wanted: readonly Wanted[], actual: YamlNode): boolean {
    if (actual.type !== 'list' || actual.items.length !== wanted.length) return false;
    return wanted.every((item, index) => this.isSame(item, actual.items[index]));
  }

  private hasEntries(wanted: readonly (readonly [string, Wanted])[], actual: YamlNode): boolean {
    if (actual.type !== 'map' || actual.entries.length !== wanted.length) return false;
    const entries = actual.entries.toSorted((a, b) => compareTexts(a.key, b.key));
    return wanted
      .toSorted(([a], [b]) => compareTexts(a, b))
      .every(([key, value], index) => entries[index]?.key === key && this.isSame(value, entries[index].value));
  }
}

/** A moved expression is indented anew, and one before a new line loses its trim mark. */
function withoutLayout(source: string): string {
  return source.replace(/\s+|-(?=\}\})/g, '');
}
