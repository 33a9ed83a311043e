// An edit of an anchored value also changes each place that an alias or a merge key repeats it in.
import type { YamlDocument, YamlNode } from '../tree';

/** A tag or a comment may stand between an anchor and its value. */
const ANCHOR_AT_END = /&([^\s,[\]{}]+)(?:\s+!\S*)?(?:\s+#.*)?\s+$/;

/** Whether the node bears an anchor that an alias may use. */
export function isAliased({ text }: YamlDocument, { span }: YamlNode): boolean {
  const anchor = ANCHOR_AT_END.exec(text.slice(Math.max(0, span.start - 200), span.start))?.[1];
  return anchor !== undefined && text.includes(`*${anchor}`);
}

/** Whether an edit inside the node, or of the scalar that it is, would show in a second place of the document. */
export function isRepeated(document: YamlDocument, node: YamlNode): boolean {
  if (!document.root || !document.text.includes('*') || !document.text.includes('&')) return false;
  if (isAliased(document, node)) return true;
  const contents = contentsOf(node);
  const count = (other: YamlNode): number =>
    contentsOf(other) === contents ? 1 : childrenOf(other).reduce((sum, child) => sum + count(child), 0);
  return count(document.root) > 1;
}

/** An alias of a collection shares its array of children. An alias of a scalar is edited by itself. */
function contentsOf(node: YamlNode): object {
  if (node.type === 'map') return node.entries;
  return node.type === 'list' ? node.items : node;
}

function childrenOf(node: YamlNode): readonly YamlNode[] {
  if (node.type === 'map') return node.entries.map(({ value }) => value);
  return node.type === 'list' ? node.items : [];
}
