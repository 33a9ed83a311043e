// A CRD is one document of thousands of lines. After an edit, each large map that the edit left alone is cut out of the
// text, the rest is read, and the maps' earlier trees are put back. A property test holds this to a whole reading.
import { isLarge, noteMoved } from '../sound-maps';
import { applySpanEdits, firstIndexWhere, firstNumberWhere, lineEndAt, lineStartAt, type Span } from '../text';
import type { YamlDocument, YamlError, YamlMap, YamlNode } from '../tree';
import { findCutShort, joinNode } from './dialect';
import { placeholderActions } from './placeholders';

const STAND_IN = 'a: 0';

interface Cut {
  readonly map: YamlMap;
  readonly depth: number;
  /** Of the map, in the edited text. */
  readonly span: Span;
  /** Of its stand-in, in the abridged text. */
  readonly standIn: Span;
}

/** An edited document without the large maps that an earlier version has too. */
export class Abridged {
  readonly text: string;
  private readonly cuts: Cut[] = [];
  private restored = 0;
  private hasAnchors = false;

  /** `earlier` must be in the common form, in which no map's meaning depends on another's. */
  constructor(
    private readonly whole: string,
    earlier: YamlDocument,
  ) {
    const touched = touchedLines(earlier.text, whole);
    const growth = whole.length - earlier.text.length;
    const visit = (node: YamlNode, depth: number): void => {
      if (!isLarge(node) || (node.type !== 'map' && node.type !== 'list') || node.flow) return;
      if (node.type === 'list') for (const item of node.items) visit(item, depth + 1);
      else if (node.span.end < touched.start) this.cut(node, depth, 0);
      else if (node.span.start > touched.end) this.cut(node, depth, growth);
      else for (const { value } of node.entries) visit(value, depth + 1);
    };
    if (earlier.root) visit(earlier.root, 0);
    this.text = applySpanEdits(
      whole,
      this.cuts.map(({ span }) => ({ ...span, text: STAND_IN })),
    );
  }

  /** Outside the common form, placeholders may be masked throughout, and an open quote or bracket may close in a cut. */
  isReadInParts(): boolean {
    if (placeholderActions(this.text).length > 0) return false;
    const opening = findCutShort(this.text, 0);
    return (
      opening === undefined || !(joinNode(this.text, opening) ?? joinNode(this.whole, this.restoreOffset(opening)))
    );
  }

  /** Takes the reading of `text`. Undefined if the edit has changed how a map that was cut is read. */
  restore({ root, errors, overridden, templated }: YamlDocument): YamlDocument | undefined {
    if (!root || overridden.length > 0 || errors.some((error) => this.isBesideCut(error))) return undefined;
    // Its strings are slices, which would keep this text in memory for as long as later edits reuse them.
    const wholeRoot = this.restoreNode(structuredClone(root), 0);
    if (this.hasAnchors || this.restored !== this.cuts.length) return undefined;
    const wholeErrors = errors.map((error) => ({ ...error, span: this.restoreSpan(error.span) }));
    return { text: this.whole, root: wholeRoot, errors: wholeErrors, overridden, templated };
  }

  private cut(map: YamlMap, depth: number, by: number): void {
    const span = movedSpan(map.span, by);
    const last = this.cuts.at(-1);
    const start = span.start - (last ? last.span.end - last.standIn.end : 0);
    this.cuts.push({ map, depth, span, standIn: { start, end: start + STAND_IN.length } });
  }

  private isBesideCut({ span }: YamlError): boolean {
    const next = this.cuts.find(({ standIn }) => standIn.end >= span.start);
    return next !== undefined && next.standIn.start <= lineEndAt(this.text, span.end);
  }

  private restoreNode(node: YamlNode, depth: number): YamlNode {
    this.hasAnchors ||= node.anchored === true;
    const { start, end } = node.span;
    const cut = this.cuts[firstIndexWhere(this.cuts, ({ standIn }) => standIn.start >= start)];
    if (node.type === 'map' && cut?.standIn.start === start && cut.standIn.end === end && cut.depth === depth) {
      this.restored++;
      const by = cut.span.start - cut.map.span.start;
      return by === 0 ? cut.map : moved(cut.map, by);
    }
    const span = this.restoreSpan(node.span);
    if (node.type === 'list')
      return { ...node, span, items: node.items.map((item) => this.restoreNode(item, depth + 1)) };
    if (node.type !== 'map') return { ...node, span };
    const entries = node.entries.map((entry) => ({
      ...entry,
      keySpan: this.restoreSpan(entry.keySpan),
      value: this.restoreNode(entry.value, depth + 1),
    }));
    return { ...node, span, entries };
  }

  private restoreSpan({ start, end }: Span): Span {
    return { start: this.restoreOffset(start), end: this.restoreOffset(end) };
  }

  private restoreOffset(offset: number): number {
    const before = this.cuts[firstIndexWhere(this.cuts, ({ standIn }) => standIn.end > offset) - 1];
    return before ? offset + before.span.end - before.standIn.end : offset;
  }
}

/** In the earlier text: the lines that differ, and the line of content above, since what follows a map may extend it. */
function touchedLines(earlier: string, edited: string): Span {
  const most = Math.min(earlier.length, edited.length);
  // V8 compares whole strings much faster than a loop does their characters.
  const same = firstNumberWhere(most, (at) => earlier.slice(0, at + 1) !== edited.slice(0, at + 1));
  const sameAtEnd = firstNumberWhere(most - same, (back) => earlier.slice(-back - 1) !== edited.slice(-back - 1));
  let start = lineStartAt(earlier, same);
  while (start > 0) {
    start = lineStartAt(earlier, start - 1);
    if (/^ *[^\s#]/.test(earlier.slice(start, lineEndAt(earlier, start)))) break;
  }
  return { start, end: lineEndAt(earlier, earlier.length - sameAtEnd) };
}

/** Takes a node in the common form. Its fields are spelt out, because spreads made this the largest part of a keystroke. */
function moved(node: YamlNode, by: number): YamlNode {
  const span = movedSpan(node.span, by);
  if (node.type === 'unknown') return { ...node, span };
  if (node.type === 'scalar') {
    return { type: 'scalar', span, conditional: false, value: node.value, style: node.style, spelling: node.spelling };
  }
  if (node.type === 'list') return { ...node, span, items: node.items.map((item) => moved(item, by)) };
  const entries = node.entries.map(({ key, keySpan, value }) => ({
    key,
    keySpan: movedSpan(keySpan, by),
    value: moved(value, by),
  }));
  const copy: YamlMap = { type: 'map', span, conditional: false, entries, flow: node.flow, open: false };
  noteMoved(node, copy);
  return copy;
}

function movedSpan({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}
