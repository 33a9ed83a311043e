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

/** Converts between offsets and positions in one text. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (const lineEnd of text.matchAll(/\r\n?|\n/g)) this.starts.push(lineEnd.index + lineEnd[0].length);
  }

  positionAt(offset: number): Position {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, character: offset - this.startOf(low) };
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
