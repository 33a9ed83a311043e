import type { Diagnosis } from '../diagnostics/connection/diagnosis';
import type { OperatorReport, OperatorSearch } from '../jobs/operators/report';
import type { Triage } from '../jobs/triage';
import type { Finding } from '../model/finding';
import { type LogAddress, operatorsChanged, type OperatorView, type Row, type Subject } from '../protocol';
import type { Host } from './host';
import { clusterRow, omissionsRow, operatorRows, type RowFacts } from './operator-rows';
import { stateOf } from './status';
import type { Origin } from './subject';

/** Feeds the Operators view for as long as it is visible. */
export class OperatorFeed {
  private visible = false;
  private watch: { readonly stop: AbortController; readonly search: string } | undefined;
  private report: OperatorReport | undefined;
  private failure: string | undefined;
  private diagnosis: Diagnosis | undefined;
  private sent: string | undefined;

  constructor(private readonly host: Host) {
    host.clusters.onDidSwitch(() => {
      this.report = this.diagnosis = undefined;
      this.restart();
    });
    host.clusters.onDidChange(() => {
      if (this.watch && this.watch.search !== JSON.stringify(host.clusters.settings.operators)) this.restart();
      else this.send();
    });
  }

  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    this.restart();
  }

  showDiagnosis(triage: Triage, diagnosis: Diagnosis): void {
    if (triage === this.host.clusters.main) this.diagnosis = diagnosis;
    this.send();
  }

  originOf({ pod }: Subject): Origin {
    if (!pod) return { findings: this.clusterFindings };
    const pods = pod.context === this.host.clusters.main.status.context ? this.report?.pods : undefined;
    const listed = pods?.find(({ namespace, name }) => namespace === pod.namespace && name === pod.name);
    return { findings: listed?.findings ?? [], pod };
  }

  restart(): void {
    const { main, settings } = this.host.clusters;
    this.watch?.stop.abort();
    this.watch = this.failure = undefined;
    if (this.visible && main.operators) {
      const stop = new AbortController();
      const update = (change: () => void): void => {
        if (stop.signal.aborted) return;
        change();
        this.send();
      };
      this.watch = { stop, search: JSON.stringify(settings.operators) };
      main.operators
        .watch(settings.operators, stop.signal, (report) => update(() => (this.report = report)))
        .catch((error: unknown) =>
          update(() => (this.failure = error instanceof Error ? error.message : String(error))),
        );
    }
    this.send();
  }

  /** The logs of every operator pod, worst pod first. */
  async listLogs(): Promise<LogAddress[]> {
    const { clusters } = this.host;
    const report =
      (this.watch && this.report) ??
      (await clusters.ask(
        () => clusters.main,
        (main) => listPods(main, clusters.settings.operators),
      ));
    if (report.pods.length === 0) throw new Error('No operator pods were found.');
    const logsOf = ({ kind, logs = [], children = [] }: Row): readonly LogAddress[] =>
      kind === 'pod' ? logs : children.flatMap(logsOf);
    return operatorRows(report.pods, this.rowFacts()).flatMap(logsOf);
  }

  /** Why the cluster could not be used is history once it can be. */
  private get clusterFindings(): Finding[] {
    const over = !this.diagnosis?.usable && this.host.clusters.main.status.state === 'connected';
    return over ? [] : (this.diagnosis?.steps.flatMap((step) => step.findings) ?? []);
  }

  send(): void {
    // A view that was never shown has nothing to correct.
    if (!this.visible && this.sent === undefined && this.clusterFindings.length === 0) return;
    const view = this.view();
    const fingerprint = JSON.stringify(view);
    if (fingerprint !== this.sent) void this.host.connection.sendNotification(operatorsChanged, view);
    this.sent = fingerprint;
  }

  private view(): OperatorView {
    const { main, settings } = this.host.clusters;
    const { context, problem } = main.status;
    const state = stateOf(main.status);
    if (state === 'offline' || state === 'no-kubeconfig') return { state, context, rows: [], errorCount: 0 };

    const facts = this.rowFacts();
    const diagnosed = settings.rated(this.clusterFindings);
    const rows = diagnosed.length > 0 ? [clusterRow(diagnosed, facts)] : [];
    const failure = problem
      ? [problem.message, problem.explanation?.nextStep].filter(Boolean).join('\n\n')
      : this.failure;
    if (failure !== undefined) return { state: 'failed', context, message: failure, rows, errorCount: 0 };
    if (!this.report) return { state: 'loading', context, rows, errorCount: 0 };

    const { omissions } = this.report;
    const pods = this.report.pods.map((pod) => ({ ...pod, findings: settings.rated(pod.findings) }));
    const findings = [...diagnosed, ...pods.flatMap((pod) => pod.findings)];
    rows.push(...operatorRows(pods, facts), ...(omissions.length > 0 ? [omissionsRow(omissions)] : []));
    return {
      state: 'ready',
      context,
      message: pods.length === 0 && rows.length > 0 ? 'No operator pods were found.' : undefined,
      rows,
      errorCount: findings.filter(({ severity }) => severity === 'error').length,
    };
  }

  private rowFacts(): RowFacts {
    const { clusters, workspace } = this.host;
    return { context: clusters.main.status.context ?? '', now: Date.now(), nameOf: (uri) => workspace.nameOf(uri) };
  }
}

/** The first report, which comes before any log has been read. */
function listPods({ operators, status }: Triage, search: OperatorSearch): Promise<OperatorReport> {
  if (!operators) return Promise.reject(new Error(status.problem?.message ?? 'Offline mode is on.'));
  const stop = new AbortController();
  return new Promise<OperatorReport>((onUpdate, reject) => {
    operators.inspect(search, { signal: stop.signal, onUpdate }).catch(reject);
  }).finally(() => stop.abort());
}
