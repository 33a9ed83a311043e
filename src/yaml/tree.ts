import type { Span } from './text';

/**
 * A YAML value as kubectl would send it: aliases and merge keys resolved, the last of equal keys kept, scalars typed
 * by kubectl's rules. Spans count from the start of the node's document, so an unchanged document can be reused.
 */
export type YamlNode = YamlMap | YamlList | YamlScalar | YamlUnknown;

interface Placed {
  readonly span: Span;
  /** Written inside a template's `if`, `with` or `range`, so it may not be rendered. */
  readonly conditional: boolean;
  /** Written as `*name`. The span is that of the alias; the spans of its children lie at the anchor. */
  readonly alias?: true;
  /** It bears an anchor, or is an alias of one that does, so it may stand in several places. */
  readonly anchored?: true;
}

export interface YamlMap extends Placed {
  readonly type: 'map';
  /** A key occurs once, except in a template, where each branch of a conditional keeps its own. */
  readonly entries: readonly YamlEntry[];
  readonly flow: boolean;
  /** A template expression may add keys that are not written here. */
  readonly open: boolean;
}

export interface YamlEntry {
  readonly key: string;
  readonly keySpan: Span;
  readonly value: YamlNode;
  /** Brought in by `<<`, so its spans lie in another map. */
  readonly merged?: true;
  /** Set where a later branch of a template writes the same key. It tells the entries apart. */
  readonly branch?: number;
}

export interface YamlList extends Placed {
  readonly type: 'list';
  readonly items: readonly YamlNode[];
  readonly flow: boolean;
  /** A template expression may add items that are not written here. */
  readonly open: boolean;
}

export interface YamlScalar extends Placed {
  readonly type: 'scalar';
  readonly value: string | number | boolean | null;
  readonly style: 'plain' | 'single' | 'double' | 'block';
  /** How a number or a boolean is spelt, such as `1.10` or `yes`. */
  readonly spelling?: string;
}

/** A value that depends on a template expression or on a placeholder such as `${IMAGE}`. No rule judges it. */
export interface YamlUnknown extends Placed {
  readonly type: 'unknown';
  /** As written, without its quotes. */
  readonly source: string;
}

export interface YamlError {
  readonly message: string;
  readonly span: Span;
  /** The text may be sound, but it exceeds one of our limits. */
  readonly limit?: true;
}

export interface YamlDocument {
  /** From the start of the document's first line, its `---` included. */
  readonly text: string;
  /** Absent for an empty document, and for one that could not be read at all. */
  readonly root: YamlNode | undefined;
  /** The first thing that makes kubectl refuse the text, or a limit that it exceeds. The root is then a best effort. */
  readonly errors: readonly YamlError[];
  /** Keys that a later, equal key overrides. */
  readonly overridden: readonly YamlEntry[];
  /** Holds template expressions outside its strings and comments, or lies in a chart and holds any. */
  readonly templated: boolean;
}

export interface YamlFile {
  /** Every document starts at the start of a line, so only lines need shifting, never columns. */
  readonly documents: readonly { readonly document: YamlDocument; readonly offset: number; readonly line: number }[];
}

/** Names an entry of a map. A bare key names the last entry that has it. */
export type Key = string | { readonly key: string; readonly branch: number };

/** The keys and list indexes that lead from a node to one below it. */
export type Path = readonly (Key | number)[];

export function keyOf({ key, branch }: YamlEntry): Key {
  return branch === undefined ? key : { key, branch };
}

export function nameOfKey(key: Key): string {
  return typeof key === 'string' ? key : key.key;
}

export function entryOf(node: YamlNode | undefined, key: Key): YamlEntry | undefined {
  if (node?.type !== 'map') return undefined;
  const { entries } = node;
  if (typeof key !== 'string') return entries.find((entry) => entry.key === key.key && entry.branch === key.branch);
  // A loop, since every rule comes through here and `findLast` is several times slower.
  for (let at = entries.length - 1; at >= 0; at--) if (entries[at]?.key === key) return entries[at];
  return undefined;
}

export function itemsOf(node: YamlNode | undefined): readonly YamlNode[] {
  return node?.type === 'list' ? node.items : [];
}

export function nodeAt(node: YamlNode | undefined, ...path: Path): YamlNode | undefined {
  for (const step of path) node = typeof step === 'number' ? itemsOf(node)[step] : entryOf(node, step)?.value;
  return node;
}

/** The node that each step of the path leads to, as far as the path is written. */
export function nodesAlong(root: YamlNode, path: Path): YamlNode[] {
  const nodes: YamlNode[] = [];
  for (const step of path) {
    const next = nodeAt(nodes.at(-1) ?? root, step);
    if (!next) break;
    nodes.push(next);
  }
  return nodes;
}

export function stringAt(node: YamlNode | undefined, ...path: Path): string | undefined {
  const found = nodeAt(node, ...path);
  return found?.type === 'scalar' && typeof found.value === 'string' ? found.value : undefined;
}

/** A string, or the expression that stands for one. */
export function textAt(node: YamlNode | undefined, ...path: Path): string | undefined {
  const found = nodeAt(node, ...path);
  return found?.type === 'unknown' ? found.source : stringAt(found);
}

/** The API server treats a null as a field left out. */
export function isAbsent(node: YamlNode | undefined): boolean {
  return node === undefined || (node.type === 'scalar' && node.value === null);
}
