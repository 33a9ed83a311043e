import { assertExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { type Levels, withLevels } from '../../model/findings/levels';
import { Store, StoreGroup } from '../../model/store';
import { type BaselineEntry, isAcceptedBy, parseBaseline } from '../../model/stored/baseline';
import { pathOf } from '../../sources/files/disk-files';
import { readNamedFile, stampOf } from '../../sources/files/text-file';
import { foldersAbove } from '../../sources/files/uris';
import { describeFault } from '../../sources/project/project';
import { isSettingsFile } from '../../sources/project/settings-file';
import type { Workspace } from '../../sources/workspace';
import type { Contexts } from './contexts';
import type { Documents } from './documents';

/** Not every editor reports a change on disk, and none does above its workspace folder. */
const POLL_MS = 2000;

/** What the project's settings file, snapshots and baseline mean for the findings that are shown. It follows them. */
export class ProjectState {
  private readonly stores = new StoreGroup();
  /** By URI: its entries by id, or why it cannot be used. */
  private readonly baselines = new Store({ group: this.stores, load: (uri: string) => this.readBaseline(uri) });
  private stamps = '';
  private readonly timer: NodeJS.Timeout;

  constructor(
    documents: Documents,
    private readonly workspace: Workspace,
    private readonly contexts: Contexts,
  ) {
    documents.onDidChangeFile((uri) => {
      if (isSettingsFile(uri) || uri.endsWith('.json')) this.look(foldersAbove(uri).slice(0, 1));
    });
    documents.onDidSave(({ canonicalUri: uri }) => this.look(foldersAbove(uri).slice(0, 1)));
    this.stores.onDidChange(() => contexts.projectChanged());
    const inUse = (): string[] => [
      ...workspace.projects.known.map(({ folder }) => folder),
      ...documents.ofKind('manifest').flatMap(({ canonicalUri }) => foldersAbove(canonicalUri)),
    ];
    this.timer = setInterval(() => this.look([...new Set(inUse())]), POLL_MS).unref();
  }

  /** Takes in what has changed. Settings files are looked for in these folders, or in all that hold a known file. */
  look(folders?: readonly string[]): void {
    const { workspace, contexts } = this;
    const changed = workspace.projects.reload(folders);
    for (const uri of changed) workspace.changed(uri);
    contexts.refreshSaved();
    const stamps = this.baselines.keys.map((uri) => stampOf(pathOf(uri))).join();
    if (changed.length === 0 && stamps === this.stamps) return;
    this.stamps = stamps;
    void this.baselines.reload();
    contexts.projectChanged();
  }

  /** The editor's settings win over the project's. */
  levelsOf(uri: string): Levels {
    return new Map([...(this.workspace.projects.of(uri)?.levelsOf(uri) ?? []), ...this.contexts.settings.levels]);
  }

  /** Resolves when `shown` and `whyUnchecked` have all that they need. */
  async ready(uri: string): Promise<void> {
    const baseline = this.workspace.projects.of(uri)?.baseline;
    const target = this.contexts.targetOf(uri);
    await Promise.all([baseline && this.baselines.get(baseline), target.status.isSaved && target.refresh()]);
  }

  /** At their levels, less those that the baseline accepts. None while that is being read. */
  shown(uri: string, findings: readonly Finding[]): Finding[] {
    const { projects } = this.workspace;
    const levelled = withLevels(findings, this.levelsOf(uri));
    const baseline = projects.of(uri)?.baseline;
    if (baseline === undefined) return levelled;
    const accepted = this.baselines.peek(baseline);
    if (typeof accepted === 'string') return levelled;
    return accepted ? levelled.filter((one) => !isAcceptedBy(accepted.get(projects.idOf(uri, one.id)), one)) : [];
  }

  /** To check the file all the same would be to check it against something that the team did not choose. */
  whyUnchecked(uri: string): Finding | undefined {
    const { workspace, contexts } = this;
    if (isSettingsFile(uri)) return undefined;
    const { fault, baseline } = workspace.projects.of(uri) ?? {};
    const { isSaved, problem } = contexts.targetOf(uri).status;
    const accepted = baseline === undefined ? undefined : this.baselines.peek(baseline);
    const why = [
      fault && describeFault(fault, (other) => workspace.nameOf(other)),
      isSaved && problem?.message,
      accepted,
    ].find((one) => typeof one === 'string');
    if (why === undefined) return undefined;
    return {
      id: idOf(why),
      code: 'settings-invalid',
      severity: 'warning',
      title: why,
      message: `This file is not checked. ${why}`,
      range: { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } },
      related: fault?.range && [{ uri: fault.uri, range: fault.range, message: fault.message }],
    };
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private async readBaseline(uri: string): Promise<ReadonlyMap<string, BaselineEntry> | string> {
    const name = this.workspace.nameOf(uri);
    try {
      return await parseBaseline(name, readNamedFile(pathOf(uri), name));
    } catch (error) {
      assertExpected(error);
      return error.message;
    }
  }
}
