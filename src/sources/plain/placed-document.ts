import type { Location } from '../../model/origin';
import { Lines, type Position, type Range, type Span } from '../../yaml/text';
import type { YamlDocument } from '../../yaml/tree';

export interface NamedFile {
  readonly uri: string;
  /** The file as a message names it. */
  readonly file: string;
}

/** A YAML document, and where it stands in its file. Spans count from the start of the document. */
export class PlacedDocument {
  private knownLines: Lines | undefined;

  constructor(
    readonly source: NamedFile,
    readonly document: YamlDocument,
    /** Only the body of a named template starts in the middle of a line. */
    readonly start: Position,
  ) {}

  locationOf(span: Span): Location {
    const { uri, file } = this.source;
    const { start, end } = this.lines.rangeOf(span);
    return { uri, file, range: { start: this.inFile(start), end: this.inFile(end) } };
  }

  spanOf({ start, end }: Range): Span {
    return this.lines.spanOf({ start: this.inDocument(start), end: this.inDocument(end) });
  }

  private get lines(): Lines {
    return (this.knownLines ??= new Lines(this.document.text));
  }

  private inFile({ line, character }: Position): Position {
    return { line: this.start.line + line, character: line === 0 ? this.start.character + character : character };
  }

  private inDocument({ line, character }: Position): Position {
    const below = line - this.start.line;
    return { line: below, character: below === 0 ? character - this.start.character : character };
  }
}
