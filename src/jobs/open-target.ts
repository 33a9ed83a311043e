import { Connection, type ConnectionOptions } from '../cluster/client/connection';
import { ConnectionError } from '../cluster/errors';
import { ClusterCatalog } from '../cluster/targets/catalog';
import { SavedCatalog } from '../cluster/targets/saved-catalog';
import type { TargetCatalog } from '../cluster/targets/target-catalog';
import { type Diagnosis, skippedStep } from '../diagnostics/connection/diagnosis';
import type { Basis } from '../model/target/discovery';
import type { Finding } from '../model/finding';
import { ExpectedError } from '../model/errors';
import type { SavedTarget } from '../model/target/release';
import { pathOf } from '../sources/files/disk-files';
import { readNamedFile, stampOf } from '../sources/files/text-file';
import type { Workspace } from '../sources/workspace';
import type { Snapshot } from './snapshot/take-snapshot';

export interface TargetOptions extends ConnectionOptions {
  /** No request leaves the process. */
  readonly offline: boolean;
  /** In place of a context. The kubeconfig is then not read. */
  readonly target?: SavedTarget;
}

export interface TargetStatus {
  readonly state: 'connecting' | 'connected' | 'offline' | 'failed';
  readonly context?: string;
  readonly server?: string;
  readonly namespace?: string;
  /** It is a release or a snapshot. */
  readonly isSaved?: boolean;
  /** Why the cluster, or the snapshot, cannot be used. */
  readonly problem?: Finding;
  /** What manifests are checked against. */
  readonly basis?: Basis;
  /** The apiVersions whose schema a check needed and did not get from this cluster. */
  readonly withoutSchema?: readonly string[];
  /** Says which of its objects a check needed and did not get. */
  readonly unread?: string;
}

/**
 * One context, release or snapshot: its connection and its catalog. The jobs stand apart, so that a command loads only
 * those that it runs.
 */
export class OpenTarget {
  readonly catalog: TargetCatalog;
  /** Absent while no request may be sent. */
  readonly connection: Connection | undefined;
  protected readonly lifetime = new AbortController();
  private readonly opened: Connection | ConnectionError | undefined;

  constructor(
    private readonly options: TargetOptions,
    workspace: Workspace,
  ) {
    const { signal } = this.lifetime;
    this.opened = options.target ? undefined : Connection.open(options, signal);
    const cluster = this.opened instanceof ConnectionError ? undefined : this.opened;
    const connection = (this.connection = options.offline ? undefined : cluster);
    this.catalog = options.target
      ? savedCatalogOf(options.target, workspace)
      : new ClusterCatalog({ cluster, connection, signal });
  }

  /** Equal for two instances that would ask the same cluster as the same user. */
  get identity(): string {
    const { opened, options } = this;
    if (!opened) return JSON.stringify(options.target);
    return JSON.stringify([options.offline, opened instanceof Connection ? opened.identity : opened.message]);
  }

  get status(): TargetStatus {
    const basis = this.catalog.discovery?.basis;
    const { offline } = this.options;
    if (!this.opened) return { state: 'offline', problem: this.catalog.problem, basis, isSaved: true };
    if (this.opened instanceof ConnectionError) {
      return { state: offline ? 'offline' : 'failed', problem: this.opened.finding, basis };
    }
    const { context, server, namespace, failure } = this.opened;
    const known = {
      context,
      server,
      namespace,
      basis,
      withoutSchema: this.catalog.unavailable,
      unread: this.catalog.held?.unread,
    };
    if (offline) return { state: 'offline', ...known };
    const problem = failure?.finding ?? this.catalog.problem;
    if (problem) return { state: 'failed', problem, ...known };
    return { state: basis?.source === 'live' ? 'connected' : 'connecting', ...known };
  }

  /** Asks the cluster what it serves. It rejects only for a bug: `status` says how it went. */
  refresh(): Promise<void> {
    return this.catalog.refresh();
  }

  /** Stays current until disposed, and calls back whenever a finding or the status may have changed. */
  watch(onChange: () => void): void {
    if (this.opened instanceof Connection) this.opened.onDidChangeHealth(onChange);
    this.catalog.stores.onDidChange(onChange);
    this.catalog.watch();
  }

  async diagnose(): Promise<Diagnosis> {
    if (this.opened && !this.options.offline) return (await import('./doctor/doctor')).diagnose(this.opened);
    const steps = [skippedStep('Connection', 'Offline mode is on, so no request was sent.')];
    return { context: this.status.context, usable: false, steps };
  }

  /** Rejects if the cluster cannot be used. */
  async snapshot(): Promise<Snapshot> {
    if (!(this.opened instanceof Connection)) throw this.opened ?? new ExpectedError('A snapshot takes a cluster.');
    return (await import('./snapshot/take-snapshot')).takeSnapshot(this.opened, this.catalog);
  }

  dispose(): void {
    this.lifetime.abort();
  }
}

function savedCatalogOf(target: SavedTarget, workspace: Workspace): SavedCatalog {
  if ('kubernetesVersion' in target) return SavedCatalog.ofRelease(target.kubernetesVersion);
  const [path, file] = [pathOf(target.snapshot), workspace.nameOf(target.snapshot)];
  return SavedCatalog.ofSnapshot({ file, stamp: () => stampOf(path), read: () => readNamedFile(path, file) });
}
