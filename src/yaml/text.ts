/** A stretch of text, in UTF-16 code units from the start of that text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface SpanEdit extends Span {
  readonly text: string;
}

/** Both count from 0, and `character` is in UTF-16 code units, as in LSP. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export interface TextEdit {
  readonly range: Range;
  readonly newText: string;
}

export function comparePositions(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

/** By code unit, so that the order does not depend on the locale. */
export function compareTexts(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Converts between offsets and positions in one text. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (const lineEnd of text.matchAll(/\r\n?|\n/g)) this.starts.push(lineEnd.index + lineEnd[0].length);
  }

  positionAt(offset: number): Position {
    const line = Math.max(0, firstIndexWhere(this.starts, (start) => start > offset) - 1);
    return { line, character: offset - this.startOf(line) };
  }

  offsetAt({ line, character }: Position): number {
    return Math.min(this.startOf(line) + character, this.startOf(line + 1));
  }

  rangeOf({ start, end }: Span): Range {
    return { start: this.positionAt(start), end: this.positionAt(end) };
  }

  spanOf({ start, end }: Range): Span {
    return { start: this.offsetAt(start), end: this.offsetAt(end) };
  }

  /** The line without its line end. */
  textOf(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1)).replace(/\r?\n?$/, '');
  }

  private startOf(line: number): number {
    return this.starts[line] ?? this.text.length;
  }
}

/** Edits at one place are applied in the order given. Throws if two overlap. */
export function applySpanEdits(text: string, edits: readonly SpanEdit[]): string {
  let result = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < done) throw new Error('Two edits overlap.');
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

export function applyTextEdits(text: string, edits: readonly TextEdit[]): string {
  const lines = new Lines(text);
  return applySpanEdits(
    text,
    edits.map(({ range, newText }) => ({ ...lines.spanOf(range), text: newText })),
  );
}

export function lineStartAt(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Before the line break, be that LF or CRLF. */
export function lineEndAt(text: string, offset: number): number {
  const lineFeed = text.indexOf('\n', offset);
  if (lineFeed < 0) return text.length;
  return lineFeed > offset && text[lineFeed - 1] === '\r' ? lineFeed - 1 : lineFeed;
}

export function columnAt(text: string, offset: number): number {
  return offset - lineStartAt(text, offset);
}

/** A binary search: the test must fail for the first numbers and pass for all the rest. `limit` if none below it passes. */
export function firstNumberWhere(limit: number, test: (number: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** As `firstNumberWhere`, over the items' indexes. */
export function firstIndexWhere<T>(items: readonly T[], test: (item: T) => boolean): number {
  return firstNumberWhere(items.length, (index) => test(items[index] as T));
}

/** Of spans that are in order and apart, the index of the first that ends after the offset. */
export function firstEndingAfter(spans: readonly Span[], offset: number): number {
  return firstIndexWhere(spans, ({ end }) => end > offset);
}

/** Of spans that are in order and apart, those that reach into the given one. */
export function spansWithin<T extends Span>(spans: readonly T[], { start, end }: Span): T[] {
  return spans.slice(
    firstEndingAfter(spans, start),
    firstIndexWhere(spans, (span) => span.start >= end),
  );
}

export function shifted<T extends Span>(spans: readonly T[], by: number): T[] {
  return spans.map((span) => ({ ...span, start: span.start + by, end: span.end + by }));
}
