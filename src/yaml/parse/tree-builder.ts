import {
  type Alias,
  CST,
  isAlias,
  isMap,
  isScalar,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { scalarValue } from '../scalars';
import { Branches } from '../template/actions';
import type { Mask } from '../template/mask';
import { columnAt, type Span, spansWithin } from '../text';
import type { YamlEntry, YamlError, YamlNode, YamlScalar, YamlUnknown } from '../tree';
import { Entries } from './entries';
import { LimitExceeded, MAX_ALIASED_NODES, MAX_NESTING } from './limits';
import { holdsPlaceholder, keyHoldsPlaceholder } from './placeholders';

const STYLES: Record<Scalar.Type, YamlScalar['style']> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'block',
  BLOCK_FOLDED: 'block',
};

interface Anchor {
  readonly node: YamlNode;
  readonly size: number;
  readonly height: number;
}

/**
 * Turns the library's nodes into what kubectl would send. Each node is read in its `room`: the text from its key or
 * dash to the next one, in which a template may add to it.
 */
export class TreeBuilder {
  readonly errors: YamlError[] = [];
  readonly overridden: YamlEntry[] = [];
  private readonly branches: Branches;
  private readonly masked: boolean;
  private readonly anchors = new Map<string, Anchor>();
  private size = 0;
  private aliased = 0;
  private deepest = 0;

  constructor(
    private readonly text: string,
    private readonly mask: Mask,
    conditionalDepth: number,
  ) {
    this.branches = new Branches(mask.actions, conditionalDepth);
    this.masked = mask.text !== text;
  }

  build(contents: ParsedNode | null): YamlNode | undefined {
    if (!contents || isEmpty(contents)) return undefined;
    const root = this.node(contents, { start: 0, end: this.text.length }, 0);
    const isWrapped =
      root.type === 'map' && root.entries.length > 0 && root.entries.every(({ value }) => value.conditional);
    return isWrapped ? { ...root, conditional: true } : root;
  }

  private node(source: ParsedNode | null, room: Span, depth: number): YamlNode {
    if (isAlias(source)) return this.alias(source, depth);
    const [sizeBefore, deepestBefore] = [this.size++, this.deepest];
    this.deepest = depth;
    let node: YamlNode;
    if (!source || isEmpty(source)) node = this.empty(room);
    else if (isScalar(source)) node = this.scalar(source, room);
    else if (this.continuesInsertion(source, room))
      node = this.unknown({ start: source.range[0], end: source.range[1] });
    else node = isMap(source) ? this.map(source, room, depth + 1) : this.list(source, room, depth + 1);

    if (source?.anchor) {
      node = { ...node, anchored: true };
      this.anchors.set(source.anchor, { node, size: this.size - sizeBefore, height: this.deepest - depth });
    }
    this.deepest = Math.max(this.deepest, deepestBefore);
    return node;
  }

  private alias({ source: name, range }: Alias.Parsed, depth: number): YamlNode {
    const span = { start: range[0], end: range[1] };
    const anchor = this.anchors.get(name);
    if (!anchor) {
      this.errors.push({ message: 'No anchor of this name comes before it. Quote a string that starts with *.', span });
      return this.unknown(span);
    }
    this.size += anchor.size;
    this.aliased += anchor.size;
    this.deepest = Math.max(this.deepest, depth + anchor.height);
    if (this.aliased > MAX_ALIASED_NODES) throw new LimitExceeded('aliases', span);
    if (this.deepest > MAX_NESTING) throw new LimitExceeded('nesting', span);
    return { ...anchor.node, span, conditional: this.isConditional(span.start), alias: true };
  }

  private empty(room: Span): YamlNode {
    const { start } = room;
    const [insertion] = spansWithin(this.mask.insertions, room);
    if (insertion)
      return {
        ...this.unknown({ start: insertion.start, end: insertion.end }),
        conditional: this.isConditional(start),
      };
    const span = { start, end: start };
    // ytt writes its expressions as comments.
    if (this.text.startsWith(' #@', start)) return this.unknown(span);
    return { type: 'scalar', span, conditional: this.isConditional(start), value: null, style: 'plain' };
  }

