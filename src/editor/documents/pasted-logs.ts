import { commands, type Disposable, languages, Range, type TextDocument, Uri, window } from 'vscode';
import { locate, LOG_LANGUAGE, PASTED_LOG_SCHEME } from '../../protocol';
import type { LanguageServer } from '../client/language-server';
import { VirtualDocuments } from './virtual-documents';

/** Explains text by opening it as a log, where each error has its squiggle, hover and fixes. */
export class PastedLogs implements Disposable {
  private readonly documents = new VirtualDocuments(PASTED_LOG_SCHEME);
  private count = 0;

  constructor(private readonly server: LanguageServer) {}

  async explain(text: string): Promise<void> {
    await this.server.start();
    const uri = Uri.from({ scheme: PASTED_LOG_SCHEME, path: `/Explained text ${++this.count}` });
    this.documents.write(uri, text);
    await this.showWorst(await this.documents.open(uri, LOG_LANGUAGE));
  }

  /** Reads a document that is already open as a log, in place. */
  async explainDocument(document: TextDocument): Promise<void> {
    await this.showWorst(await languages.setTextDocumentLanguage(document, LOG_LANGUAGE));
  }

  dispose(): void {
    this.documents.dispose();
  }

  private async showWorst(document: TextDocument): Promise<void> {
    const client = await this.server.start();
    const worst = await client.sendRequest(locate, { uri: document.uri.toString() });
    if (!worst) {
      void window.showInformationMessage('Kube Triage sees no error in that text.');
      return;
    }
    const { start } = client.protocol2CodeConverter.asRange(worst);
    await window.showTextDocument(document, { selection: new Range(start, start) });
    await commands.executeCommand('editor.action.showHover');
  }
}
