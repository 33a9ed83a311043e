import { type Connection, Emitter, TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { LOG_LANGUAGE } from '../protocol';
import { DiskFiles } from '../sources/files/disk-files';
import type { Files } from '../sources/files/files';

/** Editors differ in how they spell a URI. The layers below know one spelling. */
export function canonical(uri: string): string {
  return URI.parse(uri).toString();
}

export function isLog({ uri, languageId }: TextDocument): boolean {
  return languageId === 'log' || languageId === LOG_LANGUAGE || /\.log(\.\d+)?$/.test(URI.parse(uri).path);
}

export function isYaml(document: TextDocument): boolean {
  return /^(yaml|helm|json)/.test(document.languageId) && !isLog(document);
}

/** The workspace as the user sees it: the disk, overlaid with the open documents. */
export class Buffers implements Files {
  readonly documents = new TextDocuments(TextDocument);
  private readonly open = new Map<string, TextDocument>();
  private readonly changes = new Emitter<string>();
  /** With the canonical URI of a file that may now read differently. */
  readonly onDidChange = this.changes.event;
  private disk = new DiskFiles([]);

  constructor(connection: Connection) {
    this.documents.onDidChangeContent(({ document }) => {
      const uri = canonical(document.uri);
      this.open.set(uri, document);
      if (!isLog(document)) this.changes.fire(uri);
    });
    this.documents.onDidClose(({ document }) => {
      const uri = canonical(document.uri);
      this.open.delete(uri);
      if (!isLog(document)) this.changes.fire(uri);
    });
    connection.onDidChangeWatchedFiles(({ changes }) => {
      for (const { uri } of changes) this.changes.fire(canonical(uri));
    });
    this.documents.listen(connection);
  }

  get roots(): readonly string[] {
    return this.disk.roots;
  }

  changeRoots(added: readonly { uri: string }[], removed: readonly { uri: string }[]): void {
    const [come, gone] = [added.map(({ uri }) => canonical(uri)), removed.map(({ uri }) => canonical(uri))];
    this.disk = new DiskFiles([...this.roots.filter((root) => !gone.includes(root)), ...come]);
    for (const root of [...come, ...gone]) this.changes.fire(root);
  }

  documentOf(uri: string): TextDocument | undefined {
    return this.open.get(uri);
  }

  async list(extensions: readonly string[]): Promise<readonly string[]> {
    const unsaved = [...this.open].filter(
      ([uri, { languageId }]) => uri.startsWith('untitled:') && extensions.includes(languageId),
    );
    return [...(await this.disk.list(extensions)), ...unsaved.map(([uri]) => uri)];
  }

  async read(uri: string): Promise<string | undefined> {
    return this.open.get(uri)?.getText() ?? this.disk.read(uri);
  }
}
