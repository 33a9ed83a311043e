import { historyIn } from '../diagnostics/health/carry-over';
import { setTimeout as sleep } from 'node:timers/promises';
import { surfaceIfBug } from '../model/errors';
import type { Finding } from '../model/finding';
import { Store } from '../model/store';
import type { Range } from '../yaml/text';
import { LogReading } from './log-reading';
import { coalesce } from './window/coalesce';
import type { Dependencies } from './window/dependencies';
import type { OpenDocument } from './window/documents';
import { confirm, findById, type FindingsListener, sharesLine } from './window/findings';

/** The findings of the open logs: saved, pasted, or a pod's. */
export class OpenLogs {
  private readonly readings = new WeakMap<OpenDocument, LogReading>();
  private logs = new WeakMap<OpenDocument, OpenLog>();
  private readonly schedule = coalesce((document: OpenDocument) => {
    this.publish(document);
    void this.confirm(document);
  });
  /** More lines cost no request, unless they bring a new finding. */
  private readonly edited = coalesce((document: OpenDocument) => {
    this.publish(document);
    if (this.logOf(document).hasUnconfirmed) void this.confirm(document);
  });

  constructor(
    private readonly deps: Dependencies,
    private readonly onFindings: FindingsListener,
  ) {
    const { documents, contexts } = deps;
    const refresh = (): void => this.refresh();
    contexts.onDidChange(refresh);
    contexts.onDidSwitch(() => {
      this.logs = new WeakMap();
      refresh();
    });
    documents.onDidSave(refresh);
    documents.onDidEdit((document) => {
      if (document.kind === 'log') this.edited(document);
    });
    // This ends a scan that is under way.
    documents.onDidClose((document) => this.readings.get(document)?.read(''));
    refresh();
  }

  refresh(): void {
    this.deps.documents.ofKind('log').forEach(this.schedule);
  }

  /**
   * Asks the cluster again about findings that have recurred and, in a followed log, whether the active ones have
   * ended.
   */
  reconfirm(isFollowed: (uri: string) => boolean): void {
    const isDue = (document: OpenDocument): boolean =>
      this.logOf(document).hasNewEntries ||
      (isFollowed(document.buffer.uri) && this.findingsOf(document).some(({ state }) => state === 'active'));
    this.deps.documents.ofKind('log').filter(isDue).forEach(this.schedule);
  }

  findingsOf(document: OpenDocument): Finding[] {
    return this.deps.contexts.settings.applySeverities(this.logOf(document).findings);
  }

  /** The findings as the text alone gives them, with nothing from the cluster or the settings. */
  scannedFindingsOf(document: OpenDocument): readonly Finding[] {
    return this.logOf(document).scanned;
  }

  /** The findings with an entry in the range. An entry of a symptom gives the finding that causes it. */
  findingsAt(document: OpenDocument, range: Range): Finding[] {
    const touches = ({ history, symptoms = [] }: Finding): boolean =>
      Boolean(history?.ranges?.some((entry) => sharesLine(entry, range))) || symptoms.some(touches);
    return this.readingOf(document).isCurrent ? this.findingsOf(document).filter(touches) : [];
  }

  /** As `findingsAt`, after asking the cluster. If it has not answered in time, gives what was known before. */
  async confirmedAt(document: OpenDocument, range: Range, timeoutMs: number): Promise<Finding[]> {
    const timeout = sleep(timeoutMs, undefined, { ref: false });
    await Promise.race([this.readingOf(document).finished, timeout]);
    if (this.findingsAt(document, range).length === 0) return [];
    await Promise.race([this.confirm(document), timeout]);
    return this.findingsAt(document, range);
  }

  /** Where the log first shows the finding with this id or, with no id, its worst finding. */
  async locate(document: OpenDocument, id: string | undefined): Promise<Range | undefined> {
    await this.readingOf(document).finished;
    // The editor opens the hover next. The hover leaves out the message, so the squiggle must be there to show it.
    this.publish(document);
    const findings = this.findingsOf(document);
    return (id === undefined ? findings[0] : findById(findings, id))?.range;
  }

  private readingOf(document: OpenDocument): LogReading {
    const reading = this.readings.get(document) ?? new LogReading(() => this.schedule(document));
    this.readings.set(document, reading);
    if (this.deps.documents.isOpen(document)) reading.read(document.buffer.getText());
    return reading;
  }

  private logOf(document: OpenDocument): OpenLog {
    const reading = this.readingOf(document);
    const log =
      this.logs.get(document) ?? new OpenLog(reading, (found) => confirm(this.deps.contexts, found, document.pod));
    this.logs.set(document, log);
    return log;
  }

  private async confirm(document: OpenDocument): Promise<void> {
    if (!this.readingOf(document).isCurrent) return;
    await this.logOf(document).confirm().catch(surfaceIfBug);
    this.publish(document);
  }

  private publish(document: OpenDocument): void {
    if (!this.deps.documents.isOpen(document) || !this.readingOf(document).isCurrent) return;
    const { uri, version } = document.buffer;
    const findings = this.findingsOf(document);
    // A saved log with no Kubernetes error in it is some other program's, and stays out of the Problems panel.
    const foreign = uri.startsWith('file:') && !findings.some(isRecognized);
    this.onFindings(uri, foreign ? [] : findings, version);
  }
}

/** One log: what its text says, and what the cluster last said of that. */
class OpenLog {
  /** How many entries the findings had when the cluster was last asked. */
  private askedEntries = 0;
  private readonly confirmations: Store<'findings', readonly Finding[]>;

  constructor(
    private readonly reading: LogReading,
    ask: (findings: readonly Finding[]) => Promise<Finding[]>,
  ) {
    this.confirmations = new Store({
      load: async () => {
        this.askedEntries = entriesOf(this.scanned);
        return this.scanned.length > 0 ? ask(this.scanned) : [];
      },
    });
  }

  get scanned(): readonly Finding[] {
    return this.reading.findings;
  }

  /** The cluster's last answer, with the places and counts of the text as it is now. */
  get findings(): Finding[] {
    const current = (finding: Finding): Finding => {
      const confirmed = this.confirmationOf(finding) ?? finding;
      return {
        ...confirmed,
        range: finding.range,
        history: confirmed.standsFor ? historyIn(this.scanned, confirmed) : finding.history,
        symptoms: finding.symptoms?.map(current),
      };
    };
    return this.separate.map(current);
  }

  get hasUnconfirmed(): boolean {
    return this.separate.some((finding) => !this.confirmationOf(finding));
  }

  /** The scanned findings, less those that another one stands for. */
  private get separate(): Finding[] {
    const joined = new Set(this.scanned.flatMap((finding) => this.confirmationOf(finding)?.standsFor ?? []));
    return this.scanned.filter(({ id }) => !joined.has(id));
  }

  get hasNewEntries(): boolean {
    return entriesOf(this.scanned) !== this.askedEntries;
  }

  async confirm(): Promise<void> {
    await this.confirmations.reloadInTurn('findings');
  }

  private confirmationOf({ id }: Finding): Finding | undefined {
    return findById(this.confirmations.current('findings') ?? [], id);
  }
}

/** Whether it is an error of a known class, rather than any error or a remark on the log. */
export function isRecognized({ code }: Finding): boolean {
  return code !== 'other-error' && code !== 'limit-exceeded';
}

function entriesOf(findings: readonly Finding[]): number {
  return findings.reduce((sum, { history }) => sum + (history?.count ?? 0), 0);
}
