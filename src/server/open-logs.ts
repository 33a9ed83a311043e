import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CodeAction,
  CodeActionKind,
  type Hover,
  MarkupKind,
  type Position,
  type Range,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { LogScan } from '../diagnostics/logs/scan';
import { findingAsMarkdown } from '../diagnostics/text/markdown';
import type { Finding } from '../model/finding';
import { SERVER_COMMANDS } from '../protocol';
import { isLog } from './buffers';
import { coalesce } from './coalesce';
import { diagnosticOf, sharesLine } from './diagnostic';
import type { Host } from './host';
import { podOf } from './log-address';
import { confirm, findByKey, keyOf, type Origin } from './subject';

/** How often a log asks again about findings that have recurred and, if it is a pod's, whether active ones have ended. */
const RECONFIRM_MS = 5000;
/** How long the hover and the light bulb wait for the cluster before they show what is known. */
const HOVER_PATIENCE_MS = 500;
const FIX_PATIENCE_MS = 3000;

interface OpenLog {
  text: string;
  scan: LogScan;
  scanned: readonly Finding[];
  /** As last confirmed. A growing log shows these until its next answer, so nothing flickers. */
  confirmed: readonly Finding[];
  confirming?: Promise<void>;
  /** How many entries the findings had when the cluster was last asked. */
  askedEntries: number;
  /** Something changed while the cluster was being asked. */
  outdated: boolean;
}

/** Squiggles, hover and fixes in logs: saved, pasted, or a pod's. */
export class OpenLogs {
  private logs = new WeakMap<TextDocument, OpenLog>();
  private readonly schedule = coalesce((document: TextDocument) => {
    this.publish(document);
    void this.confirm(document);
  });
  /** More lines cost no request, unless they bring a new finding. */
  private readonly edited = coalesce((document: TextDocument) => {
    const { scanned, confirmed } = this.logOf(document);
    this.publish(document);
    if (scanned.some((finding) => !findByKey(confirmed, keyOf(finding)))) void this.confirm(document);
  });

  constructor(
    private readonly host: Host,
    isFollowed: (uri: string) => boolean,
  ) {
    const { buffers, clusters, connection } = host;
    const checkAll = (): void => this.refresh();
    clusters.onDidChange(checkAll);
    clusters.onDidSwitch(() => {
      this.logs = new WeakMap();
      checkAll();
    });
    buffers.documents.onDidSave(checkAll);
    buffers.documents.onDidChangeContent(({ document }) => {
      if (isLog(document)) this.edited(document);
    });
    buffers.documents.onDidClose(({ document }) => {
      if (isLog(document)) void connection.sendDiagnostics({ uri: document.uri, diagnostics: [] });
    });
    const isDue = (document: TextDocument): boolean =>
      entriesOf(this.logOf(document).scanned) !== this.logOf(document).askedEntries ||
      (isFollowed(document.uri) && this.findingsOf(document).some(({ state }) => state === 'active'));
    setInterval(() => buffers.documents.all().filter(isLog).filter(isDue).forEach(this.schedule), RECONFIRM_MS).unref();
    checkAll();
  }

  refresh(): void {
    this.host.buffers.documents.all().filter(isLog).forEach(this.schedule);
  }

  /** Those with an entry in the range. A symptom's line leads to its cause. */
  findingsAt(document: TextDocument, range: Range): Finding[] {
    const touches = ({ history, symptoms = [] }: Finding): boolean =>
      Boolean(history?.ranges?.some((entry) => sharesLine(entry, range))) || symptoms.some(touches);
    return this.findingsOf(document).filter(touches);
  }

  locate(document: TextDocument, key: string | undefined): Range | undefined {
    // The editor is about to show the hover there, which leaves the message to the squiggle.
    this.publish(document);
    const findings = this.findingsOf(document);
    return (key === undefined ? findings[0] : findByKey(findings, key))?.range;
  }

  originOf(document: TextDocument): Origin {
    return { findings: this.logOf(document).scanned, pod: podOf(document.uri) };
  }

