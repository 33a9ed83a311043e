import { commands, type Disposable, ProgressLocation, Uri, window } from 'vscode';
import { diagnose } from '../protocol';
import { MadeUpDocuments } from './made-up-documents';
import type { Server } from './server';

const REPORT = Uri.from({ scheme: 'kube-triage-report', path: '/Cluster diagnosis.md' });

/** The doctor's report, in VS Code's Markdown preview. */
export class DiagnosisDocument implements Disposable {
  private readonly documents = new MadeUpDocuments(REPORT.scheme);

  constructor(private readonly server: Server) {}

  async run(): Promise<void> {
    // Never the last run's verdict, which may be another cluster's.
    this.documents.write(REPORT, '# Diagnosing the cluster…');
    await commands.executeCommand('markdown.showPreview', REPORT);
    const progress = { location: ProgressLocation.Window, title: 'Diagnosing the cluster' };
    const report = await window.withProgress(progress, async () => (await this.server.start()).sendRequest(diagnose));
    this.documents.write(REPORT, report);
  }

  dispose(): void {
    this.documents.dispose();
  }
}
