import { type Change, Expression } from '../../model/change';
import type { FileEdit, Location, Origin, Part } from '../../model/origin';
import type { Span } from '../../yaml/text';
import { entryOf, nodeAt, nodesAlong, type Path, stringAt, type YamlNode } from '../../yaml/tree';
import { editsFor } from './edit/changes';
import { PlacedDocument } from './placed-document';

/** The origin of a tree that is written out in one document. The other sources' origins lead to one of these. */
export class TextOrigin implements Origin {
  constructor(
    readonly placed: PlacedDocument,
    readonly root: YamlNode,
  ) {}

  locate(path: Path, on?: Part): Location {
    return this.placed.locationOf(this.spanAt(path, on));
  }

  edit(changes: readonly Change[]): FileEdit[] | undefined {
    const { placed, root } = this;
    return editsFor(placed.document, root, changes)?.map((edit) => ({
      ...placed.locationOf(edit),
      newText: edit.text,
    }));
  }

  spellingAt(path: Path): string | Expression | undefined {
    const node = nodeAt(this.root, ...path);
    return node?.type === 'unknown' ? new Expression(this.textOf(node.span)) : stringAt(node);
  }

  /** As `locate`, within the document. */
  spanAt(path: Path, on?: Part): Span {
    const nodes = [this.root, ...nodesAlong(this.root, path)];
    const [node = this.root, step] = [nodes.at(-1), path[nodes.length - 2]];
    const key = step === undefined || typeof step === 'number' ? undefined : entryOf(nodes.at(-2), step)?.keySpan;
    const part = nodes.length > path.length ? on : undefined;
    if (part === 'value') return node.span;

    const head = headOf(node);
    const lineEnd = this.textOf(head).search(/[\r\n]/);
    const isOneLineValue = node.type === 'scalar' && lineEnd < 0 && head.start < head.end;
    if (key && (part === 'key' || !isOneLineValue)) return key;
    return lineEnd < 0 ? head : { start: head.start, end: head.start + lineEnd };
  }

  textOf({ start, end }: Span): string {
    return this.placed.document.text.slice(start, end);
  }
}

/** The first key or value in the node. */
function headOf(node: YamlNode): Span {
  if (node.type === 'map') return node.entries[0]?.keySpan ?? node.span;
  return node.type === 'list' && node.items[0] ? headOf(node.items[0]) : node.span;
}
