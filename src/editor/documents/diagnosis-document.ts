import { commands, type Disposable, ProgressLocation, Uri, window, workspace } from 'vscode';
import { diagnose } from '../../protocol';
import type { LanguageServer } from '../client/language-server';

const REPORT = Uri.from({ scheme: 'kube-triage-report', path: '/Cluster diagnosis.md' });
/** Shown after a reload of the window, when VS Code restores the preview but the report is gone. */
const NO_REPORT = '# No diagnosis\n\nRun **Kube Triage: Diagnose Cluster** for a new one.';

/**
 * The doctor's report, in VS Code's Markdown preview. The preview can miss a change to its document, so each report has
 * a URI of its own and never changes.
 */
export class DiagnosisDocument implements Disposable {
  /** By query. Kept after a document closes: a preview does not hold it open, and reads it again when shown. */
  private readonly reports = new Map<string, string>();
  private readonly provider = workspace.registerTextDocumentContentProvider(REPORT.scheme, {
    provideTextDocumentContent: ({ query }) => this.reports.get(query) ?? NO_REPORT,
  });
  private runs = 0;

  constructor(private readonly server: LanguageServer) {}

  async run(): Promise<void> {
    const run = ++this.runs;
    const progress = { location: ProgressLocation.Notification, title: 'Diagnosing the cluster' };
    const report = await window.withProgress(progress, async () => (await this.server.start()).sendRequest(diagnose));
    if (run !== this.runs) return;
    const query = String(Date.now());
    this.reports.set(query, report);
    await commands.executeCommand('markdown.showPreview', REPORT.with({ query }));
  }

  dispose(): void {
    this.provider.dispose();
  }
}
