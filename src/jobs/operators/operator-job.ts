import { ConnectionError } from '../../cluster/errors';
import { followLog } from '../../cluster/objects/follow-log';
import { Informer } from '../../cluster/objects/informer';
import { LogReader } from '../../cluster/objects/pod-logs';
import { WARNINGS } from '../../cluster/objects/queries';
import { readOwners, readPod } from '../../cluster/objects/workloads';
import { workloadOf } from '../../diagnostics/health/operators/evidence';
import { unknownIfExpected } from '../../model/errors';
import { Store } from '../../model/store';
import type { LogContext } from '../logs/refusals';
import { OperatorScan, podAndEventsOf, type ScanDependencies } from './operator-scan';
import type { OperatorReport, OperatorSearch, PodLog } from './report';
import { watchOperators } from './watch';

interface PodName {
  readonly namespace: string;
  readonly name: string;
}

interface InspectOptions {
  readonly signal?: AbortSignal;
  /** Called when the operators are known, and again as each one's logs have been read. */
  readonly onUpdate?: (report: OperatorReport) => void;
}

/** Finds a cluster's operator pods, and what is wrong with each. */
export class OperatorJob {
  /** Kept for a while, because an open log is confirmed again with every batch of lines. */
  private readonly podsAndEvents = new Store({
    load: (address: PodName) => this.loadPodAndEvents(address),
    idOf: ({ namespace, name }) => `${namespace}/${name}`,
    maxAgeMs: () => 10_000,
  });

  constructor(private readonly deps: ScanDependencies) {}

  /** Looks once. Throws a ConnectionError if the cluster cannot be used. */
  async inspect(search: OperatorSearch, options: InspectOptions = {}): Promise<OperatorReport> {
    const { signal = new AbortController().signal, onUpdate } = options;
    const scan = new OperatorScan(this.deps, search, signal);
    const report = (): void => {
      signal.throwIfAborted();
      onUpdate?.(scan.report());
    };
    await Promise.all(scan.inventory.informers.map((informer) => informer.load(signal)));
    await scan.update();
    report();
    await Promise.all([
      scan.readResources(signal),
      ...scan.pods.map(async (pod) => {
        await pod.read(signal);
        for (const { error } of pod.failures) if (error instanceof ConnectionError) throw error;
        await scan.confirm(pod);
        report();
      }),
    ]);
    return scan.report();
  }

  /** Reports every change, at most twice a second, until the signal aborts. It rejects only on a bug. */
  watch(search: OperatorSearch, signal: AbortSignal, onUpdate: (report: OperatorReport) => void): Promise<void> {
    return watchOperators(new OperatorScan(this.deps, search, signal), this.deps.catalog, signal, onUpdate);
  }

  /** What it takes to confirm the findings in a pod's log. Empty for a pod that cannot be read. */
  async readPodAndEvents(address: PodName): Promise<LogContext> {
    return (await this.podsAndEvents.get(address).catch(unknownIfExpected)) ?? {};
  }

  /**
   * Batches of whole lines, each of which starts with the kubelet's timestamp. Throws if the user may not read the log,
   * or if a previous log is gone.
   */
  async *follow(
    log: PodLog,
    tailLines: number,
    signal: AbortSignal,
    onSilence?: (reason: string) => void,
  ): AsyncIterable<string> {
    const { connection } = this.deps;
    if (!log.previous) {
      yield* followLog(connection, log, tailLines, signal, onSilence);
      return;
    }
    const lines = await new LogReader(connection, log, tailLines, signal).tail(true);
    if (lines.length > 0) yield lines.join('');
    else onSilence?.(`Container ${log.container} wrote nothing before its last restart.`);
  }

  private async loadPodAndEvents(address: PodName): Promise<LogContext> {
    const { connection } = this.deps;
    const warnings = new Informer(connection, WARNINGS, [address.namespace], true);
    const [pod] = await Promise.all([readPod(connection, address), warnings.load()]);
    return podAndEventsOf({ pod, workload: workloadOf(pod, await readOwners(connection, pod)) }, warnings.items);
  }
}
