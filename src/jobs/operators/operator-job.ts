import { ConnectionError } from '../../cluster/errors';
import { followLog } from '../../cluster/objects/follow-log';
import { Informer } from '../../cluster/objects/informer';
import { LogReader } from '../../cluster/objects/pod-logs';
import { WARNINGS } from '../../cluster/objects/queries';
import { readOwners, readPod } from '../../cluster/objects/workloads';
import { RecentAnswers } from '../../cluster/recent-answers';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import { workloadOf } from '../../diagnostics/health/operators/evidence';
import type { LogSource } from '../logs/refusals';
import { OperatorScan, podAndEventsOf, type ScanDependencies } from './operator-scan';
import type { OperatorReport, OperatorSearch, PodLog } from './report';
import { watchOperators } from './watch';

interface InspectOptions {
  readonly signal?: AbortSignal;
  /** Called when the operators are known, and again as each one's logs have been read. */
  readonly onUpdate?: (report: OperatorReport) => void;
}

/** Finds a cluster's operator pods, and what is wrong with each. */
export class OperatorJob {
  /** An open log asks again with every batch of lines. */
  private readonly sources = new RecentAnswers<LogSource>(() => 10_000);

  constructor(private readonly deps: ScanDependencies & { readonly catalog: ClusterCatalog }) {}

  /** Looks once. Throws a ConnectionError if the cluster cannot be used. */
  async inspect(search: OperatorSearch, options: InspectOptions = {}): Promise<OperatorReport> {
    const { signal = new AbortController().signal, onUpdate } = options;
    const scan = new OperatorScan(this.deps, search);
    const report = (): void => {
      signal.throwIfAborted();
      onUpdate?.(scan.report());
    };
    await Promise.all(scan.inventory.informers.map((informer) => informer.load(signal)));
    await scan.update(signal);
    report();
    await Promise.all(
      scan.pods.map(async (pod) => {
        await pod.read(signal);
        for (const { error } of pod.failures) if (error instanceof ConnectionError) throw error;
        await scan.confirm(pod);
        report();
      }),
    );
    return scan.report();
  }

  /** Reports every change, at most twice a second, until the signal aborts. It outlasts any fault of the cluster. */
  watch(search: OperatorSearch, signal: AbortSignal, onUpdate: (report: OperatorReport) => void): Promise<void> {
    return watchOperators(new OperatorScan(this.deps, search), this.deps.catalog, signal, onUpdate);
  }

  /** What confirms the findings in a pod's log. Empty for a pod that cannot be read. */
  readPodAndEvents(address: { readonly namespace: string; readonly name: string }): Promise<LogSource> {
    const { connection } = this.deps;
    const read = async (): Promise<LogSource> => {
      const warnings = new Informer(connection, WARNINGS, [address.namespace], true);
      const [pod] = await Promise.all([readPod(connection, address), warnings.load()]);
      return podAndEventsOf({ pod, workload: workloadOf(pod, await readOwners(connection, pod)) }, warnings.items);
    };
    return this.sources.get(`${address.namespace}/${address.name}`, read).catch(() => ({}));
  }

  /** Whole lines in batches, each line behind the kubelet's timestamp. Throws if the log is refused, or a previous one is gone. */
  async *follow(
    log: PodLog,
    tailLines: number,
    signal: AbortSignal,
    onTrouble?: (error: Error) => void,
  ): AsyncIterable<string> {
    const { connection } = this.deps;
    if (log.previous) yield (await new LogReader(connection, log, tailLines, signal).tail(true)).join('');
    else yield* followLog(connection, log, tailLines, signal, onTrouble);
  }
}
