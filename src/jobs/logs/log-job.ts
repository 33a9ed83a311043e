import type { Connection } from '../../cluster/client/connection';
import { ApiError, ConnectionError } from '../../cluster/errors';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { withStaleClient } from '../../diagnostics/health/confirm/discovery';
import { confirmationOf } from '../../diagnostics/health/confirm/rules';
import { type Confirmation, confirmation, withConfirmation } from '../../diagnostics/health/confirmation';
import { passStateToSymptoms } from '../../diagnostics/health/symptoms';
import { assertExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import type { Workspace } from '../../sources/workspace';
import { ClusterReader } from './cluster-reader';
import { manifestLinks } from './manifest-links';
import type { LogContext, Refusals } from './refusals';

interface LogDependencies {
  readonly connection?: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly refusals: Refusals;
}

/** Asks the cluster and the workspace whether what a log says still holds. */
export class LogJob {
  private readonly cluster: ClusterReader;
  /** When each kind that a log complains of was first found to be served. */
  private readonly servedSince = new Map<string, number>();

  constructor(private readonly deps: LogDependencies) {
    this.cluster = new ClusterReader(deps.connection, deps.catalog);
  }

  /** Worst first. Where the cluster cannot be asked, findings stay unverified. */
  async confirm<T extends Finding>(findings: readonly T[], source: LogContext = {}): Promise<T[]> {
    return passStateToSymptoms(await this.confirmEach(findings, source));
  }

  private async confirmEach<T extends Finding>(findings: readonly T[], source: LogContext): Promise<T[]> {
    const explained = await this.deps.refusals.explain(findings, source);
    return Promise.all(
      explained.map(async (finding) => {
        let found = await this.cluster
          .run((cluster) => confirmationOf(finding, cluster, source.pod?.namespace))
          .catch(notConfirmed);
        if (finding.code === 'kind-not-served') found = this.followUpKind(finding, found, !!source.pod);
        const related = found?.state === 'resolved' ? [] : await manifestLinks(finding, this.deps.workspace);
        const linked = related.length > 0 ? { ...finding, related } : finding;
        const confirmed = found ? withConfirmation(linked, found) : linked;
        return finding.symptoms
          ? { ...confirmed, symptoms: await this.confirmEach(finding.symptoms, source) }
          : confirmed;
      }),
    );
  }

  /** Notices a pod that still misses a kind which is served. */
  private followUpKind(
    { facts: { apiVersion, kind } = {}, history }: Finding,
    found: Confirmation = confirmation('unverified'),
    isPodLog: boolean,
  ): Confirmation {
    const key = `${apiVersion ?? ''} ${kind ?? ''}`;
    if (found.state === 'active') this.servedSince.delete(key);
    // Only a pod's log has the kubelet's timestamps, which can be compared with this machine's clock.
    if (found.state !== 'resolved' || !isPodLog) return found;
    const now = Date.now();
    const servedSince = this.servedSince.get(key) ?? now;
    this.servedSince.set(key, servedSince);
    return withStaleClient(found, { lastSeen: history?.lastSeen ?? 0, servedSince, now });
  }
}

function notConfirmed(error: unknown): Confirmation {
  assertExpected(error);
  const cause = error instanceof ConnectionError ? error.finding : error instanceof ApiError ? error : undefined;
  return confirmation('unverified', `The cluster could not be asked${cause ? `: ${cause.message}` : '.'}`);
}
