import { listContexts } from '../cluster/client/kubeconfig/kubeconfig';
import type { Diagnosis } from '../diagnostics/connection/diagnosis';
import { scanLog } from '../diagnostics/logs/scan';
import type { TargetStatus } from '../jobs/open-target';
import type { Triage } from '../jobs/triage';
import type { Finding } from '../model/finding';
import { Workspace } from '../sources/workspace';
import { applyTextEdits, type Range } from '../yaml/text';
import { type ApplyStep, applyStepOf, type Destination } from './apply-step';
import { Contexts } from './window/contexts';
import type { Documents, FileChange, VersionedEdits } from './window/documents';
import { confirm, findById, type FindingAddress, type FindingsListener } from './window/findings';
import { changesOf } from './fixes';
import { FollowedLogs, type LogAddress, type LogTextListener } from './followed-logs';
import { LiveStates } from './live-states';
import { isRecognized, OpenLogs } from './open-logs';
import { OpenManifests } from './open-manifests';
import { OperatorFeed, type OperatorViewState } from './operator-feed';
import { Questions } from './questions';
import { type OutputAddress, type OutputListener, RenderedOutputs } from './rendered-outputs';
import { type SavedChoices, savedChoices } from './saved-choices';
import { ProjectState } from './window/project-state';
import type { Settings } from './window/settings';
import { WorkspaceCheck } from './workspace-check';

/** The status and the Operators view show ages, which grow even when nothing happens. */
const REDRAW_MS = 20_000;
const RECONFIRM_LOGS_MS = 5000;

/**
 * What a session tells its front end. It may say the same thing twice. A bug in work that nobody awaits becomes an
 * unhandled rejection, which the front end must report.
 */
export interface SessionListener {
  readonly findingsChanged: FindingsListener;
  /** Gives the status of the main context, or of what the active manifest is checked against. */
  readonly statusChanged: (status: TargetStatus) => void;
  readonly operatorsChanged: (viewState: OperatorViewState, workspace: Pick<Workspace, 'nameOf'>) => void;
  readonly logGrew: LogTextListener;
  readonly outputChanged: OutputListener;
  readonly liveStatesChanged: () => void;
}

/** What the user has on screen. Nothing else is streamed from a cluster. */
interface OnScreen {
  readonly activeDocument?: string;
  readonly operatorsVisible: boolean;
  /** By the URIs of their documents. */
  readonly podLogs: ReadonlyMap<string, LogAddress>;
  readonly outputs?: ReadonlyMap<string, OutputAddress>;
}

interface ResolvedFix {
  /** Absent if the finding is gone. */
  readonly finding?: Finding;
  /** Absent if the finding no longer has the fix. */
  readonly fix?: {
    readonly title: string;
    readonly changes: readonly VersionedEdits[];
    /** Absent for a finding in a manifest, which the edit itself ends. */
    readonly applyStep?: ApplyStep;
  };
}

/** All that stays open while an editor runs. */
export class Session {
  readonly workspace: Workspace;
  readonly manifests: OpenManifests;
  readonly outputs: RenderedOutputs;
  readonly logs: OpenLogs;
  readonly operators: OperatorFeed;
  readonly workspaceCheck: WorkspaceCheck;
  readonly liveStates: LiveStates;
  readonly questions: Questions;
  private readonly contexts: Contexts;
  private readonly project: ProjectState;
  private readonly followedLogs: FollowedLogs;
  private readonly timers: readonly NodeJS.Timeout[];
  private activeDocument: string | undefined;

