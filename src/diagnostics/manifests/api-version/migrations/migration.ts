import { type Change, ValueAt } from '../../../../model/change';
import type { KubeObject } from '../../../../model/object';
import {
  entryOf,
  isAbsent,
  itemsOf,
  type Key,
  keyOf,
  nodeAt,
  type Path,
  type YamlMap,
  type YamlNode,
} from '../../../../yaml/tree';
import { unshared } from '../../../../yaml/value';

/** Rewrites the body of an object for the version that succeeds its own. */
export type Migrate = (root: YamlMap, migration: Migration) => void;

/**
 * Collects the changes of one migration, and what its user must be told. Its methods take nodes of `root`.
 */
export class Migration {
  /** The object's tree. What an alias repeats is migrated, and so named, in each of its places. */
  readonly root: YamlMap;
  /** What behaves differently afterwards, a short clause each. */
  readonly notes = new Set<string>();
  guessed = false;
  readonly changes: Change[] = [];
  private readonly parents = new Map<YamlNode, { readonly node: YamlNode; readonly step: Key | number }>();
  private readonly above = new Map<YamlMap, string>();

  constructor(private readonly object: KubeObject) {
    this.root = unshared(object.root);
    this.noteParents(this.root);
  }

  set(map: YamlMap, key: Key, value: unknown): void {
    this.changes.push({ op: 'set', path: this.pathTo(map, key), value, above: this.above.get(map) });
  }

  /** The keys that are set in the map from now on go above this one, which is long. */
  addAbove(map: YamlMap, key: string): void {
    this.above.set(map, key);
  }

  rename(map: YamlMap, key: string, newKey: string): void {
    if (entryOf(map, key)) this.changes.push({ op: 'rename', path: this.pathTo(map, key), key: newKey });
  }

  remove(map: YamlMap, key: Key): void {
    if (entryOf(map, key)) this.changes.push({ op: 'remove', path: this.pathTo(map, key) });
  }

  /** A value for `set`, which then takes it out of the map. */
  move(map: YamlMap, key: string): ValueAt | undefined {
    return entryOf(map, key) && new ValueAt(this.pathTo(map, key), 'move');
  }

  copy(map: YamlMap, key: string): ValueAt | undefined {
    return entryOf(map, key) && new ValueAt(this.pathTo(map, key), 'copy');
  }

  /** Whether the field is surely left out: a patch or a template expression may get it from elsewhere. */
  lacks(map: YamlMap, ...path: readonly string[]): boolean {
    let node: YamlNode | undefined = map;
    for (const key of path) {
      if (isAbsent(node)) break;
      if (node?.type !== 'map' || (node.open && !nodeAt(node, key))) return false;
      node = nodeAt(node, key);
    }
    return !this.object.partial && isAbsent(node);
  }

  /** Writes out the fields that are left out, however deep. This is how an old default is kept. */
  fillIn(map: YamlMap, fields: Readonly<Record<string, unknown>>): void {
    for (const [key, value] of Object.entries(fields)) {
      const written = mapAt(map, key);
      if (this.lacks(map, key)) this.set(map, key, value);
      else if (written && isRecord(value)) this.fillIn(written, value);
    }
  }

  say(note: string): void {
    this.notes.add(note);
  }

  /** Notes an assumption that a person must confirm, so the fix is never applied in bulk. */
  guess(note: string): void {
    this.say(note);
    this.guessed = true;
  }

  private pathTo(node: YamlNode, ...below: Path): Path {
    const parent = this.parents.get(node);
    return parent ? this.pathTo(parent.node, parent.step, ...below) : below;
  }

  private noteParents(node: YamlNode): void {
    const note = (child: YamlNode, step: Key | number): void => {
      if (child.type !== 'map' && child.type !== 'list') return;
      this.parents.set(child, { node, step });
      this.noteParents(child);
    };
    if (node.type === 'map') for (const entry of node.entries) note(entry.value, keyOf(entry));
    itemsOf(node).forEach(note);
  }
}

export function mapAt(node: YamlNode | undefined, ...path: Path): YamlMap | undefined {
  const found = nodeAt(node, ...path);
  return found?.type === 'map' ? found : undefined;
}

export function mapsAt(node: YamlNode | undefined, ...path: Path): YamlMap[] {
  return itemsOf(nodeAt(node, ...path)).filter((item) => item.type === 'map');
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value?.constructor === Object;
}
