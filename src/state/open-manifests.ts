import type { Completion } from '../assist/completion/suggestion';
import type { HoverText } from '../assist/hover';
import type { CheckedFile } from '../jobs/check/check-job';
import { occurrencesIn } from '../jobs/check/renderings/merge';
import type { Triage } from '../jobs/triage';
import type { Finding } from '../model/finding';
import type { Location } from '../model/origin';
import { Store, StoreGroup } from '../model/store';
import type { SourceFile } from '../sources/plain/documents';
import { ignoreComment } from '../sources/plain/edit/ignore-comment';
import { isSettingsFile } from '../sources/project/settings-file';
import { Lines, type Position, type Range, type TextEdit } from '../yaml/text';
import { coalesce } from './window/coalesce';
import type { Dependencies } from './window/dependencies';
import type { OpenDocument } from './window/documents';
import { dryRunFindings } from './dry-run-findings';
import { type FindingsListener, sharesLine } from './window/findings';
import { needsRendering, uncheckedNotes } from './unchecked-notes';

interface CheckResult {
  readonly triage: Triage;
  readonly version: number;
  readonly checked: CheckedFile;
  /** It takes part in a rendering, so a change to another file may change its findings. */
  readonly isRendered: boolean;
  /** What the API server said to a dry run of this version of the text. */
  readonly dryRun: readonly Finding[];
}

type WithRange<T> = T & { readonly range: Range };

/** Undefined for a file that the settings exclude. */
export function sourceOf(deps: Dependencies, uri: string, text: string): SourceFile | undefined {
  const { settings } = deps.contexts;
  const path = deps.workspace.nameOf(uri);
  const { projects } = deps.workspace;
  if (settings.isExcluded(path) || projects.isExcluded(uri)) return undefined;
  const template = deps.documents.ofFile(uri)?.buffer.languageId === 'helm';
  return { uri, text, template, partial: settings.isPartial(path) || projects.of(uri)?.isPartial(uri) };
}

export async function safeFixes({ contexts, project }: Dependencies, source: SourceFile): Promise<TextEdit[]> {
  await project.ready(source.uri);
  if (project.whyUnchecked(source.uri) || isSettingsFile(source.uri)) return [];
  return contexts.ask(
    () => contexts.targetOf(source.uri),
    ({ manifests }) => manifests.fixAll(source, project.levelsOf(source.uri)),
  );
}

/** Keeps the findings of the open manifests current. */
export class OpenManifests {
  private readonly results = new WeakMap<OpenDocument, CheckResult>();
  private readonly schedule = coalesce((document: OpenDocument) => this.publish(document));
  private readonly stores = new StoreGroup();
  /** While nothing may be rendered: whether a file is left mostly unchecked by that. */
  private readonly missesRendering = new Store({
    group: this.stores,
    load: async (uri: string) => needsRendering(uri, await this.deps.workspace.findRenderings(uri)),
  });

  constructor(
    private readonly deps: Dependencies,
    private readonly onFindings: FindingsListener,
    /** Gets the other files in which the renderings of an open one have findings. */
    private readonly onFindingsElsewhere: (uris: readonly string[]) => void,
  ) {
    const { documents, contexts, workspace } = deps;
    const refresh = (): void => this.refresh();
    contexts.onDidChange(refresh);
    contexts.onDidSwitch(refresh);
    workspace.onDidChange(refresh);
    workspace.onDidChange(() => void this.missesRendering.reload());
    workspace.members.stores.onDidChange(refresh);
    this.stores.onDidChange(refresh);
    documents.onDidClose(({ canonicalUri }) => this.missesRendering.forget(canonicalUri));
    const refreshRendered = (): void => {
      for (const document of documents.ofKind('manifest')) {
        if (this.results.get(document)?.isRendered) this.schedule(document);
      }
    };
    contexts.onDidRender(refreshRendered);
    documents.onDidChangeFile(refreshRendered);
    documents.onDidEdit((document) => {
      if (document.kind === 'manifest') this.schedule(document);
    });
    documents.onDidSave((document) => {
      if (document.kind === 'manifest') void this.saved(document);
    });
    refresh();
  }

  refresh(): void {
    this.deps.documents.ofKind('manifest').forEach(this.schedule);
  }

  findingsOf(document: OpenDocument): Finding[] {
    const result = this.check(document);
    if (!result) return [];
    const { checked, dryRun } = result;
    const { project } = this.deps;
    const unchecked = project.whyUnchecked(document.canonicalUri);
    if (unchecked) return checked.covered.length + checked.renderings.length > 0 ? [unchecked] : [];
    return project.shown(document.canonicalUri, [...checked.findings, ...dryRun, ...this.notesOn(document, checked)]);
  }

  findingsAt(document: OpenDocument, range: Range): Finding[] {
    return this.findingsOf(document).filter((finding) => sharesLine(finding.range, range));
  }

  /** The edit that silences the finding. Undefined for a note on the whole file, and where no comment can stand. */
  ignoreEdit(document: OpenDocument, { code, range }: Finding): TextEdit | undefined {
    const { canonicalUri: uri, buffer } = document;
    const { checked, dryRun = [] } = this.results.get(document) ?? {};
    const isHere = (other: Finding): boolean => other.code === code && other.range?.start.line === range?.start.line;
    if (!checked || !range || isSettingsFile(uri) || ![...checked.findings, ...dryRun].some(isHere)) return undefined;
    const inChart =
      buffer.languageId === 'helm' || uri.endsWith('.tpl') || this.deps.workspace.useOf(uri)?.as === 'template';
    return ignoreComment(checked.file, range.start.line, code, { inChart });
  }

