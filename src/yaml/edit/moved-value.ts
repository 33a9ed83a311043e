import { readDocument } from '../parse/document';
import { applySpanEdits, columnAt, lineEndAt, lineStartAt, shifted, type SpanEdit } from '../text';
import { commentsIn } from '../tokens';
import { nodeAt, type YamlDocument, type YamlEntry } from '../tree';
import { valueOf } from '../value';
import { Unwritable } from './collection-edits';
import { Renderer, Verbatim } from './render';
import { quotingIn, styleOf } from './style';

/** The value of an entry, to be written under another key at another depth. */
export class MovedValue extends Verbatim {
  constructor(
    private readonly document: YamlDocument,
    private readonly entry: YamlEntry,
    /** Whether the entry stands in a block map, so that the rest of its last line belongs to it. */
    private readonly fromBlock: boolean,
    private readonly editsWithin: () => readonly SpanEdit[],
  ) {
    super();
  }

  afterBlockKey(indent: string): string {
    const { text } = this.document;
    const { keySpan, value } = this.entry;
    if (!this.fromBlock) return ` ${this.inFlow(indent)}`;
    const written = this.edited(text.indexOf(':', keySpan.end) + 1, lineEndAt(text, value.span.end));
    return this.reindented(written, columnAt(text, keySpan.start), indent);
  }

  inFlow(indent: string): string {
    const { text } = this.document;
    const { keySpan, value } = this.entry;
    if (this.fromBlock) return this.asFlow(indent);
    const written = this.edited(value.span.start, value.span.end);
    if (!written.includes('\n')) return written;
    return this.reindented(written, text.slice(lineStartAt(text, keySpan.start)).search(/\S/), indent);
  }

  /** Block style cannot stand inside flow style, so the value is written anew, below its comments. */
  private asFlow(indent: string): string {
    const { root, errors, text } = readDocument(`key:${this.afterBlockKey('')}`);
    if (this.document.templated || errors.length > 0) throw new Unwritable();
    const style = styleOf(this.document);
    const comments = commentsIn(text).map((comment) => `${comment}${style.eol}${indent} `);
    return comments.join('') + new Renderer(style, quotingIn(root)).flow(valueOf(nodeAt(root, 'key')), undefined);
  }

  private edited(start: number, end: number): string {
    return applySpanEdits(this.document.text.slice(start, end), shifted(this.editsWithin(), -start));
  }

  private reindented(written: string, from: number, indent: string): string {
    // An expression's own `indent` would have to move too.
    if (this.document.templated && /\bn?indent\b/.test(written)) throw new Unwritable();
    return written.replace(/\n([ \t]*)(?=[^\r\n])/g, (_, spaces: string) => `\n${indent}${spaces.slice(from)}`);
  }
}
