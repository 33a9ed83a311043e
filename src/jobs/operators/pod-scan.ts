import { isDeepStrictEqual } from 'node:util';
import { isGone } from '../../cluster/objects/pod-logs';
import { keepResolved, withHistories } from '../../diagnostics/health/carry-over';
import type { Operator } from '../../diagnostics/health/operators/evidence';
import { withStanding } from '../../diagnostics/health/operators/standing';
import { type Container, hasStarted, objectOf, statusOf } from '../../diagnostics/health/pods/pod';
import { reportedFindings, withStatus } from '../../diagnostics/health/pods/pod-findings';
import type { WarningEvent } from '../../diagnostics/health/pods/warning-event';
import { flatten } from '../../diagnostics/health/symptoms';
import { ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { ContainerScan, type LogReadOptions } from './container-scan';
import type { OperatorPod, PodFinding } from './report';

interface Run {
  readonly scan: ContainerScan;
  /** Differs whenever the container starts, exits or begins to wait for its restart. */
  readonly id: string;
  readonly stop?: AbortController;
}

/** One operator pod: the findings in its logs and events, and what the cluster last said of them. */
export class PodScan {
  /** When the cluster was last asked. */
  confirmedAt = 0;
  /** What is wrong with its workload as a whole. */
  standing: Finding | undefined;
  private warnings: readonly WarningEvent[] = [];
  private readonly runs = new Map<string, Run>();
  private confirmed: readonly PodFinding[] = [];
  private confirmedCauses = '';
  private scanned = false;
  /** Merging is costly, so its result is kept until a log, the pod or its events change. */
  private reported: readonly PodFinding[] | undefined;

  constructor(
    private readonly logOptions: LogReadOptions,
    public operator: Operator,
  ) {}

  update(operator: Operator, warnings: readonly WarningEvent[]): void {
    if (!isDeepStrictEqual([operator.pod, warnings], [this.operator.pod, this.warnings])) this.reported = undefined;
    [this.operator, this.warnings] = [operator, warnings];
  }

  /** Reads each log once. */
  async read(signal: AbortSignal): Promise<void> {
    await Promise.all(this.started.map((container) => this.begin(container).read(container, signal)));
  }

  /** Follows each container's latest run, until `stop`. Call it after every update. */
  watch(onBug: (error: unknown) => void): void {
    for (const container of this.started) {
      if (this.runs.get(container.name)?.id === runOf(container)) continue;
      const stop = new AbortController();
      this.begin(container, stop).watch(container, stop.signal).catch(onBug);
    }
  }

  stop(): void {
    for (const { stop } of this.runs.values()) stop?.abort();
  }

  /** Whether the cluster has yet to be asked about a finding. More lines about a known cause do not count. */
  get needsConfirming(): boolean {
    return (this.isRead && !this.scanned) || causesOf(this.findings) !== this.confirmedCauses;
  }

  get hasConfirmations(): boolean {
    return flatten(this.confirmed).some(({ state, evidence }) => state !== 'unverified' || evidence?.length);
  }

  /** `ask` gives undefined if the cluster could not be asked. The last confirmed findings then stay. */
  async confirm(ask: (findings: readonly PodFinding[]) => Promise<PodFinding[] | undefined>): Promise<void> {
    const { findings, isRead } = this;
    const answer = await ask(findings);
    this.confirmedAt = Date.now();
    this.scanned ||= isRead;
    if (answer) [this.confirmed, this.confirmedCauses] = [keepResolved(answer, this.confirmed), causesOf(findings)];
  }

  get failures(): { readonly log: string; readonly error: ExpectedError }[] {
    const { namespace, name } = this.operator.pod;
    return [...this.runs].flatMap(([container, { scan }]) =>
      [...scan.failures].map(([previous, error]) => ({
        log: `the ${previous ? 'previous ' : ''}log of ${container} in ${namespace}/${name}`,
        error,
      })),
    );
  }

  row(now: number): OperatorPod {
    const { pod, group, workload, evidence, unread } = this.operator;
    const { namespace, name, serviceAccount, ready, containers } = pod;
    const failures = [...this.runs.values()].flatMap(({ scan }) => [...scan.failures]);
    return {
      ...{ group, object: objectOf(pod), unreadReplicas: unread },
      isStale: [...this.runs.values()].some(({ scan }) => scan.isBehind),
      hasUnreadLog: failures.some(([previous, error]) => !(previous && isGone(error))),
      ...{ namespace, name, workload, serviceAccount, status: statusOf(pod), ready, evidence, scanned: this.scanned },
      restarts: containers.reduce((sum, { restarts }) => sum + restarts, 0),
      containers: containers.map(({ name, init, restarts }) => ({ name, init, restarts })),
      // A new finding is shown only after the cluster was asked. Otherwise a resolved one would flash up as an error.
      findings: withStanding(
        withStatus(pod, withHistories(this.confirmed, this.findings), this.warnings, now),
        this.standing,
      ),
    };
  }

  private get findings(): readonly PodFinding[] {
    this.reported ??= reportedFindings(
      this.operator.pod,
      [...this.runs.values()].flatMap(({ scan }) => scan.findings),
      this.warnings,
    );
    return this.reported;
  }

  private get isRead(): boolean {
    return this.started.every(({ name }) => this.runs.get(name)?.scan.isRead);
  }

  private get started(): Container[] {
    return this.operator.pod.containers.filter(hasStarted);
  }

  private begin(container: Container, stop?: AbortController): ContainerScan {
    const { namespace, name: pod } = this.operator.pod;
    const before = this.runs.get(container.name);
    const scan =
      before?.scan ??
      new ContainerScan(
        this.logOptions,
        { namespace, pod, container: container.name },
        () => (this.reported = undefined),
      );
    before?.stop?.abort();
    this.runs.set(container.name, { scan, id: runOf(container), stop });
    return scan;
  }
}

function runOf({ restarts, running, lastExit }: Container): string {
  return JSON.stringify([restarts, running, lastExit]);
}

/** Changes with the findings, but not with their counts and times. */
function causesOf(findings: readonly PodFinding[]): string {
  const describe = (finding: PodFinding): string =>
    JSON.stringify([finding.id, finding.severity, finding.state, finding.facts, finding.log]);
  return flatten(findings).map(describe).sort().join();
}
