import { commands, Disposable, EventEmitter, ProgressLocation, Uri, window, workspace } from 'vscode';
import { diagnose } from '../../protocol';
import type { LanguageServer } from '../client/language-server';

const REPORT = Uri.from({ scheme: 'kube-triage-report', path: '/Cluster diagnosis.md' });
/** Shown after a reload of the window, when VS Code restores the preview but the report is gone. */
const NO_REPORT = '# No diagnosis\n\nRun **Kube Triage: Diagnose Cluster** for a new one.';

/** The doctor's report, in VS Code's Markdown preview. */
export class DiagnosisDocument implements Disposable {
  /** Kept after the document closes: a preview does not hold its document open, and reads it again when shown. */
  private text = NO_REPORT;
  private readonly changes = new EventEmitter<Uri>();
  private readonly provider = workspace.registerTextDocumentContentProvider(REPORT.scheme, {
    onDidChange: this.changes.event,
    provideTextDocumentContent: () => this.text,
  });
  private runs = 0;

  constructor(private readonly server: LanguageServer) {}

  async run(): Promise<void> {
    const run = ++this.runs;
    // The last report goes at once, because it may be about another cluster.
    this.write('# Diagnosing the cluster…');
    const progress = { location: ProgressLocation.Notification, title: 'Diagnosing the cluster' };
    let report = NO_REPORT;
    try {
      report = await window.withProgress(progress, async () => (await this.server.start()).sendRequest(diagnose));
    } finally {
      if (run === this.runs) this.write(report);
    }
    // Only now, because a document or a preview that is still opening can miss a change.
    await commands.executeCommand('markdown.showPreview', REPORT);
  }

  dispose(): void {
    Disposable.from(this.provider, this.changes).dispose();
  }

  private write(text: string): void {
    this.text = text;
    this.changes.fire(REPORT);
    // The preview redraws only for a new version number, and those start over whenever VS Code reopens the document.
    void commands.executeCommand('markdown.preview.refresh');
  }
}