  /** The documents are made first and handed in, because an editor may open some before its settings are known. */
  constructor(
    readonly documents: Documents,
    settings: Settings,
    private readonly listener: SessionListener,
    /** A chart or a kustomization is a program of sorts, so none is rendered in a workspace that is not trusted. */
    private isTrusted = true,
  ) {
    const workspace = (this.workspace = new Workspace(documents));
    documents.onDidChangeFile((uri) => workspace.changed(uri));
    const contexts = (this.contexts = new Contexts(workspace, settings));
    const project = (this.project = new ProjectState(documents, workspace, contexts));
    const deps = { documents, workspace, contexts, project, whyNotRendered: () => this.whyNotRendered };
    this.applyRenderSetting();
    const workspaceCheck = (this.workspaceCheck = new WorkspaceCheck(deps, listener.findingsChanged));
    this.manifests = new OpenManifests(deps, listener.findingsChanged, (uris) => workspaceCheck.include(uris));
    this.outputs = new RenderedOutputs(deps, listener.outputChanged);
    this.followedLogs = new FollowedLogs(contexts, listener.logGrew);
    this.logs = new OpenLogs(deps, listener.findingsChanged);
    this.operators = new OperatorFeed(contexts, (viewState) => listener.operatorsChanged(viewState, workspace));
    this.liveStates = new LiveStates(deps, listener.liveStatesChanged);
    this.questions = new Questions(
      deps,
      () => this.activeContext(),
      (reply) => this.liveStates.learn(reply),
      (pod) => (this.operators.isCurrent ? this.operators.findingsOf(pod) : []),
    );
    contexts.onDidChange(() => this.publishStatus());
    contexts.onDidSwitch(() => this.publishStatus());
    documents.onDidClose(({ kind, buffer }) => {
      if (kind !== 'other') listener.findingsChanged(buffer.uri, []);
      this.releaseContexts();
    });
    this.timers = [
      setInterval(() => this.publishStatus(), REDRAW_MS).unref(),
      setInterval(() => this.operators.publish(), REDRAW_MS).unref(),
      setInterval(() => this.logs.reconfirm((uri) => !!this.followedLogs.addressOf(uri)), RECONFIRM_LOGS_MS).unref(),
    ];
    this.publishStatus();
  }

  get whyNotRendered(): string | undefined {
    if (!this.contexts.settings.render)
      return 'Charts and overlays are not rendered, because kubeTriage.render is off.';
    if (!this.isTrusted) return 'Charts and overlays are not rendered until you trust this workspace.';
    return undefined;
  }

  configure(settings: Settings): void {
    const before = this.contexts.settings;
    this.contexts.configure(settings);
    this.applyRenderSetting();
    if (settings.liveStatus !== before.liveStatus || settings.render !== before.render) this.liveStates.reset();
  }

  trust(): void {
    this.isTrusted = true;
    this.applyRenderSetting();
    this.manifests.refresh();
    this.outputs.refresh();
    this.liveStates.refresh();
  }

  show({ activeDocument, operatorsVisible, podLogs, outputs = new Map() }: OnScreen): void {
    const focused = activeDocument !== this.activeDocument && activeDocument && this.documents.get(activeDocument);
    if (focused && focused.kind === 'manifest') void this.contexts.targetOf(focused.canonicalUri).refresh();
    this.activeDocument = activeDocument;
    this.operators.setVisible(operatorsVisible);
    this.followedLogs.follow(podLogs);
    this.outputs.follow(outputs);
    this.publishStatus();
  }

  /** Asks the clusters again. When the user asks, whatever has failed or ended is tried again too. */
  refresh(byUser: boolean): void {
    this.project.look();
    this.contexts.refresh(byUser);
    this.logs.refresh();
    if (!byUser) return;
    this.contexts.retryRenderings();
    this.manifests.refresh();
    this.outputs.refresh();
    this.liveStates.refresh();
    this.operators.restart();
    this.followedLogs.retry();
  }

  /** Diagnoses the main context, or that of the active manifest. */
  async diagnose(): Promise<Diagnosis> {
    const { triage, diagnosis } = await this.contexts.ask(
      () => this.activeContext(),
      async (triage) => ({ triage, diagnosis: await triage.diagnose() }),
    );
    this.operators.showDiagnosis(triage, diagnosis);
    void triage.refresh();
    return diagnosis;
  }

  listContexts(): ReturnType<typeof listContexts> {
    return listContexts({ kubeconfig: this.contexts.settings.cluster.kubeconfig });
  }

  listSavedTargets(): Promise<SavedChoices> {
    return savedChoices(this.workspace);
  }

  /** The worst error of a known class in the text. */
  recognize(text: string): Finding | undefined {
    return this.contexts.settings.applySeverities(scanLog(text)).find(isRecognized);
  }

  findingsAt(uri: string, range: Range): Finding[] {
    const document = this.documents.get(uri);
    return document ? (document.kind === 'log' ? this.logs : this.manifests).findingsAt(document, range) : [];
  }

  finding(address: FindingAddress): Finding | undefined {
    return findById(this.findingsBeside(address), address.id);
  }

