import { columnAt, lineEndAt, lineStartAt, type Span, type SpanEdit } from '../text';
import { commentsIn, holdsAnchor } from '../tokens';
import type { YamlDocument, YamlEntry, YamlList, YamlMap } from '../tree';
import { Layout } from './layout';
import { isCollection, Renderer } from './render';
import { quotingIn, type Style, styleOf } from './style';

/** What changes among the children of one map or list. */
export interface Changes {
  /** By key. A list's keys only keep the order. */
  readonly added: Map<string, unknown>;
  /** With whether the entry's comments go along to another place. */
  readonly removed: Map<YamlEntry, { readonly moved: boolean }>;
  /** The entry that new ones follow, where that is not the last. */
  after?: YamlEntry;
}

/** The change cannot be written without a risk of changing something else. */
export class Unwritable extends Error {}

/** Writes the changes of one collection as edits. */
export class CollectionEdits {
  private readonly text: string;
  private readonly style: Style;
  private readonly layout: Layout;
  private readonly renderer: Renderer;

  constructor(
    document: YamlDocument,
    private readonly node: YamlMap | YamlList,
    private readonly changes: Changes,
  ) {
    this.text = document.text;
    this.style = styleOf(document);
    this.layout = Layout.of(document);
    this.renderer = new Renderer(this.style, quotingIn(node));
  }

