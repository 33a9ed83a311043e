import { commands, Disposable, ProgressLocation, ViewColumn, type WebviewPanel, window } from 'vscode';
import { type AnswerReport, explain, FOLLOW_LINK, type Question, questionAt, SERVER_COMMANDS } from '../protocol';
import { type LanguageServer, MANIFEST_LANGUAGES } from './client/language-server';
import type { PodLogDocuments } from './documents/pod-log-documents';
import { pickQuestion } from './pickers/question-picker';

const STYLE = `
  body { max-width: 60em; padding: 4px 20px; line-height: 1.55; overflow-wrap: anywhere; }
  h1 { font-size: 1.45em; font-weight: 600; margin: 0.5em 0 0; }
  h1 + p { margin-top: 0.1em; color: var(--vscode-descriptionForeground); }
  h2 { font-size: 1.15em; font-weight: 600; margin: 1em 0 0; }
  p, ul { margin: 0.5em 0; }
  a { text-decoration: none; }
  h1 + p + ul, h1 + p + ul ul { list-style: none; padding: 0; }
  h1 + p + ul ul {
    margin: 0 0 0 0.35em; padding-left: 1em; border-left: 1px solid var(--vscode-tree-indentGuidesStroke);
  }
  .healthy { color: var(--vscode-testing-iconPassed); }
  .progressing { color: var(--vscode-editorWarning-foreground); }
  .failing, .missing { color: var(--vscode-editorError-foreground); }`;

const HEAD = `<meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <style>${STYLE}</style>`;

/**
 * Shows why an object is not working. VS Code's Markdown preview follows no link to a log or a fix, so this has its own
 * panel, which runs no script and only the command of its links.
 */
export class AnswerPanel implements Disposable {
  /** What the panel shows. */
  report: AnswerReport | undefined;
  private panel: WebviewPanel | undefined;
  private runs = 0;

  constructor(
    private readonly server: LanguageServer,
    private readonly podLogs: PodLogDocuments,
  ) {}

  /** Without a question, it asks about the object at the cursor, or else has the user pick one. */
  async ask(given?: Question): Promise<void> {
    const question = given ?? (await this.questionAtCursor()) ?? (await pickQuestion(this.server));
    if (!question) return;
    const run = ++this.runs;
    const progress = { location: ProgressLocation.Notification, title: 'Looking for the cause' };
    const report = await window.withProgress(progress, async () =>
      (await this.server.start()).sendRequest(explain, question),
    );
    const body = await commands.executeCommand<string>('markdown.api.render', report.markdown);
    if (run === this.runs) this.show(report, body);
  }

  async follow(index: unknown): Promise<void> {
    const link = typeof index === 'number' ? this.report?.links[index] : undefined;
    if (!link) return;
    if ('question' in link) return this.ask(link.question);
    if ('pickIn' in link) {
      const question = await pickQuestion(this.server, link.pickIn);
      return question && this.ask(question);
    }
    // A file opens in the group that has the focus, where it would cover the answer.
    if (this.panel?.active && window.tabGroups.all.length > 1)
      await commands.executeCommand('workbench.action.focusPreviousGroup');
    if ('log' in link) await this.podLogs.open(link.log, link.findingId);
    else if ('place' in link) await commands.executeCommand(SERVER_COMMANDS.showPlace, link.place);
    else await commands.executeCommand(SERVER_COMMANDS.applyFix, link.finding, link.fixId);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async questionAtCursor(): Promise<Question | null> {
    const editor = window.activeTextEditor;
    if (!editor || !MANIFEST_LANGUAGES.includes(editor.document.languageId)) return null;
    const client = await this.server.start();
    const uri = client.code2ProtocolConverter.asUri(editor.document.uri);
    return client.sendRequest(questionAt, { uri, line: editor.selection.active.line });
  }

  private show(report: AnswerReport, body: string): void {
    this.report = report;
    this.panel ??= this.createPanel();
    this.panel.title = report.title;
    this.panel.webview.html = `<!DOCTYPE html><html lang="en"><head>${HEAD}</head><body>${body}</body></html>`;
    this.panel.reveal(undefined, true);
  }

  private createPanel(): WebviewPanel {
    const viewColumn = window.activeTextEditor ? ViewColumn.Beside : ViewColumn.Active;
    const options = { enableCommandUris: [FOLLOW_LINK], enableFindWidget: true, localResourceRoots: [] };
    const panel = window.createWebviewPanel('kubeTriage.answer', 'Why', { viewColumn, preserveFocus: true }, options);
    panel.onDidDispose(() => (this.panel = this.report = undefined));
    return panel;
  }
}