  /** In a role that kubebuilder generates, a fix has to edit the markers too, or the next build would undo it. */
  withMarkerFixes({ canonicalUri }: OpenDocument, findings: readonly Finding[]): Promise<Finding[]> {
    const { refusals } = this.deps.contexts.forFile(canonicalUri);
    return Promise.all(
      findings.map(async (finding) => {
        const fixes = await refusals.markerFixes(canonicalUri, finding);
        return fixes.length > 0 ? { ...finding, fixes } : finding;
      }),
    );
  }

  /** Every safe fix. Empty if the user typed while they were worked out. */
  async fixAll(document: OpenDocument): Promise<TextEdit[]> {
    const source = this.sourceOf(document);
    const { version } = document.buffer;
    const edits = source ? await safeFixes(this.deps, source) : [];
    return document.buffer.version === version ? edits : [];
  }

  async complete(
    document: OpenDocument,
    position: Position,
  ): Promise<{ items: WithRange<Completion>[]; isIncomplete: boolean }> {
    const [source, result] = [this.sourceOf(document), this.check(document)];
    if (!source || !result) return { items: [], isIncomplete: false };
    const { checked, triage } = result;
    const offset = document.buffer.offsetAt(position);
    const { items, isIncomplete } =
      (await triage.values.complete(source, offset)) ??
      (await triage.manifests.names.complete(source, checked.file, offset)) ??
      (await triage.manifests.schemas.complete(source.uri, checked.file, offset));
    // The user may have typed on meanwhile, so the buffer no longer has these offsets.
    const lines = new Lines(source.text);
    return { items: items.map((item) => ({ ...item, range: lines.rangeOf(item.span) })), isIncomplete };
  }

  async hover(document: OpenDocument, position: Position): Promise<WithRange<HoverText> | undefined> {
    const [source, result] = [this.sourceOf(document), this.check(document)];
    if (!source || !result) return undefined;
    const { checked, triage } = result;
    const offset = document.buffer.offsetAt(position);
    const hover =
      (await triage.values.describe(source, offset)) ??
      (await triage.manifests.schemas.describe(source.uri, checked.file, offset));
    return hover && { ...hover, range: new Lines(source.text).rangeOf(hover.span) };
  }

  async definitions(document: OpenDocument, position: Position): Promise<Location[]> {
    const [source, result] = [this.sourceOf(document), this.check(document)];
    if (!source || !result) return [];
    const { checked, triage } = result;
    const offset = document.buffer.offsetAt(position);
    const ofValue = await triage.values.definitions(source, offset);
    return ofValue.length > 0 ? ofValue : triage.manifests.names.definitions(source, checked.file, offset);
  }

  private notesOn({ canonicalUri: uri }: OpenDocument, { unchecked, renderings }: CheckedFile): Finding[] {
    const reason = this.deps.whyNotRendered();
    if (reason) return uncheckedNotes(uri, [{ reason }], this.missesRendering.peek(uri) ?? false);
    return uncheckedNotes(
      uri,
      unchecked,
      needsRendering(
        uri,
        renderings.map(({ rendering }) => rendering),
      ),
    );
  }

  /** Synchronous, so that a keystroke never waits for the network. */
  private check(document: OpenDocument): CheckResult | undefined {
    const source = this.sourceOf(document);
    if (!source) return undefined;
    const { version } = document.buffer;
    const triage = this.deps.contexts.targetOf(source.uri);
    const last = this.results.get(document);
    const previous = last?.triage === triage ? last : undefined;
    const checked = triage.manifests.checkNow(source, previous?.checked);
    const isRendered = Boolean(this.deps.workspace.renderingsOf(source.uri)?.length);
    const result = {
      triage,
      version,
      checked,
      isRendered,
      dryRun: previous?.version === version ? previous.dryRun : [],
    };
    this.results.set(document, result);
    return result;
  }

  private publish(document: OpenDocument): void {
    const { uri, version } = document.buffer;
    if (!this.deps.documents.isOpen(document)) return;
    this.onFindings(uri, this.findingsOf(document), version);
    // An edit to a patch can break a build in a file that is closed, so every file with a finding is shown.
    const occurrences = occurrencesIn(this.results.get(document)?.checked.renderings ?? []);
    const places = new Set(occurrences.map(({ finding }) => finding.location.uri));
    this.onFindingsElsewhere([...places].filter((other) => other !== document.canonicalUri));
  }

  private async saved(document: OpenDocument): Promise<void> {
    const [source, before] = [this.sourceOf(document), this.check(document)];
    if (!source || !before) return;
    void before.triage.refresh();
    if (!this.deps.contexts.settings.serverDryRun) return;
    const dryRun = await dryRunFindings(before.triage, source);
    const now = this.check(document);
    if (now?.version !== before.version || now.triage !== before.triage) return;
    this.results.set(document, { ...now, dryRun });
    this.publish(document);
  }

  private sourceOf({ canonicalUri, buffer }: OpenDocument): SourceFile | undefined {
    return sourceOf(this.deps, canonicalUri, buffer.getText());
  }
}