  private scalar(source: Scalar.Parsed, room: Span): YamlNode {
    const style = STYLES[source.type ?? 'PLAIN'];
    const [start, end] = source.range;
    const span = { start, end: style === 'block' ? this.endOfBlock(start, end) : end };
    if (this.holdsAction(style === 'block' ? room : span)) return this.unknown(span, style);

    const text = this.masked && style !== 'block' ? this.reread(style, span) : source.source;
    if (holdsPlaceholder(text, style === 'plain') || source.tag?.endsWith(':binary')) return this.unknown(span, style);
    const value = scalarValue(text, style === 'plain', source.tag);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.errors.push({ message: `${text} is a number that JSON cannot carry. Quote it.`, span });
    }
    const spelling = typeof value === 'string' ? undefined : text;
    return { type: 'scalar', span, conditional: this.isConditional(start), value, style, spelling };
  }

  private list(source: YAMLSeq.Parsed, room: Span, depth: number): YamlNode {
    const flow = source.flow === true;
    const starts = source.items.map(({ range }) =>
      flow ? range[0] : this.mask.text.lastIndexOf('-', range[0] - 1) + 1,
    );
    const items = source.items.map((item, index) =>
      this.node(item, { start: starts[index] ?? 0, end: starts[index + 1] ?? room.end }, depth),
    );
    const span = { start: source.range[0], end: flow ? source.range[1] : (items.at(-1)?.span.end ?? source.range[1]) };
    const conditional = this.isConditional(room.start);
    return { type: 'list', span, conditional, items, flow, open: this.isOpen(span, room, flow) };
  }

  private map(source: YAMLMap.Parsed, room: Span, depth: number): YamlNode {
    const flow = source.flow === true;
    const entries = new Entries(this.branches, this.overridden);
    let [start, end] = source.range;
    let open = false;

    for (const [index, pair] of source.items.entries()) {
      const { key, keySpan } = this.key(pair.key, depth);
      const colon = pair.value ? this.mask.text.indexOf(':', keySpan.end) : -1;
      const valueStart = colon < 0 ? keySpan.end : colon + 1;
      const value = this.node(
        pair.value,
        { start: valueStart, end: source.items[index + 1]?.key.range[0] ?? room.end },
        depth,
      );
      if (!flow) end = value.span.end;
      if (!flow && index === 0) start = Math.min(start, keySpan.start);

      if (key === undefined) open = true;
      else if (key === '<<' && keySpan.end - keySpan.start === 2) open = !this.merge(entries, value) || open;
      else entries.add({ key, keySpan, value });
    }

    const span = { start, end };
    // YAML reads the placeholder {NAME} as a map.
    if (flow && /^\{[A-Za-z_][\w.-]*\}$/.test(this.text.slice(start, end))) return this.unknown(span);
    open ||= this.isOpen(span, room, flow);
    return { type: 'map', span, conditional: this.isConditional(room.start), entries: entries.list(), flow, open };
  }

  /** No key where an expression decides it. Like kubectl, this turns the key `yes` into `true`. */
  private key(source: ParsedNode, depth: number): { key?: string; keySpan: Span } {
    const [start, end] = source.range;
    const keySpan = { start, end };
    if (isScalar(source) && source.type === 'PLAIN' && !source.anchor && source.source !== '') {
      if (this.holdsAction(keySpan) || keyHoldsPlaceholder(source.source)) return { keySpan };
      // A half-typed line without its colon runs into the next key.
      const lines = source.source.includes(' ') ? this.text.slice(start, end).split('\n') : [];
      const last = lines.length > 1 ? lines.at(-1)?.trimStart() : undefined;
      if (last) return { key: last, keySpan: { start: end - last.length, end } };
      return { key: String(scalarValue(source.source, true, source.tag)), keySpan };
    }
    const node = this.node(source, keySpan, depth);
    if (node.type === 'scalar' && node.value !== null) return { key: String(node.value), keySpan };
    if (node.type === 'unknown') return /^\$[a-z]/.test(node.source) ? { key: node.source, keySpan } : { keySpan };
    this.errors.push({ message: 'A key must be a string, a number or a boolean.', span: keySpan });
    return { keySpan };
  }

  /** Returns whether every merged key is known. Of several maps, the first wins. */
  private merge(entries: Entries, value: YamlNode): boolean {
    const sources = value.type === 'list' ? value.items.toReversed() : [value];
    for (const source of sources) {
      if (source.type === 'map') for (const entry of source.entries) entries.add({ ...entry, merged: true });
      else if (source.type !== 'unknown')
        this.errors.push({ message: 'Only maps can be merged with <<.', span: source.span });
    }
    return sources.every((source) => source.type === 'map' && !source.open);
  }

  /** The lines below `{{ include "container" . | nindent 6 }}` that are indented further belong to that container. */
  private continuesInsertion({ range: [start] }: ParsedNode, room: Span): boolean {
    const indent = spansWithin(this.mask.insertions, { start: room.start, end: start }).at(-1)?.indent ?? 0;
    return indent > 0 && indent < columnAt(this.mask.text, start);
  }

  private isOpen(span: Span, room: Span, flow: boolean): boolean {
    if (flow) return this.holdsAction(span);
    if (this.mask.insertions.length === 0) return false;
    const column = columnAt(this.mask.text, span.start);
    return spansWithin(this.mask.insertions, room).some(({ start, indent }) => start < span.start || indent <= column);
  }

  private holdsAction(span: Span): boolean {
    return this.mask.actions.length > 0 && spansWithin(this.mask.actions, span).length > 0;
  }

  private isConditional(offset: number): boolean {
    return this.branches.at(offset).depth > 0;
  }

  private unknown(span: Span, style: YamlScalar['style'] = 'plain'): YamlUnknown {
    const quote = style === 'single' || style === 'double' ? 1 : 0;
    const source = this.text.slice(span.start + quote, span.end - quote);
    return { type: 'unknown', span, conditional: this.isConditional(span.start), source };
  }

  /** The library may have read the scalar respelt. */
  private reread(style: 'plain' | 'single' | 'double', { start, end }: Span): string {
    const type = style === 'plain' ? 'scalar' : (`${style}-quoted-scalar` as const);
    const token = { type, source: this.text.slice(start, end), offset: start, indent: 0 } as const;
    return CST.resolveAsScalar(token, false, () => undefined).value;
  }

  /** Empty lines at the end belong to the value only under `|+`. */
  private endOfBlock(start: number, end: number): number {
    const written = this.text.slice(start, end);
    return start + (/^.\d?\+/.test(written) ? written.replace(/\r?\n$/, '') : written.trimEnd()).length;
  }
}

function isEmpty(node: ParsedNode): boolean {
  return isScalar(node) && node.range[0] === node.range[1] && node.tag === undefined;
}
