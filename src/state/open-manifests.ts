import { complete, type Completion } from '../assist/completion';
import { describeAt, type HoverText } from '../assist/hover';
import type { CheckedFile } from '../jobs/check/check-job';
import type { Triage } from '../jobs/triage';
import { unknownIfExpected } from '../model/errors';
import type { Finding } from '../model/finding';
import type { SourceFile } from '../sources/plain/documents';
import type { Position, Range, Span, TextEdit } from '../yaml/text';
import { coalesce } from './coalesce';
import { uncheckedNotes } from './unchecked-notes';
import type { Dependencies } from './dependencies';
import type { OpenDocument } from './documents';
import { type FindingsListener, sharesLine } from './findings';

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
  if (settings.isExcluded(path)) return undefined;
  const template = deps.documents.ofFile(uri)?.buffer.languageId === 'helm';
  return { uri, text, template, partial: settings.isPartial(path) };
}

export function safeFixes({ contexts }: Dependencies, source: SourceFile): Promise<TextEdit[]> {
  return contexts.ask(
    () => contexts.forFile(source.uri),
    ({ manifests }) => manifests.fixAll(source),
  );
}

/** Keeps the findings of the open manifests current. */
export class OpenManifests {
  private readonly results = new WeakMap<OpenDocument, CheckResult>();
  private readonly schedule = coalesce((document: OpenDocument) => this.publish(document));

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
    return this.deps.contexts.settings.applySeverities([
      ...checked.findings,
      ...dryRun,
      ...uncheckedNotes(document.canonicalUri, checked),
    ]);
  }

  findingsAt(document: OpenDocument, range: Range): Finding[] {
    return this.findingsOf(document).filter((finding) => sharesLine(finding.range, range));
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

  complete(document: OpenDocument, position: Position): WithRange<Completion>[] {
    const result = this.check(document);
    if (!result) return [];
    const completions = complete(
      result.checked.file,
      document.buffer.offsetAt(position),
      result.triage.manifests.target,
    );
    return completions.map((completion) => withRange(document, completion));
  }

  hover(document: OpenDocument, position: Position): WithRange<HoverText> | undefined {
    const result = this.check(document);
    if (!result) return undefined;
    const hover = describeAt(result.checked.file, document.buffer.offsetAt(position), result.triage.manifests.target);
    return hover && withRange(document, hover);
  }

  /** Synchronous, so that a keystroke never waits for the network. */
  private check(document: OpenDocument): CheckResult | undefined {
    const source = this.sourceOf(document);
    if (!source) return undefined;
    const { version } = document.buffer;
    const triage = this.deps.contexts.forFile(source.uri);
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
    this.onFindingsElsewhere(this.results.get(document)?.checked.elsewhere ?? []);
  }

  private async saved(document: OpenDocument): Promise<void> {
    const [source, before] = [this.sourceOf(document), this.check(document)];
    if (!source || !before) return;
    void before.triage.refresh();
    if (!this.deps.contexts.settings.serverDryRun) return;
    // If the cluster cannot be asked, the status item says so, and the file gets no finding for it.
    const dryRun = (await before.triage.manifests.dryRun(source).catch(unknownIfExpected)) ?? [];
    const now = this.check(document);
    if (now?.version !== before.version || now.triage !== before.triage) return;
    this.results.set(document, { ...now, dryRun });
    this.publish(document);
  }

  private sourceOf({ canonicalUri, buffer }: OpenDocument): SourceFile | undefined {
    return sourceOf(this.deps, canonicalUri, buffer.getText());
  }
}

function withRange<T extends { readonly span: Span }>({ buffer }: OpenDocument, item: T): WithRange<T> {
  return { ...item, range: { start: buffer.positionAt(item.span.start), end: buffer.positionAt(item.span.end) } };
}