  async hover(document: TextDocument, position: Position): Promise<Hover | undefined> {
    const findings = await this.confirmedAt(document, { start: position, end: position }, HOVER_PATIENCE_MS);
    const value = findings
      .map((finding) => findingAsMarkdown(finding, covers(finding.range, position) ? 'beside-diagnostic' : 'hover'))
      .join('\n\n---\n\n');
    return value ? { contents: { kind: MarkupKind.Markdown, value } } : undefined;
  }

  async quickFixes(document: TextDocument, range: Range): Promise<CodeAction[]> {
    const findings = await this.confirmedAt(document, range, FIX_PATIENCE_MS);
    const canShow = this.host.capabilities.window?.showDocument?.support;
    return findings.flatMap((finding) => {
      const action = (title: string, command: string, ...args: unknown[]): CodeAction => ({
        title,
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnosticOf(finding)],
        command: { title, command, arguments: args },
      });
      const subject = { key: keyOf(finding), document: document.uri };
      return [
        ...(finding.fixes ?? []).map(({ title }) => action(title, SERVER_COMMANDS.applyFix, subject, title)),
        ...(canShow ? (finding.related ?? []) : []).map(({ uri, range }) =>
          action(`Go to ${this.host.workspace.nameOf(uri)}:${range.start.line + 1}`, SERVER_COMMANDS.showPlace, {
            uri,
            range,
          }),
        ),
      ];
    });
  }

  private async confirmedAt(document: TextDocument, range: Range, patienceMs: number): Promise<Finding[]> {
    if (this.findingsAt(document, range).length === 0) return [];
    await Promise.race([this.confirm(document), sleep(patienceMs, undefined, { ref: false })]);
    return this.findingsAt(document, range);
  }

  private logOf(document: TextDocument): OpenLog {
    const log = this.logs.get(document) ?? {
      text: '',
      scan: newScan(),
      scanned: [],
      confirmed: [],
      askedEntries: 0,
      outdated: false,
    };
    this.logs.set(document, log);
    const text = document.getText();
    if (text !== log.text) {
      // A followed log mostly just grows.
      const grew = text.startsWith(log.text);
      if (!grew) log.scan = newScan();
      log.scan.write(grew ? text.slice(log.text.length) : text);
      log.text = text;
      log.scanned = log.scan.findings();
    }
    return log;
  }

  private findingsOf(document: TextDocument): Finding[] {
    const { scanned, confirmed } = this.logOf(document);
    const current = (finding: Finding): Finding => ({
      ...(findByKey(confirmed, keyOf(finding)) ?? finding),
      range: finding.range,
      history: finding.history,
      symptoms: finding.symptoms?.map(current),
    });
    return this.host.clusters.settings.rated(scanned.map(current));
  }

  /** One round at a time for each log; whoever asks meanwhile gets one more. */
  private confirm(document: TextDocument): Promise<void> {
    const log = this.logOf(document);
    log.outdated = true;
    log.askedEntries = entriesOf(log.scanned);
    const rounds = async (): Promise<void> => {
      while (log.outdated && log.scanned.length > 0) {
        log.outdated = false;
        const findings = await confirm(this.host.clusters, this.originOf(document));
        log.confirmed = findings;
        this.publish(document);
      }
    };
    return (log.confirming ??= rounds().finally(() => (log.confirming = undefined)));
  }

  private publish(document: TextDocument): void {
    const { uri, version } = document;
    if (this.host.buffers.documents.get(uri) !== document) return;
    const findings = this.findingsOf(document);
    // A saved log with nothing of Kubernetes in it is some other program's, and stays out of the Problems panel.
    const foreign = uri.startsWith('file:') && !findings.some(isRecognized);
    void this.host.connection.sendDiagnostics({ uri, version, diagnostics: foreign ? [] : findings.map(diagnosticOf) });
  }
}

/** Whether it is an error of a known class, rather than any error or a remark on the log. */
export function isRecognized({ code }: Finding): boolean {
  return code !== 'other-error' && code !== 'limit-exceeded';
}

function entriesOf(findings: readonly Finding[]): number {
  return findings.reduce((sum, { history }) => sum + (history?.count ?? 0), 0);
}

function newScan(): LogScan {
  return new LogScan({ keepRanges: true });
}

function covers(range: Range | undefined, { line, character }: Position): boolean {
  if (!range || line < range.start.line || line > range.end.line) return false;
  return line > range.start.line || character >= range.start.character;
}
