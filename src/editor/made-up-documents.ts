import {
  Disposable,
  EventEmitter,
  languages,
  type TextDocument,
  type TextDocumentContentProvider,
  type Uri,
  workspace,
} from 'vscode';

/** The read-only documents of one URI scheme. */
export class MadeUpDocuments implements TextDocumentContentProvider, Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changes = new EventEmitter<Uri>();
  readonly onDidChange = this.changes.event;
  private readonly subscriptions: Disposable;

  constructor(scheme: string) {
    this.subscriptions = Disposable.from(
      this.changes,
      workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        // A change of language is reported as a close too.
        if (isClosed) this.texts.delete(uri.toString());
      }),
    );
  }

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.toString()) ?? '';
  }

  write(uri: Uri, text: string): void {
    this.texts.set(uri.toString(), text);
    this.changes.fire(uri);
  }

  async open(uri: Uri, language: string): Promise<TextDocument> {
    const document = await workspace.openTextDocument(uri);
    return document.languageId === language ? document : languages.setTextDocumentLanguage(document, language);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
