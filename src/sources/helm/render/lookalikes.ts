// Comparing each finding with every value takes their product in time. An index leaves only a few to compare.
import { groupBy } from '../../../model/group-by';
import { itemsOf, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { Setting, ValuePath } from '../chart/values';

const WORD = /[A-Za-z0-9]+/g;
/** The term of the settings that no word can rule out. */
const ALWAYS = '';
/** More settings than this under one term are a crowd, as when each item of a long list has the same value. */
const CROWD = 200;

interface Wanted {
  readonly path: Path;
  /** What is printed. */
  readonly node: YamlNode;
  /** Its key, if that is what is wrong. */
  readonly key: string | undefined;
  readonly reads: readonly ValuePath[];
}

const indexes = new WeakMap<readonly Setting[], ReadonlyMap<string, readonly number[]>>();

/** In their own order: the settings that are read there, have the key, or start with a word that is printed. */
export function lookalikesOf({ path, node, key, reads }: Wanted, settings: readonly Setting[]): Setting[] {
  const index = indexes.get(settings) ?? indexOf(settings);
  indexes.set(settings, index);
  const words = (key === undefined ? textsIn(node) : [key]).flatMap((text) => text.match(WORD) ?? []);
  const terms = new Set([ALWAYS, ...words, ...reads.map(pathTerm), ...(key === undefined ? [] : [keyTerm(key)])]);
  const under = (term: string): readonly number[] => index.get(term) ?? [];
  const found = new Set(
    [...terms].flatMap((term) =>
      under(term).length > CROWD ? [[], path].flatMap((at) => under(crowdTerm(term, at))) : under(term),
    ),
  );
  return [...found].sort((a, b) => a - b).flatMap((at) => settings[at] ?? []);
}

function indexOf(settings: readonly Setting[]): Map<string, number[]> {
  const terms = settings.map(({ node, path }) => [...firstWordsOf(node), pathTerm(path), keyTerm(String(path.at(-1)))]);
  return groupBy(
    terms.keys(),
    (at) => terms[at]?.flatMap((term) => [term, crowdTerm(term, settings[at]?.path ?? [])]) ?? [],
  );
}

/** One for each way to spell the first scalar in the node. */
function firstWordsOf(node: YamlNode): string[] {
  const [first] = childrenOf(node);
  if (first) return firstWordsOf(first);
  const texts = textsIn(node);
  // A text of several lines may hold what is printed anywhere.
  if (texts.length === 0 || texts.some((text) => text.includes('\n'))) return [ALWAYS];
  return texts.map((text) => text.match(WORD)?.[0] ?? ALWAYS);
}

/** Each scalar, as it is written and as it is read. */
function textsIn(node: YamlNode): string[] {
  const written = spellingOf(node);
  if (written === undefined) return childrenOf(node).flatMap(textsIn);
  return node.type === 'scalar' && node.spelling ? [written, String(node.value)] : [written];
}

function childrenOf(node: YamlNode): readonly YamlNode[] {
  return node.type === 'map' ? node.entries.map(({ value }) => value) : itemsOf(node);
}

/** In a crowd, an item far down a list is only compared with what is printed at its own index. */
function crowdTerm(term: string, path: Path): string {
  const index = lastIndexIn(path) ?? 0;
  return `${term}@${index < CROWD / 4 ? '' : index}`;
}

export function lastIndexIn(path: Path): number | undefined {
  return path.findLast((step) => typeof step === 'number');
}

function pathTerm(path: ValuePath): string {
  return JSON.stringify(path);
}

function keyTerm(key: string): string {
  return `.${key}`;
}
