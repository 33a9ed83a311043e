import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type CompletionItem,
  type ExecuteCommandParams,
  type Hover,
  type Location,
  type Range,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { listContexts } from '../cluster/client/kubeconfig/kubeconfig';
import { scanLog } from '../diagnostics/logs/scan';
import { findingAsMarkdown } from '../diagnostics/text/markdown';
import type { Triage } from '../jobs/triage';
import type { Finding } from '../model/finding';
import * as protocol from '../protocol';
import { applyFix, showPlace } from './apply-fix';
import { manifestCompletions, manifestHover } from './assistance';
import { canonical, isLog, isYaml } from './buffers';
import { diagnosisAsMarkdown } from './diagnosis-report';
import type { Host } from './host';
import { logAddressOf } from './log-address';
import { isRecognized, OpenLogs } from './open-logs';
import { FIX_ALL, OpenManifests } from './open-manifests';
import { OperatorFeed } from './operator-view';
import { PodLogs } from './pod-logs';
import { statusOf } from './status';
import { findByKey, type Origin } from './subject';
import { WorkspaceManifests } from './workspace-manifests';

/** The ages in the status and in the tree move on even when nothing happens. */
const REDRAW_MS = 20_000;

/** Routes each request to the feature that answers it. */
export class Features {
  readonly operators: OperatorFeed;
  private readonly manifests: OpenManifests;
  private readonly workspaceManifests: WorkspaceManifests;
  private readonly logs: OpenLogs;
  private readonly podLogs: PodLogs;
  private activeDocument: string | undefined;
  private sentStatus: string | undefined;

  constructor(private readonly host: Host) {
    this.manifests = new OpenManifests(host);
    this.workspaceManifests = new WorkspaceManifests(host);
    this.podLogs = new PodLogs(host);
    this.logs = new OpenLogs(host, (uri) => this.podLogs.isFollowed(uri));
    this.operators = new OperatorFeed(host);
    host.clusters.onDidChange(() => this.sendStatus());
    host.clusters.onDidSwitch(() => this.sendStatus());
    host.buffers.documents.onDidClose(() => queueMicrotask(() => this.releaseClusters()));
    setInterval(() => {
      this.sendStatus();
      this.operators.send();
    }, REDRAW_MS).unref();
    this.sendStatus();
  }

  async hover({ textDocument, position }: TextDocumentPositionParams): Promise<Hover | undefined> {
    const document = this.host.buffers.documents.get(textDocument.uri);
    if (document && isLog(document)) return this.logs.hover(document, position);
    return document && isYaml(document) ? manifestHover(this.manifests, document, position) : undefined;
  }

  completions({ textDocument, position }: TextDocumentPositionParams): CompletionItem[] {
    const document = this.host.buffers.documents.get(textDocument.uri);
    return document && isYaml(document) ? manifestCompletions(this.manifests, document, position) : [];
  }

  async codeActions({ textDocument, range, context: { only } }: CodeActionParams): Promise<CodeAction[]> {
    const document = this.host.buffers.documents.get(textDocument.uri);
    const asksFor = (kind: string): boolean => only?.some((asked) => `${kind}.`.startsWith(`${asked}.`)) ?? false;
    const wantsQuickFixes = !only?.length || asksFor(CodeActionKind.QuickFix);
    if (document && isLog(document)) return wantsQuickFixes ? this.logs.quickFixes(document, range) : [];
    if (!document || !isYaml(document)) return [];
    return [
      ...(wantsQuickFixes ? await this.manifests.quickFixes(document, range) : []),
      ...(asksFor(FIX_ALL) ? await this.manifests.fixAll(document) : []),
    ];
  }

  /** A command over the whole workspace resolves to a sentence on how it went. */
  async execute({ command, arguments: args = [] }: ExecuteCommandParams): Promise<string | undefined> {
    switch (command) {
      case protocol.SERVER_COMMANDS.checkWorkspace:
        return this.workspaceManifests.checkAll();
      case protocol.SERVER_COMMANDS.fixWorkspace:
        return this.workspaceManifests.fixAll();
      case protocol.SERVER_COMMANDS.applyFix:
        await this.applyFix(...(args as [protocol.Subject, string]));
        return undefined;
      case protocol.SERVER_COMMANDS.showPlace:
        await showPlace(this.host, ...(args as [Location]));
        return undefined;
      default:
        throw new Error(`Kube Triage has no command ${command}.`);
    }
  }

