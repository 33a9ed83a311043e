import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Diagnostic } from 'vscode-languageserver';
import { plural } from '../diagnostics/text/plural';
import { MANIFEST_EXTENSIONS } from '../sources/files/files';
import { foldersAbove } from '../sources/files/uris';
import type { SourceFile } from '../sources/plain/documents';
import { coalesce } from './coalesce';
import { diagnosticOf } from './diagnostic';
import type { Host } from './host';
import { safeFixes, sourceOf } from './open-manifests';
import { type FileChange, PendingEdit } from './workspace-edit';

const FILES_AT_ONCE = 8;

/** Checks and fixes the manifests that are not open, when the user asks. */
export class WorkspaceManifests {
  /** The files that a run found something in. They are kept current until the cluster is switched. */
  private readonly reported = new Set<string>();
  /** Those above them: a folder that is deleted, or leaves the workspace, is reported without its files. */
  private readonly folders = new Set<string>();
  private readonly limit = pLimit(FILES_AT_ONCE);
  private readonly recheck = coalesce((uri: string) => void this.limit(() => this.checkFile(uri)));
  private switches = 0;

  constructor(private readonly host: Host) {
    const recheckAll = (): void => this.reported.forEach(this.recheck);
    host.clusters.onDidChange(recheckAll);
    host.workspace.onDidChange(recheckAll);
    host.buffers.onDidChange((changed) => {
      if (host.buffers.documentOf(changed)) return;
      if (this.reported.has(changed)) this.recheck(changed);
      else if (this.folders.has(changed.replace(/\/$/, ''))) recheckAll();
    });
    host.clusters.onDidSwitch(() => {
      this.switches++;
      for (const uri of this.reported) this.publish(uri, []);
      this.reported.clear();
    });
  }

  get files(): Iterable<string> {
    return this.reported;
  }

  async checkAll(): Promise<string> {
    const { results, cut } = await this.forEachFile('Checking manifests', (uri) => this.checkFile(uri));
    const total = results.reduce((sum, count) => sum + count, 0);
    return cut ?? `Kube Triage checked ${plural(results.length, 'file')}: ${plural(total, 'finding')}.`;
  }

  async fixAll(): Promise<string> {
    const edit = new PendingEdit(this.host);
    const { results, cut } = await this.forEachFile('Working out fixes', async (uri): Promise<FileChange> => {
      const source = await this.read(uri);
      return [uri, source ? await safeFixes(this.host, source) : []];
    });
    if (cut) return `${cut} Nothing was changed.`;
    const changes = results.filter(([, edits]) => edits.length > 0);
    if (changes.length === 0) return 'Kube Triage found nothing that it can fix without guessing.';
    const { applied } = await edit.apply('Safe Kube Triage fixes', changes, { preview: true });
    return applied ? 'The fixes that you chose are applied.' : 'Nothing was changed.';
  }

  /** `cut` says why the run ended early. */
  private async forEachFile<T>(
    title: string,
    job: (uri: string) => Promise<T>,
  ): Promise<{ results: T[]; cut: string | undefined }> {
    const { switches } = this;
    const progress = await this.host.connection.window.createWorkDoneProgress();
    const cut = (): string | undefined => {
      if (this.switches !== switches) return 'Stopped, because the cluster was switched.';
      return progress.token.isCancellationRequested ? 'Cancelled.' : undefined;
    };
    const results: T[] = [];
    const run = async (): Promise<void> => {
      const uris = await this.host.buffers.list(MANIFEST_EXTENSIONS);
      const percent = (done: number): number => Math.floor((100 * done) / uris.length);
      await this.limit.map(uris, async (uri) => {
        // Lets keystrokes and the cancellation in.
        await nextTurn();
        if (cut()) return;
        const done = results.push(await job(uri));
        if (!cut() && percent(done) > percent(done - 1))
          progress.report(percent(done), `${done} of ${uris.length} files`);
      });
    };
    progress.begin(title, 0, undefined, true);
    // A cancellation does not wait for the files that wait for a silent cluster.
    const cancelled = new Promise((resolve) => progress.token.onCancellationRequested(resolve));
    await Promise.race([run(), cancelled]).finally(() => progress.done());
    return { results, cut: cut() };
  }

  /** Resolves to the number of findings. */
  private async checkFile(uri: string): Promise<number> {
    const { buffers, clusters } = this.host;
    const { switches } = this;
    const belongs =
      buffers.documentOf(uri) !== undefined || buffers.roots.some((root) => uri.startsWith(root.replace(/\/?$/, '/')));
    const source = belongs ? await this.read(uri) : undefined;
    const checked =
      source &&
      (await clusters.ask(
        () => clusters.forFile(uri),
        ({ manifests }) => manifests.check(source),
      ));
    if (this.switches !== switches) return 0;
    const findings = clusters.settings.rated(checked?.findings ?? []);
    if (findings.length > 0) {
      this.reported.add(uri);
      for (const folder of foldersAbove(uri)) this.folders.add(folder);
    }
    if (this.reported.has(uri)) this.publish(uri, findings.map(diagnosticOf));
    return findings.length;
  }

  private async read(uri: string): Promise<SourceFile | undefined> {
    const text = await this.host.buffers.read(uri);
    return text === undefined
      ? undefined
      : sourceOf(this.host, uri, text, this.host.buffers.documentOf(uri)?.languageId);
  }

  private publish(uri: string, diagnostics: Diagnostic[]): void {
    if (!this.host.buffers.documentOf(uri)) void this.host.connection.sendDiagnostics({ uri, diagnostics });
  }
}
