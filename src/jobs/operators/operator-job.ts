import { ConnectionError } from '../../cluster/errors';
import { followLog } from '../../cluster/objects/follow-log';
import { Informer } from '../../cluster/objects/informer';
import { WARNINGS } from '../../cluster/objects/operator-sources';
import { LogReader } from '../../cluster/objects/pod-logs';
import { readLineage, readPod } from '../../cluster/objects/workloads';
import { RecentAnswers } from '../../cluster/recent-answers';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import { workloadOf } from '../../diagnostics/health/evidence';
import type { LogSource } from '../logs/refusals';
import type { OperatorReport, OperatorSearch, PodLog } from './report';
import { sourceFor, Survey, type SurveyDependencies } from './survey';
import { watchSurvey } from './watch';

interface InspectOptions {
  readonly signal?: AbortSignal;
  /** Called when the operators are known, and again as each one's logs have been read. */
  readonly onUpdate?: (report: OperatorReport) => void;
}

/** Finds a cluster's operator pods, and what is wrong with each. */
export class OperatorJob {
  /** An open log asks again with every batch of lines. */
  private readonly sources = new RecentAnswers<LogSource>(() => 10_000);

  constructor(private readonly deps: SurveyDependencies & { readonly catalog: ClusterCatalog }) {}

  /** Looks once. Throws a ConnectionError if the cluster cannot be used. */
  async inspect(search: OperatorSearch, options: InspectOptions = {}): Promise<OperatorReport> {
    const { signal = new AbortController().signal, onUpdate } = options;
    const survey = new Survey(this.deps, search);
    const report = (): void => {
      signal.throwIfAborted();
      onUpdate?.(survey.report());
    };
    await Promise.all(survey.census.collections.map((collection) => collection.load(signal)));
    await survey.update(signal);
    report();
    await Promise.all(
      survey.pods.map(async (pod) => {
        await pod.read(signal);
        for (const { error } of pod.failures) if (error instanceof ConnectionError) throw error;
        await survey.confirm(pod);
        report();
      }),
    );
    return survey.report();
  }

  /** Reports every change, at most twice a second, until the signal aborts. It outlasts any fault of the cluster. */
  watch(search: OperatorSearch, signal: AbortSignal, onUpdate: (report: OperatorReport) => void): Promise<void> {
    return watchSurvey(new Survey(this.deps, search), this.deps.catalog, signal, onUpdate);
  }

  /** What confirms the findings in a pod's log. Empty for a pod that cannot be read. */
  sourceOf(address: { readonly namespace: string; readonly name: string }): Promise<LogSource> {
    const { connection } = this.deps;
    const read = async (): Promise<LogSource> => {
      const warnings = new Informer(connection, WARNINGS, [address.namespace], true);
      const [pod] = await Promise.all([readPod(connection, address), warnings.load()]);
      return sourceFor({ pod, workload: workloadOf(pod, await readLineage(connection, pod)) }, warnings.items);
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
