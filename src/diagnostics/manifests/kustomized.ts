import { itemsOf, nodeAt, type YamlNode } from '../../yaml/tree';
import type { FileRole } from './file-role';
import type { Manifest, Problem } from './rule';

/** The keys that steer a strategic merge. They never reach an object. */
const DIRECTIVE = /^["']?\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b/;

/** The problems that are still there in what kustomize, or a patch, makes of the object. */
export function afterKustomize(
  problems: readonly Problem[],
  { document, root, kind, partial }: Manifest,
  { targeted, supplied }: FileRole,
): readonly Problem[] {
  let keys: Map<number, readonly string[]> | undefined;
  const isIn = (fields: ReadonlySet<string>, field: string | undefined): boolean =>
    field !== undefined && (fields.has(`/${field}`) || fields.has(`${kind}/${field}`));

  return problems.filter(({ code, span, facts }) => {
    if (partial && DIRECTIVE.test(document.text.slice(span.start, span.end))) return false;
    if (targeted && (code === 'kind-not-served' || code === 'api-deprecated')) return false;
    if (targeted && nodeAt(root, 'metadata', 'name')?.span.start === span.start) return false;
    if (!supplied) return true;
    // Whoever uses a base chooses its namespace, perhaps from another repository.
    if (code === 'missing-field') return facts?.field !== 'namespace' && !isIn(supplied.added, facts?.field);
    if (code !== 'invalid-value') return true;
    keys ??= new Map(keysIn(root));
    return !keys.get(span.start)?.some((key) => isIn(supplied.replaced, key));
  });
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