  /** Works a fix out again, because the files and the cluster may have changed since it was offered. */
  async resolveFix(address: FindingAddress, fixId: string): Promise<ResolvedFix> {
    const withVersion = this.documents.pinVersions();
    const finding = findById(await this.withCurrentFixes(address), address.id);
    const fix = finding?.fixes?.find(({ id }) => id === fixId);
    if (!finding || !fix) return { finding };
    const changes = await changesOf(fix, this.documents);
    const applyStep = await this.applyStepOf(address, finding, changes);
    return { finding, fix: { title: fix.title, changes: changes.map(withVersion), applyStep } };
  }

  dispose(): void {
    this.timers.forEach(clearInterval);
    this.outputs.follow(new Map());
    this.workspaceCheck.dispose();
    this.project.dispose();
    this.contexts.dispose();
  }

  /** All the findings of the document, pod or diagnosis that the address points into. */
  private findingsBeside({ document: uri, pod }: FindingAddress): readonly Finding[] {
    if (uri === undefined) return this.operators.findingsOf(pod);
    const document = this.documents.get(uri);
    if (!document) return [];
    return document.kind === 'log' ? this.logs.scannedFindingsOf(document) : this.manifests.findingsOf(document);
  }

  private async withCurrentFixes(address: FindingAddress): Promise<readonly Finding[]> {
    if (address.question) return (await this.questions.explain(address.question)).answer.findings;
    const findings = this.findingsBeside(address);
    const document = address.document === undefined ? undefined : this.documents.get(address.document);
    if (document?.kind === 'manifest') return this.manifests.withMarkerFixes(document, findings);
    const unconfirmed = findings.map((finding) => ({ ...finding, fixes: undefined, evidence: undefined }));
    return confirm(this.contexts, unconfirmed, document?.pod ?? address.pod);
  }

  private async applyStepOf(
    { document: uri, pod, question }: FindingAddress,
    { facts }: Finding,
    changes: readonly FileChange[],
  ): Promise<ApplyStep | undefined> {
    const { documents, contexts, workspace } = this;
    const document = uri === undefined ? undefined : documents.get(uri);
    if (document?.kind === 'manifest') return undefined;
    const source = document?.pod ?? pod;
    const context = source?.context ?? question?.context ?? contexts.main.status.context;
    const destination: Destination = {
      kubeconfig: contexts.settings.cluster.kubeconfig,
      context,
      check: (file) =>
        contexts.ask(
          () => (context === undefined ? contexts.main : contexts.named(context)),
          async ({ manifests }) => (await manifests.check(file)).findings,
        ),
      namespace:
        source?.namespace ??
        /^system:serviceaccount:([^:]+):/.exec(facts?.user ?? '')?.[1] ??
        question?.subject.namespace,
    };
    const texts = changes.map(
      async ([file, edits]) => [file, applyTextEdits((await documents.read(file)) ?? '', edits)] as const,
    );
    return applyStepOf(new Map(await Promise.all(texts)), destination, workspace);
  }

  /** A manifest may have a context of its own. A pod's log does not count, since it stays open after a switch. */
  private activeContext(): Triage {
    const { contexts, activeDocument } = this;
    const document = activeDocument === undefined ? undefined : this.documents.get(activeDocument);
    return document?.kind === 'manifest' ? contexts.forFile(document.canonicalUri) : contexts.main;
  }

  private applyRenderSetting(): void {
    const { namespace } = this.contexts.settings.cluster;
    this.workspace.allowRendering(this.whyNotRendered ? undefined : { namespace });
  }

  private publishStatus(): void {
    const document = this.activeDocument === undefined ? undefined : this.documents.get(this.activeDocument);
    const triage = document?.kind === 'manifest' ? this.contexts.targetOf(document.canonicalUri) : this.activeContext();
    this.listener.statusChanged(triage.status);
  }

  private releaseContexts(): void {
    const open = this.documents.ofKind('manifest').map(({ canonicalUri }) => canonicalUri);
    const ofFiles = [...open, ...this.workspaceCheck.files, ...this.outputs.sources].map((uri) =>
      this.contexts.forFile(uri),
    );
    this.contexts.keepOnly(new Set([...ofFiles, ...this.followedLogs.contextsInUse]));
  }
}
