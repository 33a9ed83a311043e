import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { Emitter } from 'vscode-languageserver';
import { kubeconfigPaths } from '../cluster/client/kubeconfig/kubeconfig';
import { Triage, type TriageOptions } from '../jobs/triage';
import type { Workspace } from '../sources/workspace';
import type { Settings } from './settings';

/** Polling a few paths sees what a folder watcher misses: a file that is created later, replaced, or behind a link. */
const KUBECONFIG_POLL_MS = 300;

const MAIN = '';

/** The `Triage` of each context in use. */
export class Clusters {
  private readonly inUse = new Map<string, Triage>();
  private readonly changes = new Emitter<void>();
  private readonly switches = new Emitter<void>();
  /** A verdict or a status may have changed. */
  readonly onDidChange = this.changes.event;
  /** A `Triage` was replaced, so whatever it answered must go. */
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

  /** Asks again if the cluster that was chosen is replaced meanwhile, so neither its answer nor its abort is shown. */
  async ask<T>(choose: () => Triage, question: (triage: Triage) => Promise<T>): Promise<T> {
    const triage = choose();
    const answer = question(triage);
    await Promise.allSettled([answer]);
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
    return triage;
  }

  private optionsOf(key: string): TriageOptions {
    const { cluster } = this.current;
    if (key === 'offline') return { ...cluster, offline: true };
    return key === MAIN ? cluster : { ...cluster, context: key.slice('context:'.length) };
  }

  private readonly kubeconfigChanged = (now: Stats, before: Stats): void => {
    // A file that does not exist is reported once at the start, unchanged.
    if (now.ctimeMs !== before.ctimeMs) this.reopen({ failed: true });
  };

  /** A login that writes to the kubeconfig must not start another, so a context that works and is unchanged stays. */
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
