import type { Manifest } from '../../../../model/rule';
import { Rewrite } from '../../../../yaml/edit/rewrite';
import { isAbsent, itemsOf, nodeAt, type Path, type YamlMap, type YamlNode } from '../../../../yaml/tree';

/** Rewrites the body of an object for the version that succeeds its own. */
export type Migrate = (root: YamlMap, migration: Migration) => void;

/** The changes of one migration, and what its user must be told. */
export class Migration extends Rewrite {
  /** What behaves differently afterwards, a short clause each. */
  readonly notes = new Set<string>();
  guessed = false;
  private readonly partial: boolean;

  constructor({ document, partial }: Manifest) {
    super(document);
    this.partial = partial;
  }

  /** Whether the field is surely left out: a patch or a template expression may get it from elsewhere. */
  lacks(map: YamlMap, ...path: readonly string[]): boolean {
    let node: YamlNode | undefined = map;
    for (const key of path) {
      if (isAbsent(node)) break;
      if (node?.type !== 'map' || (node.open && !nodeAt(node, key))) return false;
      node = nodeAt(node, key);
    }
    return !this.partial && isAbsent(node);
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

  /** A person must confirm this, so the fix is never applied in bulk. */
  guess(note: string): void {
    this.say(note);
    this.guessed = true;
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
