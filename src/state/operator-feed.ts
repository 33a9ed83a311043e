import type { Diagnosis } from '../diagnostics/connection/diagnosis';
import { withLastKnown } from '../jobs/operators/last-known';
import {
  type OperatorPod,
  type OperatorReport,
  type OperatorSearch,
  resourceFindingsOf,
} from '../jobs/operators/report';
import type { TargetStatus } from '../jobs/open-target';
import type { Triage } from '../jobs/triage';
import { ExpectedError, isExpected, surfaceIfBug } from '../model/errors';
import type { Finding } from '../model/finding';
import type { Contexts } from './window/contexts';
import type { PodAddress } from './window/documents';

/** All that the Operators view shows. Findings are at the severities that the user chose. */
export interface OperatorViewState {
  readonly status: TargetStatus;
  /** The findings of the last diagnosis. */
  readonly diagnosed: readonly Finding[];
  /** Absent until the operators are known. */
  readonly report?: OperatorReport;
  /** When the report was last current. Absent while it is. */
  readonly staleSince?: number;
  /** Why the watch has ended, if it has. */
  readonly failure?: ExpectedError | 'bug';
}

/** Watches the main context's operators for as long as their view is visible. */
export class OperatorFeed {
  private visible = false;
  private hasPublished = false;
  private watch: { readonly stop: AbortController; readonly search: string } | undefined;
  /** Of the running watch. */
  private latest: OperatorReport | undefined;
  /** What is shown. It outlives a watch and an outage, for as long as the cluster is the same. */
  private report: OperatorReport | undefined;
  private staleSince: number | undefined;
  private identity: string | undefined;
  private failure: OperatorViewState['failure'];
  private diagnosis: Diagnosis | undefined;

  constructor(
    private readonly contexts: Contexts,
    private readonly onChange: (viewState: OperatorViewState) => void,
  ) {
    contexts.onDidSwitch(() => {
      // Refresh also replaces a context that has failed, with another for the same cluster.
      if (contexts.main.identity !== this.identity) this.report = this.diagnosis = undefined;
      this.restart();
    });
    contexts.onDidChange(() => {
      if (this.watch && this.watch.search !== JSON.stringify(contexts.settings.operators)) this.restart();
      else this.publish();
    });
  }

  /** Whether a watch is running, has reported, and reaches the cluster. */
  get isCurrent(): boolean {
    return this.latest !== undefined && !this.failure && !this.contexts.main.status.problem;
  }

  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    this.restart();
  }

  showDiagnosis(triage: Triage, diagnosis: Diagnosis): void {
    if (triage === this.contexts.main) [this.diagnosis, this.identity] = [diagnosis, triage.identity];
    this.publish();
  }

  /** With no pod, the findings of the last diagnosis and of the operators' resources. */
  findingsOf(pod: PodAddress | undefined): readonly Finding[] {
    if (!pod) return [...this.diagnosed, ...resourceFindingsOf(this.report?.kinds ?? [])];
    const pods = pod.context === this.contexts.main.status.context ? this.report?.pods : undefined;
    return pods?.find(({ namespace, name }) => namespace === pod.namespace && name === pod.name)?.findings ?? [];
  }

  restart(): void {
    const { main, settings } = this.contexts;
    this.watch?.stop.abort();
    this.watch = this.failure = this.latest = undefined;
    this.identity = main.identity;
    if (this.visible && main.operators) {
      const stop = new AbortController();
      const update = (change: () => void): void => {
        if (stop.signal.aborted) return;
        change();
        this.publish();
      };
      this.watch = { stop, search: JSON.stringify(settings.operators) };
      main.operators
        .watch(settings.operators, stop.signal, (report) => update(() => (this.latest = report)))
        .catch((error: unknown) => {
          surfaceIfBug(error);
          update(() => (this.failure = isExpected(error) ? error : 'bug'));
        });
    }
    this.publish();
  }

  /** From the watch if the view is visible, else from the cluster. Throws if there is no operator pod. */
  async listPods(): Promise<{ context: string | undefined; pods: readonly OperatorPod[] }> {
    const { contexts } = this;
    const { pods } =
      this.latest ??
      (await contexts.ask(
        () => contexts.main,
        (main) => firstReport(main, contexts.settings.operators),
      ));
    if (pods.length === 0) throw new ExpectedError('No operator pods were found.');
    return { context: contexts.main.status.context, pods };
  }

  publish(): void {
    this.takeInLatest();
    const { diagnosed, report, staleSince, failure } = this;
    // A hidden view is kept up to date only once it has been given something to show.
    if (!this.visible && !this.hasPublished && diagnosed.length === 0) return;
    this.hasPublished = true;
    const { main, settings } = this.contexts;
    this.onChange({
      status: main.status,
      diagnosed: settings.applySeverities(diagnosed),
      report: report && {
        ...report,
        pods: report.pods.map((pod) => ({ ...pod, findings: settings.applySeverities(pod.findings) })),
        kinds: report.kinds.map((kind) => ({
          ...kind,
          failing: kind.failing.map((each) => ({ ...each, findings: settings.applySeverities(each.findings) })),
        })),
      },
      staleSince,
      failure,
    });
  }

  /** What a watch reports during an outage lacks whatever it could not ask for, so that is not taken in. */
  private takeInLatest(): void {
    const { latest, isCurrent } = this;
    if (latest && isCurrent) this.report = withLastKnown(latest, this.report);
    this.staleSince = isCurrent || !this.report ? undefined : (this.staleSince ?? Date.now());
  }

  /** A diagnosis that found the cluster unusable is dropped once the cluster is connected. */
  private get diagnosed(): Finding[] {
    const outdated = !this.diagnosis?.usable && this.contexts.main.status.state === 'connected';
    return outdated ? [] : (this.diagnosis?.steps.flatMap((step) => step.findings) ?? []);
  }
}

/** The first report lists the pods, and comes before any log has been read. */
function firstReport({ operators, status }: Triage, search: OperatorSearch): Promise<OperatorReport> {
  if (!operators) return Promise.reject(new ExpectedError(status.problem?.message ?? 'Offline mode is on.'));
  const stop = new AbortController();
  return new Promise<OperatorReport>((onUpdate, reject) => {
    operators.inspect(search, { signal: stop.signal, onUpdate }).catch(reject);
  }).finally(() => stop.abort());
}
