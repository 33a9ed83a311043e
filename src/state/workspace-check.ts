import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { ObjectCount } from '../jobs/check/summary';
import { isInstallCode } from '../model/codes';
import { isExpected, surfaceIfBug } from '../model/errors';
import type { Finding } from '../model/finding';
import { MANIFEST_EXTENSIONS } from '../sources/files/files';
import { foldersAbove } from '../sources/files/uris';
import type { SourceFile } from '../sources/plain/documents';
import { coalesce } from './window/coalesce';
import type { Dependencies } from './window/dependencies';
import type { FileChange, VersionedEdits } from './window/documents';
import type { FindingsListener } from './window/findings';
import { safeFixes, sourceOf } from './open-manifests';
import { declaresRendering, uncheckedNotes } from './unchecked-notes';

const FILES_AT_ONCE = 8;
/** A checkout or a build touches many files, and the folders are listed once for all of them. */
const RELIST_MS = 300;

export interface Progress {
  /** Cancels the run. */
  readonly signal: AbortSignal;
  report(done: number, total: number): void;
}

/** How a run over the workspace's manifests went. */
export interface WorkspaceRun<Result> {
  /** One for each file that was done. */
  readonly results: readonly Result[];
  /** How many files were skipped because of a bug. */
  readonly skipped: number;
  /** Why the run ended early, if it did. */
  readonly stopped?: 'cancelled' | 'switched';
}

interface Tally {
  readonly count: ObjectCount;
  /** Why whole files were not checked, each reason once. */
  readonly faults: Set<string>;
}

/** Checks and fixes all the manifests in the workspace, open or not, when the user asks. */
export class WorkspaceCheck {
  /** The files that a run found something in. They are kept current. */
  private readonly reported = new Set<string>();
  /** All the manifests, once a check has run to its end. Each is checked again when it changes, and on a switch. */
  private listed: ReadonlySet<string> | undefined;
  private relisting: NodeJS.Timeout | undefined;
  /**
   * The folders above those files. When a folder is deleted or leaves the workspace, the editor names only the folder.
   */
  private readonly folders = new Set<string>();
  /** Those of them that take part in a rendering, which a change to any other file may affect. */
  private readonly rendered = new Set<string>();
  /** Those with a broken link, which an object in any other file may mend. */
  private readonly linked = new Set<string>();
  private readonly limit = pLimit(FILES_AT_ONCE);
  private readonly recheck = coalesce((uri: string) => void this.limit(() => this.checkFile(uri)));
  private switches = 0;

  constructor(
    private readonly deps: Dependencies,
    private readonly onFindings: FindingsListener,
  ) {
    const { documents, workspace, contexts } = deps;
    const recheckAll = (): void => this.reported.forEach(this.recheck);
    contexts.onDidChange(recheckAll);
    workspace.onDidChange(recheckAll);
    workspace.members.stores.onDidChange(() => this.linked.forEach(this.recheck));
    const recheckRendered = (): void => this.rendered.forEach(this.recheck);
    contexts.onDidRender(recheckRendered);
    // A file that a chart reads with `.Files` is rendered only as it is on disk.
    documents.onDidSave(recheckRendered);
    documents.onDidChangeFile((changed) => {
      if (documents.ofFile(changed)) return;
      recheckRendered();
      this.relistSoon();
      if (this.reported.has(changed) || this.listed?.has(changed)) this.recheck(changed);
      else if (this.folders.has(changed.replace(/\/$/, ''))) recheckAll();
    });
    contexts.onDidSwitch(() => {
      this.switches++;
      for (const uri of this.reported) this.publish(uri, []);
      this.reported.clear();
      this.rendered.clear();
      this.linked.clear();
      this.listed?.forEach(this.recheck);
    });
  }

  get files(): Iterable<string> {
    return this.reported;
  }

  /** Shows the findings of these files too, and keeps them current. */
  include(uris: readonly string[]): void {
    for (const uri of uris) if (!this.rendered.has(uri)) this.recheck(uri);
  }

  /** The result for a file is the number of its findings. */
  async checkAll(progress: Progress): Promise<WorkspaceRun<number> & Tally> {
    const tally: Tally = { count: new ObjectCount(), faults: new Set() };
    const listed = new Set<string>();
    const run = await this.forEachFile(progress, (uri) => {
      listed.add(uri);
      return this.checkFile(uri, tally);
    });
    if (!run.stopped) this.listed = listed;
    return { ...run, ...tally };
  }

