import { posix } from 'node:path';
import { Disposable, Uri, ViewColumn, window } from 'vscode';
import { listRenderings, OUTPUT_SCHEME, type OutputAddress, outputChanged } from '../../protocol';
import type { LanguageServer } from '../client/language-server';
import { pickRendering } from '../pickers/pickers';
import { VirtualDocuments } from './virtual-documents';

/** What charts and overlays render, as read-only documents. The server follows those that have a tab. */
export class RenderedOutputs implements Disposable {
  private readonly documents = new VirtualDocuments(OUTPUT_SCHEME);
  private readonly subscription: Disposable;

  constructor(private readonly server: LanguageServer) {
    this.subscription = server.on(outputChanged, ({ uri, text }) => this.documents.write(Uri.parse(uri), text));
  }

  /** Opens the output of the active file beside it. If there is none, the document says why. */
  async show(): Promise<void> {
    const file = window.activeTextEditor?.document.uri;
    if (!file) throw new Error('Open a file of a chart or an overlay first.');
    if (file.scheme === OUTPUT_SCHEME) return;
    const client = await this.server.start();
    const source = client.code2ProtocolConverter.asUri(file);
    const choices = await client.sendRequest(listRenderings, { uri: source });
    const choice = await pickRendering(choices);
    if (!choice && choices.length > 0) return;

    const address: OutputAddress = { source, rendering: choice?.id ?? '' };
    const query = new URLSearchParams({ ...address }).toString();
    const uri = Uri.from({ scheme: OUTPUT_SCHEME, path: `/${posix.parse(file.path).name} (rendered).yaml`, query });
    if (!this.documents.provideTextDocumentContent(uri)) this.documents.write(uri, '# Rendering…\n');
    const document = await this.documents.open(uri, 'yaml');
    await window.showTextDocument(document, { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false });
  }

  dispose(): void {
    Disposable.from(this.documents, this.subscription).dispose();
  }
}
