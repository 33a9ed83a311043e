import {
  Disposable,
  Range,
  Selection,
  type TextDocument,
  type TextDocumentChangeEvent,
  type TextEditor,
  TextEditorRevealType,
  Uri,
  window,
  workspace,
} from 'vscode';
import { grownLog, locate, LOG_LANGUAGE, type LogAddress, logGrew, POD_LOG_SCHEME } from '../protocol';
import { MadeUpDocuments } from './made-up-documents';
import type { Server } from './language-server';

/** How long after a click the log may still jump to the finding, as its text arrives. */
const SEEK_MS = 15_000;
/** VS Code replaces a long document whole at each update, so the next one waits for the last to land, and a little more. */
const PAUSE_MS = 250;
/** An update that changes no open document never lands. */
const LANDING_MS = 3000;

/** Pod logs as read-only documents that grow. */
export class PodLogDocuments implements Disposable {
  private readonly documents = new MadeUpDocuments(POD_LOG_SCHEME);
  private readonly subscriptions: Disposable;
  /** By URI, the whole text of each log that has grown since it was last shown. */
  private readonly waiting = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;
  private seeking: { readonly uri: string; readonly key: string; readonly until: number } | undefined;

  constructor(private readonly server: Server) {
    this.subscriptions = Disposable.from(
      this.documents,
      server.on(logGrew, ({ uri, text, reset }) => {
        const log = reset ? '' : (this.waiting.get(uri) ?? this.documents.provideTextDocumentContent(Uri.parse(uri)));
        this.waiting.set(uri, grownLog(log, text));
        if (!this.timer) this.update();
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
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private update(): void {
    this.timer = undefined;
    if (this.waiting.size > 0) this.updateAfter(LANDING_MS);
    for (const [uri, text] of this.waiting) this.documents.write(Uri.parse(uri), text);
    this.waiting.clear();
  }

  private updateAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.update(), ms);
  }

  private async grew({ document, contentChanges }: TextDocumentChangeEvent): Promise<void> {
    this.updateAfter(PAUSE_MS);
    const end = document.lineAt(document.lineCount - 1).range.end;
    // A log that has lost its older half ends sooner than it did.
    const oldEnd = Math.min(end.line, Math.max(...contentChanges.map(({ range }) => range.end.line)));
    for (const editor of window.visibleTextEditors) {
      if (editor.document !== document || !isAt(editor, oldEnd)) continue;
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

/** Like a terminal, an editor follows its log until the user moves or scrolls away from the end. */
function isAt({ selection, visibleRanges }: TextEditor, line: number): boolean {
  return selection.isEmpty && selection.active.line >= line && visibleRanges.some(({ end }) => end.line >= line - 1);
}

/** The path is for the tab and the breadcrumbs; the server reads the query. */
function uriOf(log: LogAddress): Uri {
  const { namespace, pod, container, previous } = log;
  const query = new URLSearchParams({ context: log.context, namespace, pod, container, previous: String(previous) });
  const path = `/${namespace}/${pod} (${container}${previous ? ', previous' : ''})`;
  return Uri.from({ scheme: POD_LOG_SCHEME, path, query: query.toString() });
}
