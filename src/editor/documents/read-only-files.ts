import {
  Disposable,
  type Event,
  EventEmitter,
  type FileChangeEvent,
  FileChangeType,
  FileSystemError,
  FileType,
  type Uri,
  workspace,
} from 'vscode';

interface Texts {
  readonly onDidChange: Event<Uri>;
  provideTextDocumentContent(uri: Uri): string;
}

/** Serves the texts as files. After a reload VS Code restores a file's tab, but not that of a content provider. */
export function registerReadOnlyFiles(scheme: string, texts: Texts): Disposable {
  const changes = new EventEmitter<FileChangeEvent[]>();
  // VS Code reads a file again only if its time has grown, and two changes may fall within a millisecond.
  let mtime = Date.now();
  // A NUL would make VS Code take the file for a binary one.
  const read = (uri: Uri): Buffer => Buffer.from(texts.provideTextDocumentContent(uri).replaceAll('\0', '\uFFFD'));
  const refuse = (uri: Uri): never => {
    throw FileSystemError.NoPermissions(uri);
  };
  const files = {
    onDidChangeFile: changes.event,
    watch: () => Disposable.from(),
    stat: (uri: Uri) => ({
      type: FileType.File,
      ctime: 0,
      mtime,
      size: Buffer.byteLength(texts.provideTextDocumentContent(uri)),
    }),
    readFile: read,
    readDirectory: () => [],
    ...{ createDirectory: refuse, writeFile: refuse, delete: refuse, rename: refuse },
  };
  return Disposable.from(
    changes,
    workspace.registerFileSystemProvider(scheme, files, { isReadonly: true, isCaseSensitive: true }),
    texts.onDidChange((uri) => {
      mtime++;
      changes.fire([{ type: FileChangeType.Changed, uri }]);
    }),
  );
}
