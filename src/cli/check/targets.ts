import { resolve } from 'node:path';
import { allOf } from '../../diagnostics/text/lists';
import type { TargetStatus } from '../../jobs/open-target';
import { ManifestTriage } from '../../jobs/manifest-triage';
import { ExpectedError } from '../../model/errors';
import { type Basis, describeBasis, describeNearest } from '../../model/target/discovery';
import type { SavedTarget } from '../../model/target/release';
import { uriOf } from '../../sources/files/disk-files';
import type { Workspace } from '../../sources/workspace';
import { causeOf } from '../io/failures';
import { notice } from '../io/terminal';
import type { CheckFlags } from './flags';

const CLUSTER = 'cluster';

/** What each file of a `check` is judged against: what a flag names, else what its settings do, else the context. */
export class Targets {
  private readonly inUse = new Map<string, ManifestTriage>();
  private readonly flagged: SavedTarget | undefined;

  constructor(
    private readonly flags: CheckFlags,
    private readonly workspace: Workspace,
  ) {
    const { kubernetesVersion, snapshot, context } = flags;
    if (kubernetesVersion !== undefined) this.flagged = { kubernetesVersion };
    if (snapshot !== undefined) this.flagged = { snapshot: uriOf(resolve(snapshot)) };
    if (this.flagged && context !== undefined) {
      const flag = snapshot === undefined ? '--kubernetes-version' : '--snapshot';
      throw new ExpectedError(`${flag} takes the place of a cluster, so it cannot be used with --context.`);
    }
  }

  /** Absent if no file is checked against it. */
  get cluster(): ManifestTriage | undefined {
    return this.inUse.get(CLUSTER);
  }

  get bases(): Basis[] {
    return [...this.inUse.values()].flatMap(({ status }) => status.basis ?? []);
  }

  /** Why the cluster cannot be used, though it is needed. */
  get whyUnusable(): string | undefined {
    if (!this.cluster) return undefined;
    const { problem, state } = this.cluster.status;
    const { context, kubeconfig, serverDryRun } = this.flags;
    const named = context !== undefined || kubeconfig !== undefined;
    const needed = named || serverDryRun === true || (state !== 'offline' && problem?.code !== 'no-kubeconfig');
    return problem && needed ? causeOf(problem) : undefined;
  }

  get description(): string {
    return allOf(this.bases.map(describeBasis));
  }

  of(uri: string): ManifestTriage {
    const target = this.savedTargetOf(uri);
    const key = target ? JSON.stringify(target) : CLUSTER;
    const { kubeconfig, context, namespace, offline = false } = this.flags;
    const savedTargetOf = (other: string): ManifestTriage | undefined => this.savedTargetOf(other) && this.of(other);
    const triage =
      this.inUse.get(key) ??
      new ManifestTriage({ kubeconfig, context, namespace, offline, target, savedTargetOf }, this.workspace);
    this.inUse.set(key, triage);
    return triage;
  }

  /** Says what the files will be checked against. Rejects if one of those cannot be had, even from the cache. */
  async open(uris: readonly string[]): Promise<void> {
    const all = [...new Set(uris.map((uri) => this.of(uri)))];
    await Promise.all(all.map((triage) => triage.refresh()));
    const statuses = all.map(({ status }) => status);
    const damaged = statuses.find(({ isSaved, problem }) => isSaved && problem)?.problem;
    if (damaged) throw new ExpectedError(damaged.message);
    if (this.whyUnusable && this.cluster?.status.basis?.source !== 'cache') throw new ExpectedError(this.whyUnusable);
    statuses.forEach(noticeBasis);
  }

  dispose(): void {
    for (const triage of this.inUse.values()) triage.dispose();
  }

  private savedTargetOf(uri: string): SavedTarget | undefined {
    const asksForCluster = this.flags.context !== undefined || this.flags.serverDryRun === true;
    return asksForCluster ? undefined : (this.flagged ?? this.workspace.projects.of(uri)?.targetOf(uri));
  }
}

function noticeBasis({ basis, problem }: TargetStatus): void {
  const approximation = basis && describeNearest(basis);
  if (approximation) notice(approximation);
  if (basis?.source !== 'cache' && basis?.source !== 'bundled') return;
  const why = problem?.code === 'no-kubeconfig' ? 'There is no kubeconfig. ' : '';
  notice(
    `${why}Checking against ${describeBasis(basis)}${basis.source === 'bundled' ? '; custom kinds are unchecked' : ''}.`,
  );
}
