import {
  Disposable,
  languages,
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
import { grownLog, locate, LOG_LANGUAGE, type LogAddress, logGrew, POD_LOG_SCHEME } from '../../protocol';
import type { LanguageServer } from '../client/language-server';
import { urisInTabs, VirtualDocuments } from './virtual-documents';

/** A log's text arrives after it opens. For this long after a click, the cursor may still jump to the finding. */
const SEEK_TIMEOUT_MS = 15_000;
/**
 * VS Code replaces all of a long document at each update, so an update waits until this long after the last has shown.
 */
const UPDATE_GAP_MS = 250;
/** VS Code reports no change if an update touches no open document, so the wait for that report has a limit. */
const UPDATE_TIMEOUT_MS = 3000;

/** Pod logs as read-only documents that grow. */
export class PodLogDocuments implements Disposable {
  private readonly documents = new VirtualDocuments(POD_LOG_SCHEME, { outliveReload: true });
  private readonly subscriptions: Disposable;
  /** By URI, the whole text of each log that has grown since it was last shown. */
  private readonly waiting = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;
  private seeking: { readonly uri: string; readonly findingId: string; readonly until: number } | undefined;

  constructor(private readonly server: LanguageServer) {
    this.subscriptions = Disposable.from(
      this.documents,
      server.on(logGrew, ({ uri, text, reset }) => {
        const log = reset ? '' : (this.waiting.get(uri) ?? this.documents.provideTextDocumentContent(Uri.parse(uri)));
        this.waiting.set(uri, grownLog(log, text));
        if (!this.timer) this.update();
      }),
      workspace.onDidOpenTextDocument(setLanguage),
      workspace.onDidChangeTextDocument((event) => {
        if (event.document.uri.scheme === POD_LOG_SCHEME) void this.grew(event);
      }),
    );
    // Tabs that a reload has restored.
    workspace.textDocuments.forEach(setLanguage);
    if (urisInTabs(POD_LOG_SCHEME).length > 0) void server.start();
  }

  /** Opens the log at the finding with this id or, with no id, at its end. */
  async open(log: LogAddress, findingId?: string): Promise<void> {
    await this.server.start();
    const uri = uriOf(log);
    this.seeking =
      findingId === undefined ? undefined : { uri: uri.toString(), findingId, until: Date.now() + SEEK_TIMEOUT_MS };
    const document = await this.documents.open(uri, LOG_LANGUAGE);
    const editor = await window.showTextDocument(document);
    // The first lines may have arrived before there was an editor to follow them.
    if (findingId === undefined) showEnd(editor);
    await this.seek(document);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private update(): void {
    this.timer = undefined;
    if (this.waiting.size > 0) this.updateAfter(UPDATE_TIMEOUT_MS);
    for (const [uri, text] of this.waiting) this.documents.write(Uri.parse(uri), text);
    this.waiting.clear();
  }

  private updateAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.update(), ms);
  }

  private async grew({ document, contentChanges }: TextDocumentChangeEvent): Promise<void> {
    this.updateAfter(UPDATE_GAP_MS);
    // If the log has just lost its older half, its old last line is past the new end.
    const oldEnd = Math.min(document.lineCount - 1, Math.max(...contentChanges.map(({ range }) => range.end.line)));
    for (const editor of window.visibleTextEditors) {
      if (editor.document === document && isAt(editor, oldEnd)) showEnd(editor);
    }
    await this.seek(document);
  }

  private async seek(document: TextDocument): Promise<void> {
    const { seeking } = this;
    if (seeking?.uri !== document.uri.toString() || Date.now() > seeking.until) return;
    const client = await this.server.start();
    const found = await client.sendRequest(locate, { uri: seeking.uri, findingId: seeking.findingId });
    const editor = window.visibleTextEditors.find((candidate) => candidate.document === document);
    if (!found || !editor || this.seeking !== seeking) return;
    this.seeking = undefined;
    const { start } = client.protocol2CodeConverter.asRange(found);
    editor.selection = new Selection(start, start);
    editor.revealRange(new Range(start, start), TextEditorRevealType.InCenter);
  }
}

/** A restored tab has lost its language. */
function setLanguage(document: TextDocument): void {
  if (document.uri.scheme === POD_LOG_SCHEME && document.languageId === 'plaintext')
    void languages.setTextDocumentLanguage(document, LOG_LANGUAGE);
}

/** package.json turns `scrollBeyondLastLine` off for logs, or one that has shrunk would show a blank page. */
function showEnd(editor: TextEditor): void {
  const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
  editor.selection = new Selection(end, end);
  editor.revealRange(new Range(end, end));
}

/** Like a terminal, an editor follows its log until the user moves or scrolls away from the end. */
function isAt({ selection, visibleRanges }: TextEditor, line: number): boolean {
  return selection.isEmpty && selection.active.line >= line && visibleRanges.some(({ end }) => end.line >= line - 1);
}

/** The path is for the tab and the breadcrumbs, where a context is one step; the server reads the query. */
function uriOf(log: LogAddress): Uri {
  const { namespace, pod, container, previous } = log;
  const query = new URLSearchParams({ context: log.context, namespace, pod, container, previous: String(previous) });
  const path = `/${log.context.replaceAll('/', '\u2215')}/${namespace}/${pod} (${container}${previous ? ', previous' : ''})`;
  return Uri.from({ scheme: POD_LOG_SCHEME, path, query: query.toString() });
}
