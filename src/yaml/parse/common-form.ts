// Nearly every manifest is block maps and lists of ordinary scalars. This reads that form straight into the tree, many
// times faster than the library and the tree builder. It gives up on all else, and on every fault, so it never decides
// what an error is. A property test holds it to their result.
import { CST } from 'yaml';
import { scalarValue } from '../scalars';
import type { YamlEntry, YamlNode, YamlScalar } from '../tree';
import { MAX_NESTING } from './limits';
import { holdsPlaceholder, keyHoldsPlaceholder } from './placeholders';
import { COLON, END, giveUp, Scanner, SPACE, Uncommon } from './scanner';

/** Characters and lines that have rules of their own, and ytt's expressions. */
const UNCOMMON_CHARACTER = /[^\t\n\r -~\xa0-\u2027\u202a-\ufefe\uff00-\ufffd]/;
const UNCOMMON_TEXTS = ['\n---', '\n...', '#@'];
const SEPARATOR = /---(?: +#.*| *)(?:\r?\n|$)/y;

const REST_OF_PLAIN = /[^\s:]*(?:(?::(?=\S)| +(?=[^\s#:]|:\S))[^\s:]*)*/.source;
const PLAIN = new RegExp(String.raw`(?:[^\s\-?:,[\]{}#&*!|>'"%@\x60]|-(?=\S))${REST_OF_PLAIN}`, 'y');
const NEXT_LINE_OF_PLAIN = new RegExp(String.raw`[^\s#:]${REST_OF_PLAIN}`, 'y');
const PLAIN_IN_FLOW = /-?[\w./$][\w./$=+*@-]*(?:[ :][\w./$=+*@-]+)*/y;
const QUOTED = /"[^"\\]*(?:\\[^/][^"\\]*)*"|'[^']*(?:''[^']*)*'(?!')/y;
const BLOCK_HEADER = /([|>]-?) *\r?\n/y;

const LONGEST_KEY = 1000;
const FEW_KEYS = 8;

/** Undefined unless the text is a sound document in the common form. */
export function readCommonForm(text: string): YamlNode | undefined {
  if (UNCOMMON_CHARACTER.test(text) || text.startsWith('...')) return undefined;
  if (text.includes('\r') && /\r(?!\n)/.test(text)) return undefined;
  if (UNCOMMON_TEXTS.some((uncommon) => text.includes(uncommon))) return undefined;
  try {
    return new Reader(text).document();
  } catch (error) {
    // A scalar of millions of words overflows the stack of a regular expression.
    if (error instanceof Uncommon || error instanceof RangeError) return undefined;
    throw error;
  }
}

class Reader extends Scanner {
  document(): YamlNode {
    if (this.text.startsWith('---')) this.take(SEPARATOR);
    this.skipToContent();
    const root = this.column === END ? giveUp() : this.block(END, 1);
    return this.column === END && root.type !== 'scalar' && root.type !== 'unknown' ? root : giveUp();
  }

  /** What starts a line or follows a dash. `outer` is the column of the collection that holds it. */
  private block(outer: number, depth: number): YamlNode {
    if (depth > MAX_NESTING / 2) giveUp();
    if (this.isAtDash()) return this.list(depth);
    const start = this.at;
    const isKey = (this.tryTake(PLAIN) || this.tryTake(QUOTED)) && this.text.charCodeAt(this.at) === COLON;
    this.at = start;
    return isKey ? this.map(depth) : this.inline(outer, depth);
  }

  private map(depth: number): YamlNode {
    const { column, at: start } = this;
    const entries: YamlEntry[] = [];
    let value: YamlNode;
    do {
      const keyStart = this.at;
      const key = this.key(PLAIN);
      const keySpan = { start: keyStart, end: this.at - 1 };
      value = this.valueOfKey(column, depth);
      entries.push({ key, keySpan, value });
    } while (this.column === column);
    if (this.column > column) giveUp();
    return mapOf(entries, start, value.span.end, false);
  }

  private valueOfKey(column: number, depth: number): YamlNode {
    const start = this.at;
    if (!this.skipSpaces())
      return this.at > start ? (this.blockScalar(column) ?? this.inline(column, depth)) : giveUp();
    this.endLine();
    if (this.column > column) return this.block(column, depth + 1);
    if (this.column === column && this.isAtDash()) return this.list(depth + 1);
    const span = { start, end: start };
    return { type: 'scalar', span, conditional: false, value: null, style: 'plain', spelling: undefined };
  }

  private list(depth: number): YamlNode {
    const { column, at: start } = this;
    const items: YamlNode[] = [];
    let item: YamlNode;
    do {
      const dash = this.at++;
      if (this.skipSpaces()) giveUp();
      this.column = column + this.at - dash;
      items.push((item = this.blockScalar(column) ?? this.block(column, depth + 1)));
    } while (this.column === column && this.isAtDash());
    if (this.column > column) giveUp();
    return { type: 'list', span: { start, end: item.span.end }, conditional: false, items, flow: false, open: false };
  }

  /** Reads the colon too. */
  private key(plain: RegExp): string {
    const start = this.at;
    const isPlain = this.tryTake(plain);
    const word = isPlain ? this.text.slice(start, this.at) : this.quoted(Infinity);
    if (this.at - start > LONGEST_KEY || this.text.charCodeAt(this.at++) !== COLON || word === '<<') giveUp();
    if (isPlain ? keyHoldsPlaceholder(word) : holdsPlaceholder(word, false)) giveUp();
    return String(scalarValue(word, isPlain, undefined));
  }

  /** A scalar or a flow collection, with the rest of its last line. */
  private inline(outer: number, depth: number): YamlNode {
    const start = this.at;
    if (!this.tryTake(PLAIN)) {
      const node = this.flow(outer, depth);
      this.endLine();
      return node;
    }
    let end = this.at;
    const firstLineEnd = end;
    this.endLine();
    while (this.column > outer) {
      if (this.text.slice(end, this.at).includes('#')) giveUp();
      this.take(NEXT_LINE_OF_PLAIN);
      end = this.at;
      this.endLine();
    }
    const source = this.text.slice(start, end);
    return this.scalar(end === firstLineEnd ? source : resolved({ type: 'scalar', source }), 'plain', start, end);
  }

  /** A collection in it must be on one line. */
  private flow(outer: number, depth: number): YamlNode {
    const start = this.at;
    const first = this.text[start];
    if (first === '"' || first === "'") {
      return this.scalar(this.quoted(outer), first === '"' ? 'double' : 'single', start, this.at);
    }
    if (first !== '[' && first !== '{') giveUp();
    if (depth > MAX_NESTING / 2) giveUp();
    const [items, entries]: [YamlNode[], YamlEntry[]] = [[], []];
    const close = first === '[' ? ']' : '}';
    for (this.at++, this.skipSpaces(); this.text[this.at] !== close; this.skipSpaces()) {
      if (items.length + entries.length > 0 && this.text[this.at++] !== ',') giveUp();
      this.skipSpaces();
      if (first === '[') items.push(this.inFlow(depth));
      else entries.push(this.flowEntry(depth));
    }
    const end = ++this.at;
    if (first === '{') return mapOf(entries, start, end, true);
    return { type: 'list', span: { start, end }, conditional: false, items, flow: true, open: false };
  }

  private flowEntry(depth: number): YamlEntry {
    const start = this.at;
    const key = this.key(PLAIN_IN_FLOW);
    const keySpan = { start, end: this.at - 1 };
    if (this.text.charCodeAt(this.at) !== SPACE) giveUp();
    this.skipSpaces();
    return { key, keySpan, value: this.inFlow(depth) };
  }

  private inFlow(depth: number): YamlNode {
    const start = this.at;
    if (!this.tryTake(PLAIN_IN_FLOW)) return this.flow(Infinity, depth + 1);
    return this.scalar(this.text.slice(start, this.at), 'plain', start, this.at);
  }

  /** Its later lines must start beyond the column `outer`. */
  private quoted(outer: number): string {
    const start = this.at;
    this.take(QUOTED);
    const content = this.text.slice(start + 1, this.at - 1);
    if (!/['\\\n]/.test(content)) return content;
    for (const [, indent = ''] of `${content}"`.matchAll(/\n( *)(?=[^ \r\n])/g)) if (indent.length <= outer) giveUp();
    const type = this.text[start] === '"' ? 'double-quoted-scalar' : 'single-quoted-scalar';
    return resolved({ type, source: this.text.slice(start, this.at) });
  }

  private blockScalar(outer: number): YamlNode | undefined {
    const { text, at: start } = this;
    if (text[start] !== '|' && text[start] !== '>') return undefined;
    this.take(BLOCK_HEADER);
    const bodyStart = this.at;
    if (this.skipIndentation() || this.column <= outer) giveUp();
    const indent = this.column;
    let end = bodyStart;
    /** Without their indentation, and with their line ends. */
    let [lines, blanks] = ['', ''];
    for (this.at = bodyStart; this.at < text.length;) {
      const isBlank = this.skipIndentation();
      if (isBlank ? this.column > indent : text[this.at] === '\t' && this.column <= indent) giveUp();
      if (!isBlank && this.column < indent) break;
      const content = this.at - this.column + indent;
      this.at = text.indexOf('\n', this.at) + 1 || text.length;
      if (isBlank) blanks += '\n';
      else [lines, blanks, end] = [lines + blanks + text.slice(content, this.at), '', this.at];
    }
    this.at = end;
    this.skipToContent();
    const header = text.slice(start, bodyStart).trimEnd();
    const props = [{ type: 'block-scalar-header', source: header, offset: 0, indent: 0 } as const];
    const isLiteral = header.startsWith('|') && text[end - 1] === '\n' && !lines.includes('\r');
    const literal = header === '|' ? lines : lines.slice(0, -1);
    const value = isLiteral ? literal : resolved({ type: 'block-scalar', props, source: text.slice(bodyStart, end) });
    return this.scalar(value, 'block', start, start + text.slice(start, end).trimEnd().length);
  }

  private scalar(text: string, style: YamlScalar['style'], start: number, end: number): YamlNode {
    const span = { start, end };
    if (holdsPlaceholder(text, style === 'plain')) {
      const quote = Number(style === 'single' || style === 'double');
      return { type: 'unknown', span, conditional: false, source: this.text.slice(start + quote, end - quote) };
    }
    const value = scalarValue(text, style === 'plain', undefined);
    if (typeof value === 'number' && !Number.isFinite(value)) giveUp();
    return { type: 'scalar', span, conditional: false, value, style, spelling: value === text ? undefined : text };
  }
}

function mapOf(entries: readonly YamlEntry[], start: number, end: number, flow: boolean): YamlNode {
  if (hasEqualKeys(entries)) giveUp();
  return { type: 'map', span: { start, end }, conditional: false, entries, flow, open: false };
}

function hasEqualKeys(entries: readonly YamlEntry[]): boolean {
  // A set costs more than it saves for the few keys that most maps have.
  if (entries.length > FEW_KEYS) return new Set(entries.map(({ key }) => key)).size < entries.length;
  return entries.some(({ key }, index) => entries.findIndex((other) => other.key === key) < index);
}

type Unplaced<Token> = Omit<Token, 'offset' | 'indent'>;

/** Folding, escapes and chomping are left to the library. */
function resolved(token: Unplaced<CST.FlowScalar> | Unplaced<CST.BlockScalar>): string {
  return CST.resolveAsScalar({ ...token, offset: 0, indent: 0 }, false, giveUp).value;
}
