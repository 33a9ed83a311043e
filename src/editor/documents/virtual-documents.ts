import {
  Disposable,
  EventEmitter,
  languages,
  type Tab,
  TabInputText,
  type TextDocument,
  type TextDocumentContentProvider,
  Uri,
  window,
  workspace,
} from 'vscode';
import { registerReadOnlyFiles } from './read-only-files';

/** The read-only documents of one URI scheme. */
export class VirtualDocuments implements TextDocumentContentProvider, Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changes = new EventEmitter<Uri>();
  readonly onDidChange = this.changes.event;
  private readonly subscriptions: Disposable;

  constructor(scheme: string, { outliveReload = false } = {}) {
    this.subscriptions = Disposable.from(
      this.changes,
      outliveReload ? registerReadOnlyFiles(scheme, this) : workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        // A change of language is reported as a close too.
        if (isClosed) this.texts.delete(uri.toString());
      }),
      // VS Code keeps a document for minutes after its last tab has closed, and its problems too, unless it is emptied.
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const uri of urisInTabs(scheme, closed))
          if (!urisInTabs(scheme).includes(uri)) this.write(Uri.parse(uri), '');
      }),
    );
  }

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.toString()) ?? '';
  }

  write(uri: Uri, text: string): void {
    if (text === '') this.texts.delete(uri.toString());
    else this.texts.set(uri.toString(), text);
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

/** The URIs of that scheme that these tabs show. By default it looks at all open tabs. */
export function urisInTabs(
  scheme: string,
  tabs: readonly Tab[] = window.tabGroups.all.flatMap(({ tabs }) => tabs),
): string[] {
  return tabs.flatMap(({ input }) =>
    input instanceof TabInputText && input.uri.scheme === scheme ? input.uri.toString() : [],
  );
}
