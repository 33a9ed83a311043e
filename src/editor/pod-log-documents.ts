import {
  Disposable,
  Range,
  Selection,
  type TextDocument,
  type TextDocumentChangeEvent,
  TextEditorRevealType,
  Uri,
  window,
  workspace,
} from 'vscode';
import { grownLog, locate, LOG_LANGUAGE, type LogAddress, logGrew, POD_LOG_SCHEME } from '../protocol';
import { MadeUpDocuments } from './made-up-documents';
import type { Server } from './server';

/** How long after a click the log may still jump to the finding, as its text arrives. */
const SEEK_MS = 15_000;

/** Pod logs as read-only documents that grow. */
export class PodLogDocuments implements Disposable {
  private readonly documents = new MadeUpDocuments(POD_LOG_SCHEME);
  private readonly subscriptions: Disposable;
  private seeking: { readonly uri: string; readonly key: string; readonly until: number } | undefined;

  constructor(private readonly server: Server) {
    this.subscriptions = Disposable.from(
      this.documents,
      server.on(logGrew, ({ uri, text, reset }) => {
        const parsed = Uri.parse(uri);
        this.documents.write(parsed, grownLog(reset ? '' : this.documents.provideTextDocumentContent(parsed), text));
      }),
      workspace.onDidChangeTextDocument((event) => {
        if (event.document.uri.scheme === POD_LOG_SCHEME) void this.grew(event);
      }),
    );
  }

  /** At the finding with this key, else at the end. */
  async open(log: LogAddress, key?: string): Promise<void> {
    await this.server.start();
    const uri = uriOf(log);
    this.seeking = key === undefined ? undefined : { uri: uri.toString(), key, until: Date.now() + SEEK_MS };
    const document = await this.documents.open(uri, LOG_LANGUAGE);
    await window.showTextDocument(document);
    await this.seek(document);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async grew({ document, contentChanges }: TextDocumentChangeEvent): Promise<void> {
    const oldEnd = Math.max(...contentChanges.map(({ range }) => range.end.line));
    const end = document.lineAt(document.lineCount - 1).range.end;
    // Like a terminal, an editor follows the log for as long as its cursor is at the end.
    for (const editor of window.visibleTextEditors) {
      if (editor.document !== document || !editor.selection.isEmpty || editor.selection.active.line < oldEnd) continue;
      editor.selection = new Selection(end, end);
      editor.revealRange(new Range(end, end));
    }
    await this.seek(document);
  }

  private async seek(document: TextDocument): Promise<void> {
    const { seeking } = this;
    if (seeking?.uri !== document.uri.toString() || Date.now() > seeking.until) return;
    const client = await this.server.start();
    const found = await client.sendRequest(locate, { uri: seeking.uri, key: seeking.key });
    const editor = window.visibleTextEditors.find((candidate) => candidate.document === document);
    if (!found || !editor || this.seeking !== seeking) return;
    this.seeking = undefined;
    const { start } = client.protocol2CodeConverter.asRange(found);
    editor.selection = new Selection(start, start);
    editor.revealRange(new Range(start, start), TextEditorRevealType.InCenter);
  }
}

/** The path is for the tab and the breadcrumbs; the server reads the query. */
function uriOf(log: LogAddress): Uri {
  const { namespace, pod, container, previous } = log;
  const query = new URLSearchParams({ context: log.context, namespace, pod, container, previous: String(previous) });
  const path = `/${namespace}/${pod} (${container}${previous ? ', previous' : ''})`;
  return Uri.from({ scheme: POD_LOG_SCHEME, path, query: query.toString() });
}
