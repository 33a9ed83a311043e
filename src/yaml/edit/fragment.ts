// Parsing a whole document again for each of its fixes would cost their product, so the least part that will do is cut out.
import { readDocument } from '../parse/document';
import { columnAt, lineEndAt, type Span } from '../text';
import { holdsAnchor } from '../tokens';
import { entryOf, nameOfKey, nodeAt, type Path, type YamlDocument, type YamlList, type YamlMap } from '../tree';

/** One entry or item of a document, as a document of its own. */
export interface Fragment {
  readonly document: YamlDocument;
  /** An offset in the whole document, less this, is one in the fragment. */
  readonly offset: number;
  /** Takes a path from the top of the whole document. */
  placeOf(path: Path): Path;
}

interface Child extends Span {
  readonly parent: YamlMap | YamlList;
  readonly step: Path[number];
  readonly depth: number;
}

/**
 * The innermost entry or item that holds all the paths and spans. It is the whole document where the part's meaning
 * reaches beyond it or depends on the rest: with anchors, aliases and templates.
 */
export function fragmentAround(document: YamlDocument, paths: readonly Path[], spans: readonly Span[]): Fragment {
  const whole = { document, offset: 0, placeOf: (path: Path) => path };
  const child = document.templated ? undefined : innermost(document, paths, spans);
  if (!child) return whole;

  const { parent, step, depth, start, end } = child;
  const [before, after] = surroundingsOf(document.text, child);
  const text = before + document.text.slice(start, end) + after;
  const part = holdsAnchor(text) ? undefined : readDocument(text);
  const first = typeof step === 'number' ? 0 : nameOfKey(step);
  if (part?.root?.type !== parent.type || part.errors.length > 0 || !nodeAt(part.root, first)) return whole;
  return { document: part, offset: start - before.length, placeOf: (path) => [first, ...path.slice(depth + 1)] };
}

function innermost({ root, text }: YamlDocument, paths: readonly Path[], spans: readonly Span[]): Child | undefined {
  let found: Child | undefined;
  let parent = root;
  for (const [depth, step] of (paths[0] ?? []).entries()) {
    if (parent?.type !== 'map' && parent?.type !== 'list') break;
    const node = nodeAt(parent, step);
    const entry = typeof step === 'number' ? undefined : entryOf(parent, step);
    if (!node || node.anchored || entry?.merged || paths.some((path) => path[depth] !== step)) break;
    const { start } = entry?.keySpan ?? node.span;
    const end = parent.flow ? node.span.end : lineEndAt(text, node.span.end);
    if (spans.some((span) => span.start < start || span.end > end)) break;
    found = { parent, step, depth, start, end };
    parent = node;
  }
  return found;
}

/** What makes a collection of the one child, at its own column. */
function surroundingsOf(text: string, { parent, start, end }: Child): [string, string] {
  if (parent.flow) return parent.type === 'map' ? ['{', '}'] : ['[', ']'];
  const column = columnAt(text, start);
  const lead = parent.type === 'map' ? ' '.repeat(column) : '- '.padStart(column);
  return [lead, end < text.length ? '\n' : ''];
}
