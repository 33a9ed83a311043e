import { URI } from 'vscode-uri';
import { DiskFiles } from '../../sources/files/disk-files';
import type { Files } from '../../sources/files/files';
import type { Position, TextEdit } from '../../yaml/text';
import { Emitter } from './emitter';

/** The text of an open document. It is edited in place, so that a keystroke does not index every line again. */
export interface TextBuffer {
  /** As the editor spells it. */
  readonly uri: string;
  readonly languageId: string;
  readonly version: number;
  getText(): string;
  offsetAt(position: Position): number;
  positionAt(offset: number): Position;
}

export interface PodAddress {
  readonly context: string;
  readonly namespace: string;
  readonly name: string;
}

export interface OpenDocument {
  readonly kind: 'manifest' | 'log' | 'other';
  readonly buffer: TextBuffer;
  /** Editors differ in how they spell a URI. The workspace and the jobs know only this spelling. */
  readonly canonicalUri: string;
  /** The pod whose log it is. */
  readonly pod?: PodAddress;
}

/** The edits of one file, by its canonical URI. */
export type FileChange = readonly [uri: string, edits: readonly TextEdit[]];

export interface VersionedEdits {
  /** As the editor spells it. */
  readonly uri: string;
  /** The version that the edits were worked out for. Absent for a file that was not open. */
  readonly version?: number;
  readonly edits: readonly TextEdit[];
}

/** The workspace as the user sees it: the disk, overlaid with the open documents. */
export class Documents implements Files {
  private readonly byEditorUri = new Map<string, OpenDocument>();
  private readonly byCanonicalUri = new Map<string, OpenDocument>();
  private readonly edits = new Emitter<OpenDocument>();
  private readonly saves = new Emitter<OpenDocument>();
  private readonly closes = new Emitter<OpenDocument>();
  private readonly fileChanges = new Emitter<string>();
  /** A document was opened, or its text changed. */
  readonly onDidEdit = this.edits.event;
  readonly onDidSave = this.saves.event;
  readonly onDidClose = this.closes.event;
  /** Gives the canonical URI of a file or folder that may now read differently. */
  readonly onDidChangeFile = this.fileChanges.event;
  private disk = new DiskFiles([]);

  open(buffer: TextBuffer, pod?: PodAddress): void {
    const document = { kind: kindOf(buffer), buffer, canonicalUri: canonical(buffer.uri), pod };
    this.byEditorUri.set(buffer.uri, document);
    this.edited(document);
  }

  edit(uri: string, change: (buffer: TextBuffer) => void): void {
    const document = this.get(uri);
    if (!document) return;
    change(document.buffer);
    this.edited(document);
  }

  save(uri: string): void {
    const document = this.get(uri);
    if (document) this.saves.fire(document);
  }

  close(uri: string): void {
    const document = this.get(uri);
    if (!document) return;
    this.byEditorUri.delete(uri);
    this.byCanonicalUri.delete(document.canonicalUri);
    if (document.kind !== 'log') this.fileChanges.fire(document.canonicalUri);
    this.closes.fire(document);
  }

  changedOnDisk(uri: string): void {
    this.fileChanges.fire(canonical(uri));
  }

  changeRoots(added: readonly { uri: string }[], removed: readonly { uri: string }[]): void {
    const [come, gone] = [added.map(({ uri }) => canonical(uri)), removed.map(({ uri }) => canonical(uri))];
    this.disk = new DiskFiles([...this.roots.filter((root) => !gone.includes(root)), ...come]);
    for (const root of [...come, ...gone]) this.fileChanges.fire(root);
  }

  /** Takes the URI as the editor spells it. */
  get(uri: string): OpenDocument | undefined {
    return this.byEditorUri.get(uri);
  }

  ofFile(canonicalUri: string): OpenDocument | undefined {
    return this.byCanonicalUri.get(canonicalUri);
  }

  ofKind(kind: OpenDocument['kind']): OpenDocument[] {
    return [...this.byEditorUri.values()].filter((document) => document.kind === kind);
  }

  isOpen(document: OpenDocument): boolean {
    return this.get(document.buffer.uri) === document;
  }

  /**
   * Call it before reading the files that an edit is worked out from. The result ties that edit to the versions of
   * now, so that the editor refuses it if the user types meanwhile.
   */
  pinVersions(): (change: FileChange) => VersionedEdits {
    const versions = new Map([...this.byCanonicalUri].map(([uri, { buffer }]) => [uri, buffer.version]));
    return ([uri, edits]) => ({ uri: this.ofFile(uri)?.buffer.uri ?? uri, version: versions.get(uri), edits });
  }

  get roots(): readonly string[] {
    return this.disk.roots;
  }

  async list(extensions: readonly string[]): Promise<readonly string[]> {
    const unsaved = [...this.byCanonicalUri].filter(
      ([uri, { buffer }]) => uri.startsWith('untitled:') && extensions.includes(buffer.languageId),
    );
    return [...(await this.disk.list(extensions)), ...unsaved.map(([uri]) => uri)];
  }

  async read(uri: string): Promise<string | undefined> {
    return this.ofFile(uri)?.buffer.getText() ?? this.disk.read(uri);
  }

  exists(uri: string): Promise<boolean> {
    return this.disk.exists(uri);
  }

  async isUnsaved(uri: string): Promise<boolean> {
    const document = this.ofFile(uri);
    return document !== undefined && document.buffer.getText() !== (await this.disk.read(uri));
  }

  private edited(document: OpenDocument): void {
    this.byCanonicalUri.set(document.canonicalUri, document);
    if (document.kind !== 'log') this.fileChanges.fire(document.canonicalUri);
    this.edits.fire(document);
  }
}

export function canonical(uri: string): string {
  return URI.parse(uri).toString();
}

function kindOf({ uri, languageId }: TextBuffer): OpenDocument['kind'] {
  if (languageId === 'log' || /\.log(\.\d+)?$/.test(URI.parse(uri).path)) return 'log';
  return /^(yaml|helm|json)/.test(languageId) || /\/templates\/.*\.tpl$/.test(uri) ? 'manifest' : 'other';
}
