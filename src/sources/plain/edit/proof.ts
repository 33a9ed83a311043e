// A fix is offered only after its result was parsed, and holds the old tree with the named changes and no others.
import { type Change, ValueAt } from '../../../model/change';
import { isCollection } from '../../../yaml/edit/render';
import { type Fragment, fragmentAround } from '../../../yaml/edit/fragment';
import { parseYaml } from '../../../yaml/parse/parse';
import { applySpanEdits, firstIndexWhere, shifted, type SpanEdit } from '../../../yaml/text';
import { entryOf, keyOf, nodeAt, type Path, type YamlDocument, type YamlNode } from '../../../yaml/tree';
import { Outcome } from './outcome';

/** For one document, no more text is parsed than this, beside a few times its own. Further fixes are not offered. */
const MAX_CHARACTERS = 2_000_000;
const MAX_WHOLE_READINGS = 8;

interface Proofs {
  charactersLeft: number;
  /** An unchanged document is checked again whenever more is known of the cluster. */
  readonly results: Map<string, boolean>;
}

const proofs = new WeakMap<YamlDocument, Proofs>();

/** Whether the edits make the changes to the tree at `root`, and leave the rest of the document's meaning as it is. */
export function isProven(
  document: YamlDocument,
  root: YamlNode,
  changes: readonly Change[],
  edits: readonly SpanEdit[],
): boolean {
  const known = proofs.get(document) ?? {
    charactersLeft: MAX_CHARACTERS + MAX_WHOLE_READINGS * document.text.length,
    results: new Map<string, boolean>(),
  };
  proofs.set(document, known);
  const id = JSON.stringify([root.span, changes]);
  const remembered = known.results.get(id);
  if (remembered !== undefined) return remembered;

  const base = pathTo(root, document.root);
  if (!base || known.charactersLeft <= 0 || overlap(edits)) return false;
  const paths = changes.flatMap((change) => reachOf(change, document, root)).map((path) => [...base, ...path]);
  const fragment = fragmentAround(document, paths, edits);
  known.charactersLeft -= fragment.document.text.length;
  const result = holds(fragment, edits, changes, base);
  known.results.set(id, result);
  return result;
}

function holds(fragment: Fragment, edits: readonly SpanEdit[], changes: readonly Change[], base: Path): boolean {
  const { text, root, errors, templated } = fragment.document;
  const edited = applySpanEdits(text, shifted(edits, -fragment.offset));
  const [first, second] = parseYaml(edited, { template: templated }).documents;
  const after = first?.document;
  if (!root || second || !after?.root || after.errors.length > errors.length) return false;
  return new Outcome(root, changes, (path) => fragment.placeOf([...base, ...path])).matches(after.root);
}

/** The paths below which all that a change can affect lies, aliases aside. */
function reachOf(change: Change, { text, overridden }: YamlDocument, root: YamlNode): Path[] {
  const parent = change.path.slice(0, -1);
  switch (change.op) {
    case 'quote':
      return [change.path];
    case 'remove':
      return [parent];
    case 'rename': {
      // The new key may be taken, and the old one may have hidden a merged or an earlier one.
      const mayClash = entryOf(nodeAt(root, ...parent), change.key) ?? overridden[0];
      return [mayClash || text.includes('<<') ? parent : change.path];
    }
    case 'set':
      return [change.path, ...sourcesOf(change.value)];
    case 'append':
      return [change.path, ...sourcesOf(change.values)];
  }
}

function sourcesOf(value: unknown): Path[] {
  if (value instanceof ValueAt) return [value.path.slice(0, -1)];
  return isCollection(value) ? Object.values(value).flatMap(sourcesOf) : [];
}

/** By its place, since an item of a typed List is a copy of its node. */
function pathTo(target: YamlNode, node: YamlNode | undefined): Path | undefined {
  if (!node) return undefined;
  const { start, end } = target.span;
  if (node.type === target.type && node.span.start === start && node.span.end === end) return [];
  const step =
    node.type === 'list'
      ? firstIndexWhere(node.items, ({ span }) => span.end >= end)
      : node.type === 'map' && node.entries.find(({ value: { span } }) => span.start <= start && end <= span.end);
  if (step === false || step === undefined) return undefined;
  const key = typeof step === 'number' ? step : keyOf(step);
  const below = pathTo(target, nodeAt(node, key));
  return below && [key, ...below];
}

function overlap(edits: readonly SpanEdit[]): boolean {
  const inOrder = edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  return inOrder.some(({ start }, index) => start < (inOrder[index - 1]?.end ?? 0));
}
