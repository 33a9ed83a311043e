import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { AnnotatedTextEdit, type Diagnostic, TextDocumentEdit } from 'vscode-languageserver';
import type { Source } from '../triage/manifests';
import { MANIFEST_EXTENSIONS } from '../workspace/files';
import { coalesce } from './coalesce';
import { diagnosticOf } from './diagnostic';
import type { Host } from './host';
import { sourceOf } from './open-manifests';

const FILES_AT_ONCE = 8;
const PREVIEW = 'preview';

/** Checks and fixes the manifests that are not open, when the user asks. */
export class WorkspaceManifests {
  /** The files that a run found something in. They are kept current until the cluster is switched. */
  private readonly reported = new Set<string>();
  private readonly limit = pLimit(FILES_AT_ONCE);
  private readonly recheck = coalesce((uri: string) => void this.limit(() => this.checkFile(uri)));

  constructor(private readonly host: Host) {
    const recheckAll = (): void => this.reported.forEach(this.recheck);
    host.clusters.onDidChange(recheckAll);
    host.workspace.onDidChange(recheckAll);
    host.buffers.onDidChange((uri) => {
      if (this.reported.has(uri) && !host.buffers.documentOf(uri)) this.recheck(uri);
    });
    host.clusters.onDidSwitch(() => {
      for (const uri of this.reported) this.publish(uri, []);
      this.reported.clear();
    });
  }

  get files(): Iterable<string> {
    return this.reported;
  }

  async checkAll(): Promise<string> {
    const { results, cancelled } = await this.forEachFile('Checking manifests', (uri) => this.checkFile(uri));
    const total = results.reduce((sum, count) => sum + count, 0);
    return `${cancelled ? 'Cancelled. ' : ''}Kube Triage checked ${results.length} files. Findings: ${total}.`;
  }

  async fixAll(): Promise<string> {
    const { results, cancelled } = await this.forEachFile('Working out fixes', async (uri) => {
      const { uri: editorUri = uri, version = null } = this.host.buffers.documentOf(uri) ?? {};
      const source = await this.read(uri);
      const edits = source ? await this.host.clusters.forFile(uri).manifests.fixAll(source) : [];
      const annotated = edits.map(({ range, newText }) => AnnotatedTextEdit.replace(range, newText, PREVIEW));
      return edits.length > 0 ? [TextDocumentEdit.create({ uri: editorUri, version }, annotated)] : [];
    });
    const documentChanges = results.flat();
    if (cancelled) return 'Cancelled. Nothing was changed.';
    if (documentChanges.length === 0) return 'Kube Triage found nothing that it can fix without guessing.';
    const label = 'Safe Kube Triage fixes';
    const changeAnnotations = { [PREVIEW]: { label, needsConfirmation: true } };
    const { applied } = await this.host.connection.workspace.applyEdit({
      label,
      edit: { documentChanges, changeAnnotations },
    });
    return applied ? 'The fixes that you chose are applied.' : 'Nothing was changed.';
  }

  private async forEachFile<T>(
    title: string,
    job: (uri: string) => Promise<T>,
  ): Promise<{ results: T[]; cancelled: boolean }> {
    const progress = await this.host.connection.window.createWorkDoneProgress();
    progress.begin(title, 0, undefined, true);
    try {
      const uris = await this.host.buffers.list(MANIFEST_EXTENSIONS);
      const results: T[] = [];
      const percent = (done: number): number => Math.floor((100 * done) / uris.length);
      await this.limit.map(uris, async (uri) => {
        // Lets keystrokes and the cancellation in.
        await nextTurn();
        if (progress.token.isCancellationRequested) return;
        const done = results.push(await job(uri));
        if (percent(done) > percent(done - 1)) progress.report(percent(done), `${done} of ${uris.length} files`);
      });
      return { results, cancelled: progress.token.isCancellationRequested };
    } finally {
      progress.done();
    }
  }

  /** Resolves to the number of findings. */
  private async checkFile(uri: string): Promise<number> {
    const { clusters } = this.host;
    const [source, triage] = [await this.read(uri), clusters.forFile(uri)];
    const findings = source ? clusters.settings.rated((await triage.manifests.check(source)).findings) : [];
    if (clusters.forFile(uri) !== triage) return 0;
    if (findings.length > 0) this.reported.add(uri);
    if (this.reported.has(uri)) this.publish(uri, findings.map(diagnosticOf));
    return findings.length;
  }

  private async read(uri: string): Promise<Source | undefined> {
    const text = await this.host.buffers.read(uri);
    return text === undefined
      ? undefined
      : sourceOf(this.host, uri, text, this.host.buffers.documentOf(uri)?.languageId);
  }

  private publish(uri: string, diagnostics: Diagnostic[]): void {
    if (!this.host.buffers.documentOf(uri)) void this.host.connection.sendDiagnostics({ uri, diagnostics });
  }
}
