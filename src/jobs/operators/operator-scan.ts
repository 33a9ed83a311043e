import type { Connection } from '../../cluster/client/connection';
import { ApiError } from '../../cluster/errors';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { assignWarnings } from '../../diagnostics/health/operators/assign-warnings';
import type { Operator, PodGroup } from '../../diagnostics/health/operators/evidence';
import { isStandIn, objectKey } from '../../diagnostics/health/pods/pod';
import type { WarningEvent } from '../../diagnostics/health/pods/warning-event';
import { maskSecrets } from '../../diagnostics/text/secrets';
import { worstFirst } from '../../model/finding';
import type { Workspace } from '../../sources/workspace';
import type { LogJob } from '../logs/log-job';
import type { LogContext } from '../logs/refusals';
import type { LogReadOptions } from './container-scan';
import { OperatorInventory } from './inventory';
import { PodScan } from './pod-scan';
import type { OperatorPod, OperatorReport, OperatorSearch } from './report';
import { ResourceScan } from './resource-scan';
import { Standings } from './standings';

const STREAM_LIMIT = 250;
const NAMED_FAILURES = 5;
const GROUPS: readonly PodGroup[] = ['operator', 'client', 'other'];

export interface ScanDependencies {
  readonly connection: Connection;
  readonly workspace: Workspace;
  readonly logs: LogJob;
  readonly catalog: TargetCatalog;
}

/** The operators that one search finds, and what is known of each so far. */
export class OperatorScan {
  readonly inventory: OperatorInventory;
  readonly resources: ResourceScan;
  private readonly standings: Standings;
  private podScans = new Map<string, PodScan>();
  private readonly logOptions: LogReadOptions;
  private isIncomplete = false;

  constructor(
    private readonly deps: ScanDependencies,
    search: OperatorSearch,
    signal: AbortSignal,
  ) {
    const { connection, catalog, workspace } = deps;
    this.inventory = new OperatorInventory(connection, workspace, search, signal);
    this.resources = new ResourceScan(connection, catalog, this.inventory.namespaces);
    this.standings = new Standings(connection, signal);
    this.logOptions = { connection, tailLines: search.tailLines, streams: { free: STREAM_LIMIT } };
  }

  get pods(): PodScan[] {
    return [...this.podScans.values()];
  }

  /** Starts a scan for each new operator pod, and stops those of the pods that are gone. */
  async update(): Promise<void> {
    this.isIncomplete = this.inventory.informers.some(({ isPending }) => isPending);
    const operators = await this.inventory.operators();
    const warnings = assignWarnings(operators, this.inventory.warnings.items);
    const standings = await this.standings.of(operators, this.inventory.leases.items);
    this.resources.update(operators);
    const before = this.podScans;
    this.podScans = new Map(
      operators.map((operator) => {
        const podScan = before.get(operator.pod.uid) ?? new PodScan(this.logOptions, operator);
        podScan.update(operator, warnings.get(operator) ?? []);
        podScan.standing = standings.get(operator);
        return [operator.pod.uid, podScan];
      }),
    );
    for (const [uid, podScan] of before) if (!this.podScans.has(uid)) podScan.stop();
  }

  /** Lists the objects of the kinds that the operators serve. */
  async readResources(signal: AbortSignal, options?: { readonly onlyNew: boolean }): Promise<void> {
    if (this.pods.some(({ operator }) => operator.writes.length > 0)) await this.deps.catalog.ready();
    this.resources.update(this.pods.map(({ operator }) => operator));
    await this.resources.read(signal, options);
  }

  confirm(podScan: PodScan): Promise<void> {
    const { connection, logs } = this.deps;
    return podScan.confirm(async (findings) => {
      const confirmed = await logs.confirm(findings, podAndEventsOf(podScan.operator, this.inventory.warnings.items));
      return connection.failure && podScan.hasConfirmations ? undefined : confirmed;
    });
  }

  report(): OperatorReport {
    const now = Date.now();
    const failures = this.pods.flatMap((podScan) => podScan.failures).map(describeFailure);
    const distinct = [...new Set(failures)];
    const more = distinct.length - NAMED_FAILURES;
    const pods = this.pods.map((podScan) => podScan.row(now)).sort(worstPodFirst);
    return {
      pods: this.inventory.pods.isBehind ? pods.map((pod) => ({ ...pod, isStale: true })) : pods,
      kinds: this.resources.kinds,
      ...(this.inventory.cannotListPods && { cannotListPods: true }),
      ...(this.isIncomplete && { isIncomplete: true }),
      omissions: [
        ...this.inventory.omissions,
        ...this.resources.omissions,
        ...distinct.slice(0, NAMED_FAILURES),
        ...(more > 0 ? [`${more} more could not be read.`] : []),
      ],
    };
  }
}

/** Of the Warning events, only those about owner references help to explain a refusal. */
export function podAndEventsOf(
  { pod, workload }: Pick<Operator, 'pod' | 'workload'>,
  all: readonly WarningEvent[],
): LogContext {
  const warnings = all.filter(({ message }) => /blockOwnerDeletion|ownerRef/.test(message));
  // When the pod cannot be created, the refused account is that of Kubernetes' own controller, not the operator's.
  if (isStandIn(pod)) return { warnings };
  return { pod: { namespace: pod.namespace, name: pod.name, serviceAccount: pod.serviceAccount, workload }, warnings };
}

function describeFailure({ log, error }: PodScan['failures'][number]): string {
  if (error instanceof ApiError && error.status === 403) {
    return 'You may not read the logs of some pods (get on pods/log), so only their status and events are shown.';
  }
  return `Could not read ${log}: ${maskSecrets(error.message)}`;
}

function worstPodFirst(a: OperatorPod, b: OperatorPod): number {
  const [worstOfA, worstOfB] = [a.findings[0], b.findings[0]];
  const bySeverity = worstOfA && worstOfB ? worstFirst(worstOfA, worstOfB) : Number(!worstOfA) - Number(!worstOfB);
  const nameOf = ({ namespace, name }: OperatorPod): string => objectKey({ kind: 'Pod', namespace, name });
  const byGroup = GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group);
  return byGroup || bySeverity || Number(a.ready) - Number(b.ready) || (nameOf(a) < nameOf(b) ? -1 : 1);
}
