import type { Connection } from '../../cluster/client/connection';
import { ApiError, ConnectionError } from '../../cluster/errors';
import { judgeApiService, judgeNamespace, judgePod, judgeWebhook } from '../../cluster/objects/verdicts';
import { RecentAnswers } from '../../cluster/recent-answers';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import {
  confirmAggregatedApi,
  confirmKind,
  confirmResourceType,
  withStaleClient,
} from '../../diagnostics/health/confirm/discovery';
import {
  type Confirmation,
  confirmation,
  passStateToSymptoms,
  withConfirmation,
} from '../../diagnostics/health/confirmation';
import type { Discovery } from '../../model/discovery';
import type { Finding, RelatedPlace } from '../../model/finding';
import type { Workspace } from '../../sources/workspace';
import { Lines } from '../../yaml/text';
import { nodeAt } from '../../yaml/tree';
import type { LogSource, Refusals } from './refusals';

const RELATED_LIMIT = 50;

interface LogDependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
  readonly refusals: Refusals;
}

/** Asks the cluster and the workspace whether what a log says still holds. */
export class LogJob {
  /** A dead webhook shows in the logs of many operators at once. */
  private readonly recent = new RecentAnswers<Confirmation | undefined>(() => 500);
  /** When each kind that a log complains of was first found to be served. */
  private readonly servedSince = new Map<string, number>();

  constructor(private readonly deps: LogDependencies) {}

  /** Worst first. Where the cluster cannot be asked, findings stay unverified. */
  async confirm<T extends Finding>(findings: readonly T[], source: LogSource = {}): Promise<T[]> {
    return passStateToSymptoms(await this.judgeAll(findings, source));
  }

  private async judgeAll<T extends Finding>(findings: readonly T[], source: LogSource): Promise<T[]> {
    const explained = await this.deps.refusals.explain(findings, source);
    return Promise.all(
      explained.map(async (finding) => {
        const found = await this.judge(finding, source).catch(notConfirmed);
        const judged = found ? withConfirmation(finding, found) : finding;
        return finding.symptoms ? { ...judged, symptoms: await this.judgeAll(finding.symptoms, source) } : judged;
      }),
    );
  }

  private async judge({ code, facts = {}, history }: Finding, { pod }: LogSource): Promise<Confirmation | undefined> {
    const ask = (
      question: (connection: Connection) => Promise<Confirmation | undefined>,
    ): Promise<Confirmation | undefined> => {
      const { connection } = this.deps;
      if (!connection) return Promise.resolve(undefined);
      return this.recent.get(JSON.stringify([code, facts]), () => question(connection));
    };
    const { apiVersion, kind } = facts;
    switch (code) {
      case 'kind-not-served': {
        const found = (await this.byDiscovery(confirmKind.bind(undefined, facts))) ?? confirmation('unverified');
        const key = `${apiVersion ?? ''} ${kind ?? ''}`;
        if (found.state === 'active') this.servedSince.delete(key);
        if (found.state !== 'resolved') return { ...found, related: await this.manifestsUsing(apiVersion, kind) };
        // Only a pod's log has the kubelet's times, which can be compared with ours.
        if (!pod) return found;
        const now = Date.now();
        const servedSince = this.servedSince.get(key) ?? now;
        this.servedSince.set(key, servedSince);
        return withStaleClient(found, { lastSeen: history?.lastSeen ?? 0, servedSince, now });
      }
      case 'resource-type-unknown':
        return this.byDiscovery(confirmResourceType.bind(undefined, facts));
      case 'apiservice-unavailable':
        if (!apiVersion) return undefined;
        return ask(
          async (connection) =>
            (await judgeApiService(connection, apiVersion)) ??
            this.byDiscovery(confirmAggregatedApi.bind(undefined, apiVersion)),
        );
      case 'webhook-unavailable':
        return ask((connection) => judgeWebhook(connection, facts));
      case 'namespace-terminating':
        return ask((connection) => judgeNamespace(connection, facts));
      case 'image-pull':
      case 'unschedulable':
      case 'crash-loop':
        return ask((connection) => judgePod(connection, code, facts));
      default:
        return undefined;
    }
  }

  private async byDiscovery(
    judge: (discovery: Discovery) => Confirmation | undefined,
  ): Promise<Confirmation | undefined> {
    const { catalog, connection } = this.deps;
    const first = await catalog.ready();
    // A dead login is never "not served", whatever was known before it.
    return connection?.failure ? notConfirmed(connection.failure) : judge(catalog.discovery ?? first);
  }

  private async manifestsUsing(apiVersion: string | undefined, kind: string | undefined): Promise<RelatedPlace[]> {
    const objects = apiVersion && kind ? await this.deps.workspace.objects([kind]) : [];
    return objects
      .filter((object) => object.apiVersion === apiVersion)
      .slice(0, RELATED_LIMIT)
      .map(({ uri, document, line, root }) => {
        const { start, end } = new Lines(document.text).rangeOf((nodeAt(root, 'apiVersion') ?? root).span);
        const range = { start: { ...start, line: line + start.line }, end: { ...end, line: line + end.line } };
        return { uri, range, message: `This ${kind ?? ''} uses ${apiVersion ?? ''}.` };
      });
  }
}

function notConfirmed(error: unknown): Confirmation {
  const cause = error instanceof ConnectionError ? error.finding : error instanceof ApiError ? error : undefined;
  return confirmation('unverified', `The cluster could not be asked${cause ? `: ${cause.message}` : '.'}`);
}
