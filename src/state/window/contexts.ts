import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { kubeconfigPaths } from '../../cluster/client/kubeconfig/kubeconfig';
import { Triage, type TriageOptions } from '../../jobs/triage';
import { assertExpected } from '../../model/errors';
import type { Workspace } from '../../sources/workspace';
import { Emitter } from './emitter';
import type { Settings } from './settings';

/**
 * The kubeconfig is polled, because a folder watcher misses a file that is created later, replaced, or behind a link.
 */
const KUBECONFIG_POLL_MS = 300;

const MAIN = '';

/** The `Triage` of each context in use. */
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

  /** Lets go of the contexts that nothing uses any more. */
  keepOnly(used: ReadonlySet<Triage>): void {
    for (const [key, triage] of this.inUse) {
      if (key === MAIN || used.has(triage)) continue;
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
    if (key === 'offline') return { ...cluster, offline: true };
    return key === MAIN ? cluster : { ...cluster, context: key.slice('context:'.length) };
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