  screenChanged({ activeDocument, operatorsVisible, podLogs }: protocol.Screen): void {
    const focused =
      activeDocument !== this.activeDocument && activeDocument && this.host.buffers.documents.get(activeDocument);
    if (focused && isYaml(focused)) void this.host.clusters.forFile(canonical(focused.uri)).refresh();
    this.activeDocument = activeDocument;
    this.operators.setVisible(operatorsVisible);
    this.podLogs.follow(podLogs);
    this.sendStatus();
  }

  refresh(byUser: boolean): void {
    this.host.clusters.refresh(byUser);
    this.logs.refresh();
    if (!byUser) return;
    this.operators.restart();
    this.podLogs.retry();
  }

  async diagnose(): Promise<string> {
    const { triage, diagnosis } = await this.host.clusters.ask(
      () => this.activeCluster(),
      async (triage) => ({ triage, diagnosis: await triage.diagnose() }),
    );
    this.operators.showDiagnosis(triage, diagnosis);
    void triage.refresh();
    return diagnosisAsMarkdown(diagnosis);
  }

  contexts(): protocol.ContextChoice[] {
    return listContexts({ kubeconfig: this.host.clusters.settings.cluster.kubeconfig });
  }

  recognize(text: string): string | undefined {
    return this.host.clusters.settings.rated(scanLog(text)).find(isRecognized)?.message;
  }

  locate(uri: string, key: string | undefined): Range | undefined {
    const document = this.host.buffers.documents.get(uri);
    return document && this.logs.locate(document, key);
  }

  describe(what: protocol.Subject | Location): string | undefined {
    const findings =
      'key' in what ? [findByKey(this.originOf(what).findings, what.key) ?? []].flat() : this.findingsAt(what);
    return findings.map((finding) => findingAsMarkdown(finding, 'report')).join('\n\n') || undefined;
  }

  private applyFix(subject: protocol.Subject, title: string): Promise<void> {
    return applyFix(this.host, this.originOf(subject), subject.key, title);
  }

  private originOf(subject: protocol.Subject): Origin {
    if (subject.document === undefined) return this.operators.originOf(subject);
    const document = this.host.buffers.documents.get(subject.document);
    return document ? (isLog(document) ? this.logs : this.manifests).originOf(document) : { findings: [] };
  }

  private findingsAt({ uri, range }: Location): Finding[] {
    const document = this.host.buffers.documents.get(uri);
    return document ? (isLog(document) ? this.logs : this.manifests).findingsAt(document, range) : [];
  }

  /** The cluster that the document in front is checked against or read from. */
  private activeCluster(): Triage {
    const { clusters } = this.host;
    if (this.activeDocument === undefined) return clusters.main;
    const log = logAddressOf(this.activeDocument);
    if (log && this.podLogs.isFollowed(this.activeDocument)) return clusters.named(log.context);
    const document = this.host.buffers.documents.get(this.activeDocument);
    return document && isYaml(document) ? clusters.forFile(canonical(document.uri)) : clusters.main;
  }

  private sendStatus(): void {
    const status = statusOf(this.activeCluster().status);
    const fingerprint = JSON.stringify(status);
    if (fingerprint !== this.sentStatus) void this.host.connection.sendNotification(protocol.statusChanged, status);
    this.sentStatus = fingerprint;
  }

  private releaseClusters(): void {
    const { buffers, clusters } = this.host;
    const open = buffers.documents
      .all()
      .filter(isYaml)
      .map(({ uri }) => canonical(uri));
    const ofFiles = [...open, ...this.workspaceManifests.files].map((uri) => clusters.forFile(uri));
    clusters.keepOnly(new Set([...ofFiles, ...this.podLogs.clustersInUse]));
  }
}