  /** Works out the safe fixes of each file, and applies none. */
  async fixAll(progress: Progress): Promise<WorkspaceRun<VersionedEdits>> {
    const withVersion = this.deps.documents.pinVersions();
    const run = await this.forEachFile(progress, async (uri): Promise<FileChange> => {
      const source = await this.read(uri);
      return [uri, source ? await safeFixes(this.deps, source) : []];
    });
    return { ...run, results: run.results.map(withVersion) };
  }

  dispose(): void {
    clearTimeout(this.relisting);
    this.listed = undefined;
  }

  /** Checks the files that are new. Only a listing shows what a renamed folder holds, and what git ignores. */
  private relistSoon(): void {
    if (!this.listed) return;
    const relist = async (): Promise<void> => {
      const uris = await this.deps.documents.list(MANIFEST_EXTENSIONS);
      if (!this.listed) return;
      for (const uri of uris) if (!this.listed.has(uri)) this.recheck(uri);
      this.listed = new Set(uris);
    };
    this.relisting = this.relisting?.refresh() ?? setTimeout(() => void relist(), RELIST_MS).unref();
  }

  private async forEachFile<T>(progress: Progress, job: (uri: string) => Promise<T>): Promise<WorkspaceRun<T>> {
    const { switches } = this;
    const stopped = (): WorkspaceRun<T>['stopped'] => {
      if (this.switches !== switches) return 'switched';
      return progress.signal.aborted ? 'cancelled' : undefined;
    };
    const results: T[] = [];
    let skipped = 0;
    const run = async (): Promise<void> => {
      const uris = await this.deps.documents.list(MANIFEST_EXTENSIONS);
      await this.limit.map(uris, async (uri) => {
        // Lets keystrokes and a cancellation be handled between files.
        await nextTurn();
        if (stopped()) return;
        try {
          results.push(await job(uri));
        } catch (error) {
          if (isExpected(error)) throw error;
          surfaceIfBug(error);
          skipped++;
        }
        if (!stopped()) progress.report(results.length + skipped, uris.length);
      });
    };
    // A cancellation ends the run at once, even while files are waiting for a cluster that does not answer.
    await Promise.race([run(), once(progress.signal, 'abort')]);
    return { results, skipped, stopped: stopped() };
  }

  /** Resolves to the number of findings. */
  private async checkFile(uri: string, tally?: Tally): Promise<number> {
    const { documents, contexts, project } = this.deps;
    const { switches } = this;
    const belongs =
      documents.ofFile(uri) !== undefined || documents.roots.some((root) => uri.startsWith(root.replace(/\/?$/, '/')));
    const source = belongs ? await this.read(uri) : undefined;
    if (source) await project.ready(uri);
    const fault = source && project.whyUnchecked(uri);
    if (fault) tally?.faults.add(fault.title ?? fault.message);
    const checked =
      source && !fault
        ? await contexts.ask(
            () => contexts.targetOf(uri),
            ({ manifests }) => manifests.check(source),
          )
        : undefined;
    if (this.switches !== switches) return 0;
    // A chart's or an overlay's own file says once that it was not rendered.
    const renderings = checked?.renderings.map(({ rendering }) => rendering) ?? [];
    const notes = uncheckedNotes(uri, checked?.unchecked ?? [], declaresRendering(uri, renderings));
    const findings = project.shown(uri, [...(checked?.findings ?? []), ...notes]);
    if (checked) tally?.count.add(uri, checked);
    tally?.count.noteReported(uri, findings);
    if (findings.length > 0) {
      this.reported.add(uri);
      for (const folder of foldersAbove(uri)) this.folders.add(folder);
    }
    if (findings.length > 0 && renderings.length > 0) this.rendered.add(uri);
    else this.rendered.delete(uri);
    if (findings.some(({ code }) => isInstallCode(code))) this.linked.add(uri);
    else this.linked.delete(uri);
    if (this.reported.has(uri)) this.publish(uri, findings);
    // No run lists a chart's helpers, but a rendering can fail in them.
    const isHelper = (other: string): boolean => other.endsWith('.tpl');
    if (!isHelper(uri)) this.include(checked?.elsewhere.filter(isHelper) ?? []);
    return findings.length;
  }

  private async read(uri: string): Promise<SourceFile | undefined> {
    const text = await this.deps.documents.read(uri);
    return text === undefined ? undefined : sourceOf(this.deps, uri, text);
  }

  /** The findings of an open file come from `OpenManifests`. */
  private publish(uri: string, findings: readonly Finding[]): void {
    if (!this.deps.documents.ofFile(uri)) this.onFindings(uri, findings);
  }
}
