import { isDeepStrictEqual } from 'node:util';
import { flatten, keepResolved, keyOf, withHistories } from '../../diagnostics/health/confirmation';
import type { Operator } from '../../diagnostics/health/operators/evidence';
import { type Container, hasStarted, statusOf } from '../../diagnostics/health/pods/pod';
import { reportedFindings, withStatus } from '../../diagnostics/health/pods/pod-findings';
import type { WarningEvent } from '../../diagnostics/health/pods/warning-event';
import { ContainerScan, type LogReadOptions } from './container-scan';
import type { OperatorPod, PodFinding } from './report';

interface Run {
  readonly scan: ContainerScan;
  /** Differs whenever the container starts, exits or begins to wait for its restart. */
  readonly id: string;
  readonly stop?: AbortController;
}

/** One operator pod: its logs, what they and its events report, and the cluster's last verdicts on that. */
export class PodScan {
  /** When the cluster was last asked. */
  confirmedAt = 0;
  private warnings: readonly WarningEvent[] = [];
  private readonly runs = new Map<string, Run>();
  private confirmed: readonly PodFinding[] = [];
  private confirmedCauses = '';
  private scanned = false;
  private reported: { readonly revision: string; readonly findings: readonly PodFinding[] } | undefined;

  constructor(
    private readonly access: LogReadOptions,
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
  watch(): void {
    for (const container of this.started) {
      if (this.runs.get(container.name)?.id === runOf(container)) continue;
      const stop = new AbortController();
      void this.begin(container, stop).watch(container, stop.signal);
    }
  }

  stop(): void {
    for (const { stop } of this.runs.values()) stop?.abort();
  }

  /** Whether there is something that the cluster has not been asked about. One more line about a known cause is not. */
  get needsConfirming(): boolean {
    return (this.isRead && !this.scanned) || causesOf(this.findings) !== this.confirmedCauses;
  }

  get hasConfirmations(): boolean {
    return flatten(this.confirmed).some(({ state, evidence }) => state !== 'unverified' || evidence?.length);
  }

  /** `judge` gives nothing if the cluster could not be asked, and the last verdicts then stand. */
  async confirm(judge: (findings: readonly PodFinding[]) => Promise<PodFinding[] | undefined>): Promise<void> {
    const { findings, isRead } = this;
    const judged = await judge(findings);
    this.confirmedAt = Date.now();
    this.scanned ||= isRead;
    if (judged) [this.confirmed, this.confirmedCauses] = [keepResolved(judged, this.confirmed), causesOf(findings)];
  }

  get failures(): { readonly log: string; readonly error: unknown }[] {
    const { namespace, name } = this.operator.pod;
    return [...this.runs].flatMap(([container, { scan }]) =>
      [...scan.failures].map(([previous, error]) => ({
        log: `the ${previous ? 'previous ' : ''}log of ${container} in ${namespace}/${name}`,
        error,
      })),
    );
  }

  row(now: number): OperatorPod {
    const { pod, workload, evidence } = this.operator;
    const { namespace, name, serviceAccount, ready, containers } = pod;
    return {
      ...{ namespace, name, workload, serviceAccount, status: statusOf(pod), ready, evidence, scanned: this.scanned },
      restarts: containers.reduce((sum, { restarts }) => sum + restarts, 0),
      containers: containers.map(({ name, init, restarts }) => ({ name, init, restarts })),
      // A new finding waits for its verdict, or one that is resolved would flash up as an error.
      findings: withStatus(pod, withHistories(this.confirmed, this.findings), this.warnings, now),
    };
  }

  private get findings(): readonly PodFinding[] {
    const scans = [...this.runs.values()].map(({ scan }) => scan);
    const revision = scans.map((scan) => scan.revision).join();
    if (this.reported?.revision !== revision) {
      const logs = scans.flatMap((scan) => scan.findings);
      this.reported = { revision, findings: reportedFindings(this.operator.pod, logs, this.warnings) };
    }
    return this.reported.findings;
  }

  private get isRead(): boolean {
    return this.started.every(({ name }) => (this.runs.get(name)?.scan.revision ?? 0) > 0);
  }

  private get started(): Container[] {
    return this.operator.pod.containers.filter(hasStarted);
  }

  private begin(container: Container, stop?: AbortController): ContainerScan {
    const { namespace, name: pod } = this.operator.pod;
    const before = this.runs.get(container.name);
    const scan = before?.scan ?? new ContainerScan(this.access, { namespace, pod, container: container.name });
    before?.stop?.abort();
    this.runs.set(container.name, { scan, id: runOf(container), stop });
    return scan;
  }
}

function runOf({ restarts, running, lastExit }: Container): string {
  return JSON.stringify([restarts, running, lastExit]);
}

/** All of the findings but their counts and times. */
function causesOf(findings: readonly PodFinding[]): string {
  const describe = (finding: PodFinding): string =>
    JSON.stringify([keyOf(finding), finding.severity, finding.state, finding.facts, finding.log]);
  return flatten(findings).map(describe).sort().join();
}
