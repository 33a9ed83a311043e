import type { Connection } from '../../cluster/client/connection';
import { ApiError, ConnectionError } from '../../cluster/errors';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import { withStaleClient } from '../../diagnostics/health/confirm/discovery';
import { confirmationOf } from '../../diagnostics/health/confirm/rules';
import { type Confirmation, confirmation, withConfirmation } from '../../diagnostics/health/confirmation';
import { passStateToSymptoms } from '../../diagnostics/health/symptoms';
import { assertExpected } from '../../model/errors';
import type { Finding, RelatedLocation } from '../../model/finding';
import type { Workspace } from '../../sources/workspace';
import { ClusterReader } from './cluster-reader';
import type { LogContext, Refusals } from './refusals';

const RELATED_LIMIT = 50;

interface LogDependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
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
        let found = await this.cluster.run((cluster) => confirmationOf(finding, cluster)).catch(notConfirmed);
        if (finding.code === 'kind-not-served') found = await this.followUpKind(finding, found, !!source.pod);
        const confirmed = found ? withConfirmation(finding, found) : finding;
        return finding.symptoms
          ? { ...confirmed, symptoms: await this.confirmEach(finding.symptoms, source) }
          : confirmed;
      }),
    );
  }

  /** Links the manifests that use a kind which is not served, and notices a pod that still misses one which is. */
  private async followUpKind(
    { facts: { apiVersion, kind } = {}, history }: Finding,
    found: Confirmation = confirmation('unverified'),
    isPodLog: boolean,
  ): Promise<Confirmation> {
    const key = `${apiVersion ?? ''} ${kind ?? ''}`;
    if (found.state === 'active') this.servedSince.delete(key);
    if (found.state !== 'resolved') return { ...found, related: await this.manifestsUsing(apiVersion, kind) };
    // Only a pod's log has the kubelet's timestamps, which can be compared with this machine's clock.
    if (!isPodLog) return found;
    const now = Date.now();
    const servedSince = this.servedSince.get(key) ?? now;
    this.servedSince.set(key, servedSince);
    return withStaleClient(found, { lastSeen: history?.lastSeen ?? 0, servedSince, now });
  }

  private async manifestsUsing(apiVersion: string | undefined, kind: string | undefined): Promise<RelatedLocation[]> {
    const objects = apiVersion && kind ? await this.deps.workspace.objects([kind]) : [];
    return objects
      .filter((object) => object.apiVersion === apiVersion)
      .slice(0, RELATED_LIMIT)
      .map(({ origin }) => {
        const { uri, range } = origin.locate(['apiVersion'], 'value');
        return { uri, range, message: `This ${kind ?? ''} uses ${apiVersion ?? ''}.` };
      });
  }
}

function notConfirmed(error: unknown): Confirmation {
  assertExpected(error);
  const cause = error instanceof ConnectionError ? error.finding : error instanceof ApiError ? error : undefined;
  return confirmation('unverified', `The cluster could not be asked${cause ? `: ${cause.message}` : '.'}`);
}
