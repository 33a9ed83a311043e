import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { kubeconfigPaths } from '../../cluster/client/kubeconfig/kubeconfig';
import type { TriageOptions } from '../../jobs/manifest-triage';
import { Triage } from '../../jobs/triage';
import { assertExpected } from '../../model/errors';
import type { SavedTarget } from '../../model/target/release';
import { foldersAbove, resolveIn } from '../../sources/files/uris';
import type { Workspace } from '../../sources/workspace';
import { Emitter } from './emitter';
import type { Settings } from './settings';

/**
 * The kubeconfig is polled, because a folder watcher misses a file that is created later, replaced, or behind a link.
 */
const KUBECONFIG_POLL_MS = 300;

const MAIN = '';
const SAVED = 'saved:';

/** The `Triage` of each context, release and snapshot in use. */
export class Contexts {
  private readonly inUse = new Map<string, Triage>();
  private readonly changes = new Emitter();
  private readonly switches = new Emitter();
  private readonly renders = new Emitter();
  /** A chart or a kustomization has been rendered and judged anew. */
  readonly onDidRender = this.renders.event;
  /** Findings or a status may have changed. */
  readonly onDidChange = this.changes.event;
  /** A `Triage` was replaced, so everything that came from the old one must be dropped. */
  readonly onDidSwitch = this.switches.event;
  private watched: readonly string[] = [];

  constructor(
    private readonly workspace: Workspace,
    private current: Settings,
  ) {
    this.watchKubeconfig();
  }

  get settings(): Settings {
    return this.current;
  }

  /** The context that the settings choose, else kubectl's. */
  get main(): Triage {
    return this.open(MAIN);
  }

  named(context: string): Triage {
    return context === this.main.status.context ? this.main : this.open(`context:${context}`);
  }

  /** What the file is checked against. */
  targetOf(uri: string): Triage {
    return this.savedTargetOf(uri) ?? this.forFile(uri);
  }

  /** The cluster in which the file's objects are looked for. */
  forFile(uri: string): Triage {
    const context = this.current.contextOf(this.workspace.nameOf(uri));
    if (context === undefined) return this.main;
    return context === 'offline' ? this.open('offline') : this.named(context);
  }

  /**
   * If the chosen `Triage` is replaced before it answers, its answer or expected failure is dropped and the new one is
   * asked.
   */
  async ask<T>(choose: () => Triage, question: (triage: Triage) => Promise<T>): Promise<T> {
    const triage = choose();
    const answer = question(triage);
    await answer.catch(assertExpected);
    return [...this.inUse.values()].includes(triage) ? answer : this.ask(choose, question);
  }

  configure(settings: Settings): void {
    this.current = settings;
    this.watchKubeconfig();
    this.reopen({ failed: false });
    this.changes.fire();
  }

  /** Reads again each snapshot that has changed on disk. */
  refreshSaved(): void {
    for (const [key, triage] of this.inUse) if (key.startsWith(SAVED)) void triage.refresh();
  }

  /** A settings file or a baseline has changed. */
  projectChanged(): void {
    this.changes.fire();
  }

  /** Lets go of the contexts that nothing uses any more. A release or a snapshot holds no connection, and stays. */
  keepOnly(used: ReadonlySet<Triage>): void {
    for (const [key, triage] of this.inUse) {
      if (key === MAIN || key.startsWith(SAVED) || used.has(triage)) continue;
      triage.dispose();
      this.inUse.delete(key);
    }
  }

  /** When the user asks, a context that has failed starts afresh, so its credential plugin runs again. */
  refresh(byUser: boolean): void {
    this.reopen({ failed: byUser });
    for (const triage of this.inUse.values()) void triage.refresh();
  }

  /** The user may have installed a renderer or fetched a dependency, which no watched file shows. */
  retryRenderings(): void {
    for (const { manifests } of this.inUse.values()) manifests.renderings.retryUnchecked();
  }

  dispose(): void {
    for (const path of this.watched) unwatchFile(path, this.kubeconfigChanged);
    for (const triage of this.inUse.values()) triage.dispose();
  }

  /** The editor's settings win over the project's, and a context that was asked for does too. */
  private savedTargetOf(uri: string): Triage | undefined {
    const { workspace, current } = this;
    const { kubernetesVersion, snapshot, cluster } = current;
    const context = current.contextOf(workspace.nameOf(uri));
    if (context !== undefined && context !== 'offline') return undefined;
    const roots = workspace.files.roots.map((root) => root.replace(/\/$/, ''));
    const root = foldersAbove(uri).find((folder) => roots.includes(folder)) ?? roots[0] ?? 'file://';
    const saved = (target: SavedTarget | undefined): Triage | undefined =>
      target && this.open(SAVED + JSON.stringify(target));
    if (snapshot !== undefined) return saved({ snapshot: resolveIn(root, snapshot) });
    if (kubernetesVersion !== undefined) return saved({ kubernetesVersion });
    const isAskedFor = cluster.context !== undefined && context === undefined;
    return isAskedFor ? undefined : saved(workspace.projects.of(uri)?.targetOf(uri));
  }

  private open(key: string): Triage {
    return this.inUse.get(key) ?? this.use(key, new Triage(this.optionsOf(key), this.workspace));
  }

  private use(key: string, triage: Triage): Triage {
    this.inUse.set(key, triage);
    triage.watch(() => {
      if (this.inUse.get(key) === triage) this.changes.fire();
    });
    triage.manifests.renderings.stores.onDidChange(() => {
      if (this.inUse.get(key) === triage) this.renders.fire();
    });
    return triage;
  }

  private optionsOf(key: string): TriageOptions {
    const { cluster } = this.current;
    const options = { ...cluster, savedTargetOf: (uri: string) => this.savedTargetOf(uri) };
    if (key.startsWith(SAVED)) return { ...options, target: JSON.parse(key.slice(SAVED.length)) as SavedTarget };
    if (key === 'offline') return { ...options, offline: true };
    // A file that the settings give to a context is judged there in all its renderings.
    return key === MAIN ? options : { ...cluster, context: key.slice('context:'.length) };
  }

  private readonly kubeconfigChanged = (now: Stats, before: Stats): void => {
    // For a file that does not exist, Node calls this once at the start, though nothing has changed.
    if (now.ctimeMs !== before.ctimeMs) this.reopen({ failed: true });
  };

  /**
   * Replaces each context whose cluster or user has changed and, if `failed` is set, each that has failed. The others
   * stay: a credential plugin may write to the kubeconfig, and that must not cause another login.
   */
  private reopen({ failed }: { failed: boolean }): void {
    let switched = false;
    for (const [key, old] of this.inUse) {
      const fresh = new Triage(this.optionsOf(key), this.workspace);
      if (fresh.identity === old.identity && !(failed && old.status.state === 'failed')) {
        fresh.dispose();
        continue;
      }
      this.use(key, fresh);
      old.dispose();
      switched = true;
    }
    if (switched) this.switches.fire();
  }

  private watchKubeconfig(): void {
    for (const path of this.watched) unwatchFile(path, this.kubeconfigChanged);
    this.watched = kubeconfigPaths(this.current.cluster);
    for (const path of this.watched)
      watchFile(path, { interval: KUBECONFIG_POLL_MS, persistent: false }, this.kubeconfigChanged);
  }
}