  /** `key` is the one that holds the collection in a block map. */
  edits(key: Span | undefined): SpanEdit[] {
    const { node, changes } = this;
    for (const [entry, { moved }] of changes.removed) {
      const { start, end } = spanOfEntry(entry);
      const losesAnchor = (!moved || node.flow) && holdsAnchor(this.text.slice(start, end));
      if (entry.merged || losesAnchor) throw new Unwritable();
    }
    if (!node.flow) return this.inBlock();
    if (!/[[{]/.test(this.text.charAt(node.span.start))) throw new Unwritable();
    const isEmpty = /^.\s*.$/.test(this.text.slice(node.span.start, node.span.end));
    const unfolds = key && isEmpty && (node.type === 'map' || [...changes.added.values()].some(isCollection));
    return unfolds ? this.unfolded(key) : this.inFlow();
  }

  private inBlock(): SpanEdit[] {
    const { node, text, layout } = this;
    const indent = ' '.repeat(columnAt(text, node.span.start));
    const lineBreak = this.style.eol + indent;
    let added = this.blockChildren(indent);
    if (node.type === 'map' && !node.open && added.length === 0 && this.kept().length === 0) added = ['{}'];

    // New entries are written where the first removed ones stood.
    const edits = this.removedRuns().map(({ start, end, comments }): SpanEdit => {
      if (added.length > 0 && !layout.isAlwaysIn(node, start)) throw new Unwritable();
      const lines = [...comments, ...added.splice(0)];
      if (lines.length > 0) return { start, end, text: lines.join(lineBreak) };
      const lineStart = lineStartAt(text, start);
      if (lineStart > 0 && text.slice(lineStart, start).trim() === '') {
        return { start: lineStart - (text[lineStart - 2] === '\r' ? 2 : 1), end, text: '' };
      }
      const gap = /^\s+(?=[^\s{])/.exec(text.slice(end, node.span.end))?.[0] ?? '';
      return { start, end: end + gap.length, text: '' };
    });
    if (added.length === 0) return edits;

    const after = layout.lineToFollow(node, indent.length, this.changes.after);
    const lines = added.join(lineBreak);
    return [after === undefined ? insert(node.span.start, lines + lineBreak) : insert(after, lineBreak + lines)];
  }

  /** `rules: []` in a block map becomes a block list. */
  private unfolded(key: Span): SpanEdit[] {
    const { text, style, node } = this;
    const indent = ' '.repeat(columnAt(text, key.start)) + (node.type === 'map' ? style.step : style.listStep);
    const lines = this.blockChildren(indent).map((child) => style.eol + indent + child);
    const start = key.end + text.slice(key.end, node.span.start).trimEnd().length;
    return [{ start, end: node.span.end, text: '' }, insert(lineEndAt(text, node.span.end), lines.join(''))];
  }

  private blockChildren(indent: string): string[] {
    const { node, renderer } = this;
    const added = [...this.changes.added];
    if (node.type === 'map') return added.map(([key, value]) => renderer.blockEntry(key, value, indent));
    const dash = /^- +(?=[\w"'])/.exec(this.text.slice(node.span.start, node.span.start + 9))?.[0];
    const model = node.items.findLast(({ type }) => type !== 'unknown');
    return added.map(([, value]) => renderer.blockItem(value, indent, model, dash));
  }

  /** Runs of neighbouring entries that are removed, to the end of their line, with the comments to keep. */
  private removedRuns(): (Span & { comments: string[] })[] {
    const runs: { start: number; end: number; comments: string[] }[] = [];
    for (const [entry, { moved }] of [...this.changes.removed].sort(([a], [b]) => a.keySpan.start - b.keySpan.start)) {
      const [start, end] = [entry.keySpan.start, lineEndAt(this.text, entry.value.span.end)];
      if (!this.layout.isWhole({ start, end })) throw new Unwritable();
      let run = runs.at(-1);
      if (!run || this.text.slice(run.end, start).trim() !== '') runs.push((run = { start, end, comments: [] }));
      run.end = end;
      const lines = ' '.repeat(columnAt(this.text, start)) + this.text.slice(start, end);
      if (!moved) run.comments = run.comments.concat(commentsIn(lines));
    }
    return runs;
  }

  private inFlow(): SpanEdit[] {
    const { node, text, renderer } = this;
    // What stands between the children is overwritten, so each one must be known.
    if (node.open || (node.type === 'map' && node.entries.some(({ merged }) => merged))) throw new Unwritable();
    const children = node.type === 'map' ? node.entries.map(spanOfEntry) : node.items.map(({ span }) => span);
    const last = node.type === 'map' ? this.kept().map(spanOfEntry).at(-1) : children.at(-1);
    const inside = { start: node.span.start + 1, end: node.span.end - 1 };
    const first = children[0]?.start ?? inside.start;
    const indent = /\n([ \t]*)$/.exec(text.slice(inside.start, first))?.[1];
    const gap = indent === undefined ? ' ' : this.style.eol + indent;

    const added = [...this.changes.added].map(([key, value]) => {
      const child =
        node.type === 'map' ? renderer.flowEntry(key, value, indent) : renderer.flow(value, indent, node.items.at(-1));
      // A moved comment breaks the one line, and the next must not start left of the block around it.
      return indent === undefined
        ? child.replaceAll('\n', () => `\n${' '.repeat(columnAt(text, node.span.start))}`)
        : child;
    });
    const end = children.at(-1)?.end ?? first;
    if (!last) {
      const comma = added.length === 0 ? (/^\s*,/.exec(text.slice(end, inside.end))?.[0] ?? '') : '';
      return [this.replaceInFlow({ start: first, end: end + comma.length }, added.join(`,${gap}`))];
    }

    const removed = [...this.changes.removed.keys()].map(spanOfEntry).filter(({ start }) => start < last.start);
    const removals = removed.map(({ start, end }) => {
      const comma = /^\s*,\s*/.exec(text.slice(end, inside.end))?.[0];
      if (comma === undefined) throw new Unwritable();
      return this.replaceInFlow({ start, end: end + comma.length }, '');
    });
    return [
      ...removals,
      this.replaceInFlow({ start: last.end, end }, added.map((child) => `,${gap}${child}`).join('')),
    ];
  }

  private replaceInFlow({ start, end }: Span, text: string): SpanEdit {
    const comments = commentsIn(`{${this.text.slice(start, end)}}`);
    const indent = comments.length > 0 ? ' '.repeat(columnAt(this.text, this.node.span.start) + 1) : '';
    return { start, end, text: text + comments.map((comment) => ` ${comment}${this.style.eol}${indent}`).join('') };
  }

  private kept(): YamlEntry[] {
    return this.node.type === 'map' ? this.node.entries.filter((entry) => !this.changes.removed.has(entry)) : [];
  }
}

function spanOfEntry({ keySpan, value }: YamlEntry): Span {
  return { start: keySpan.start, end: Math.max(keySpan.end, value.span.end) };
}

function insert(offset: number, text: string): SpanEdit {
  return { start: offset, end: offset, text };
}
