import type { Span } from '../../yaml/text';
import { nodeAt, type YamlNode } from '../../yaml/tree';
import type { FileRole } from './file-role';
import type { Manifest, Problem } from './rule';

/** The keys that steer a strategic merge. They never reach an object. */
const DIRECTIVE = /^["']?\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b/;

/** Whether the problem is still there in what kustomize, or a patch, makes of the object. */
export function survivesKustomize(problem: Problem, manifest: Manifest, { targeted, supplied }: FileRole): boolean {
  const { code, span, facts } = problem;
  if (manifest.partial && DIRECTIVE.test(manifest.document.text.slice(span.start, span.end))) return false;
  if (targeted && (code === 'kind-not-served' || code === 'api-deprecated')) return false;
  if (targeted && covers(nodeAt(manifest.root, 'metadata', 'name'), span)) return false;
  if (!supplied) return true;

  const isIn = (fields: ReadonlySet<string>, field: string | undefined): boolean =>
    field !== undefined && (fields.has(`/${field}`) || fields.has(`${manifest.kind}/${field}`));
  // Whoever uses a base chooses its namespace, perhaps from another repository.
  if (code === 'missing-field') return facts?.field !== 'namespace' && !isIn(supplied.added, facts?.field);
  return code !== 'invalid-value' || !isIn(supplied.replaced, keyAt(manifest.root, span));
}

/** The innermost key that the span is, or is in the value of. */
function keyAt(node: YamlNode | undefined, span: Span): string | undefined {
  if (node?.type === 'list')
    return keyAt(
      node.items.find((item) => covers(item, span)),
      span,
    );
  if (node?.type !== 'map') return undefined;
  const entry = node.entries.find(({ keySpan, value }) => covers({ span: keySpan }, span) || covers(value, span));
  return entry && (keyAt(entry.value, span) ?? entry.key);
}

function covers(node: { readonly span: Span } | undefined, { start, end }: Span): boolean {
  return node !== undefined && node.span.start <= start && end <= node.span.end;
}
