import { Branches, findActions } from '../template/actions';
import { type Mask, maskTemplate } from '../template/mask';
import { lineEndAt, lineStartAt, type Span, spansWithin } from '../text';
import type { YamlDocument, YamlEntry, YamlList, YamlMap } from '../tree';

const layouts = new WeakMap<YamlDocument, Layout>();

/** Where in a document's lines an edit may go, so that it stays out of a template's conditionals. */
export class Layout {
  private readonly mask: Mask;
  private readonly branches: Branches;

  private constructor(private readonly document: YamlDocument) {
    this.mask = maskTemplate(document.text, document.templated ? findActions(document.text) : []);
    this.branches = new Branches(this.mask.actions);
  }

  static of(document: YamlDocument): Layout {
    const layout = layouts.get(document) ?? new Layout(document);
    layouts.set(document, layout);
    return layout;
  }

  /** Whether the span can be cut out without cutting a conditional in two. */
  isWhole({ start, end }: Span): boolean {
    return this.branches.at(start) === this.branches.at(end);
  }

  /** Whether what stands at the offset is rendered whenever the collection is. */
  isAlwaysIn(collection: YamlMap | YamlList, offset: number): boolean {
    return this.branches.at(offset).depth === this.depthOf(collection);
  }

  /** The end of the line after which a new child of a block collection goes. Absent if it must go before the first. */
  lineToFollow(collection: YamlMap | YamlList, column: number, after?: YamlEntry): number | undefined {
    const { start } = collection.span;
    const { end } = after && !after.merged ? after.value.span : collection.span;
    if (!this.document.templated) return lineEndAt(this.document.text, end);
    const last = this.lastLineOf(collection, column);
    return last ?? (this.isAlwaysIn(collection, start) ? undefined : lineEndAt(this.document.text, this.headOf(start)));
  }

  /** Template lines after the last child may close its conditional or add children, so a new child goes after them. */
  private lastLineOf(collection: YamlMap | YamlList, column: number): number | undefined {
    const { text } = this.document;
    const depth = this.depthOf(collection);
    const endOfLine = (offset: number): number | undefined =>
      this.branches.at(lineEndAt(text, offset)).depth === depth ? lineEndAt(text, offset) : undefined;

    const start = collection.span.end;
    const content = /^[ \t]*[^\s#]/gm;
    content.lastIndex = start;
    let last = endOfLine(start);
    for (const action of spansWithin(this.mask.actions, {
      start,
      end: content.exec(this.mask.text)?.index ?? text.length,
    })) {
      const isOwn = this.branches.at(action.start).depth === depth;
      if (isOwn && (action.role === 'else' || action.role === 'end')) break;
      const indent = action.role === 'output' ? spansWithin(this.mask.insertions, action)[0]?.indent : undefined;
      if (indent === 0 && column > 0) return undefined;
      if (indent !== undefined && indent < column) break;
      if (action.role === 'output' || action.role === 'end') last = endOfLine(action.end) ?? last;
    }
    return last;
  }

  private depthOf(collection: YamlMap | YamlList): number {
    const starts =
      collection === this.document.root && collection.type === 'map'
        ? collection.entries.map(({ keySpan }) => keySpan.start)
        : [this.headOf(collection.span.start)];
    return starts.reduce((least, start) => Math.min(least, this.branches.at(start).depth), Infinity);
  }

  /** The end of the key or dash that a collection belongs to. */
  private headOf(start: number): number {
    const { text } = this.mask;
    let end = start;
    for (let lineStart = lineStartAt(text, end); lineStart > 0; lineStart = lineStartAt(text, (end = lineStart - 1))) {
      const line = text.slice(lineStart, end);
      if (/^\s*[^\s#]/.test(line)) return lineStart + line.trimEnd().length;
    }
    return text.slice(0, end).trimEnd().length;
  }
}
