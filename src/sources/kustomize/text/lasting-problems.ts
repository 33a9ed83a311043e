import { itemsOf, nodeAt, type YamlNode } from '../../../yaml/tree';
import type { FileUse } from '../../plain/file-use';
import type { WrittenObject } from '../../plain/objects';
import { placeOf, type WrittenProblem } from '../../plain/written-problem';

/** The keys that steer a strategic merge. They never reach an object. */
const DIRECTIVE = /^["']?\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b/;

/** The problems that are still there in what kustomize, or a patch, makes of the object. */
export function afterKustomize(
  object: WrittenObject,
  { targeted, supplied }: FileUse,
  check: (object: WrittenObject) => readonly WrittenProblem[],
): WrittenProblem[] {
  const { origin, root, kind, partial } = object;
  let keys: Map<number, readonly string[]> | undefined;
  let lasting: Set<string> | undefined;
  const isIn = (fields: ReadonlySet<string>, field: string | undefined): boolean =>
    field !== undefined && (fields.has(`/${field}`) || fields.has(`${kind}/${field}`));

  return check(object).filter((problem) => {
    const { code, span, facts } = problem;
    if (partial && DIRECTIVE.test(origin.textOf(span))) return false;
    if (targeted && (code === 'kind-not-served' || code === 'api-deprecated')) return false;
    if (targeted && nodeAt(root, 'metadata', 'name')?.span.start === span.start) return false;
    if (!supplied) return true;
    // An overlay, perhaps in another repository, may set the namespace that a base leaves out.
    if (code === 'missing-field') return facts?.field !== 'namespace' && !isIn(supplied.added, facts?.field);
    if (code !== 'invalid-value') return true;
    keys ??= new Map(keysIn(root));
    if (keys.get(span.start)?.some((key) => isIn(supplied.replaced, key))) return false;
    // A value may refer to what a patch adds, as a mount does to its volume.
    lasting ??= new Set(check({ ...object, root: opened(root, (key) => isIn(supplied.added, key)) }).map(placeOf));
    return lasting.has(placeOf(problem));
  });
}

/** The tree, with room for more in each map and list that a patch reaches. */
function opened<T extends YamlNode>(node: T, isPatched: (key: string) => boolean): T {
  if (node.type === 'list') return { ...node, open: true, items: node.items.map((item) => opened(item, isPatched)) };
  if (node.type !== 'map') return node;
  const entries = node.entries.map((entry) =>
    isPatched(entry.key) ? { ...entry, value: opened(entry.value, isPatched) } : entry,
  );
  return { ...node, open: true, entries };
}

/** For each key and scalar, by where it starts: its key, and that of the map around it. */
function* keysIn(node: YamlNode, keys: readonly string[] = []): Iterable<[number, readonly string[]]> {
  if (node.type === 'scalar') yield [node.span.start, keys];
  for (const item of itemsOf(node)) yield* keysIn(item, keys);
  for (const { key, keySpan, value } of node.type === 'map' ? node.entries : []) {
    const own = [key, ...keys.slice(0, 1)];
    yield [keySpan.start, own];
    yield* keysIn(value, own);
  }
}
