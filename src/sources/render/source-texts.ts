import type { Location } from '../../model/origin';
import { parseYaml } from '../../yaml/parse/parse';
import { Lines, type Span } from '../../yaml/text';
import { nodeAt, type Path } from '../../yaml/tree';
import type { Files } from '../files/files';
import { relativeName } from '../files/uris';
import { type NamedFile, PlacedDocument } from '../plain/placed-document';
import { TextOrigin } from '../plain/text-origin';

/** One version of a file that a renderer reads. It is parsed when first needed. */
export class SourceText implements NamedFile {
  private knownLines: Lines | undefined;
  private knownDocuments: readonly PlacedDocument[] | undefined;

  constructor(
    readonly uri: string,
    readonly file: string,
    readonly text: string,
    /** Only `disk` is what the renderer would read by itself. A `packaged` file lies in a chart's archive. */
    readonly from: 'disk' | 'unsaved' | 'packaged',
  ) {}

  get lines(): Lines {
    return (this.knownLines ??= new Lines(this.text));
  }

  get documents(): readonly PlacedDocument[] {
    return (this.knownDocuments ??= parseYaml(this.text).documents.map(
      ({ document, line }) => new PlacedDocument(this, document, { line, character: 0 }),
    ));
  }

  /** One for each document that holds something. */
  get origins(): TextOrigin[] {
    return this.documents.flatMap((placed) =>
      placed.document.root ? new TextOrigin(placed, placed.document.root) : [],
    );
  }

  locationOf(span: Span): Location {
    return { uri: this.uri, file: this.file, range: this.lines.rangeOf(span) };
  }

  /** The line's text without its indentation. Lines count from 0. */
  locationOfLine(line: number): Location {
    const text = this.lines.textOf(line);
    const start = this.lines.offsetAt({ line, character: 0 });
    return this.locationOf({
      start: start + text.length - text.trimStart().length,
      end: start + text.trimEnd().length,
    });
  }
}

/** Reads files, and hands out the same `SourceText` for as long as a file's text stays the same. */
export class SourceTexts {
  constructor(
    private readonly files: Files,
    private readonly known = new Map<string, SourceText>(),
    private readonly replaced?: SourceText,
  ) {}

  async read(uri: string): Promise<SourceText | undefined> {
    if (this.replaced?.uri === uri) return this.replaced;
    const text = await this.files.read(uri);
    const known = this.known.get(uri);
    this.known.delete(uri);
    if (text === undefined) return undefined;
    const from = (await this.files.isUnsaved?.(uri)) ? 'unsaved' : 'disk';
    const source =
      known?.text === text && known.from === from ? known : new SourceText(uri, this.nameOf(uri), text, from);
    this.known.set(uri, source);
    return source;
  }

  /** Tests a file's text without keeping it. */
  async passes(uri: string, test: (text: string) => boolean): Promise<boolean> {
    const text = await this.files.read(uri);
    return text !== undefined && test(text);
  }

  exists(uri: string): Promise<boolean> {
    return this.files.exists(uri);
  }

  nameOf(uri: string): string {
    return relativeName(uri, this.files.roots);
  }

  /** The same files, with another text in one. */
  with(uri: string, text: string): SourceTexts {
    return new SourceTexts(this.files, this.known, new SourceText(uri, this.nameOf(uri), text, 'unsaved'));
  }
}

/** Of the file's document with that index. */
export function originAt(file: SourceText | undefined, document: number): TextOrigin | undefined {
  return file?.origins.find(({ placed }) => placed === file.documents[document]);
}

/** The map or list at the path, or the YAML that a string there holds, as in an inline patch. */
export function originWithin({ placed, root }: TextOrigin, path: Path): TextOrigin | undefined {
  const node = nodeAt(root, ...path);
  // The path may go on inside such a string.
  const outer = !node && path.length > 1 ? originWithin(new TextOrigin(placed, root), path.slice(0, -1)) : undefined;
  if (outer) return originWithin(outer, path.slice(-1));
  if (node?.type === 'map' || node?.type === 'list') return new TextOrigin(placed, node);
  const { text } = placed.document;
  if (!node || text[node.span.start] !== '|') return undefined;
  // The block keeps its indentation, so that columns stay right.
  const start = text.indexOf('\n', node.span.start) + 1;
  const document = parseYaml(text.slice(start, node.span.end)).documents[0]?.document;
  const position = placed.locationOf({ start, end: start }).range.start;
  return document?.root && new TextOrigin(new PlacedDocument(placed.source, document, position), document.root);
}
