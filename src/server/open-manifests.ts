import { type CodeAction, CodeActionKind, type Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { CheckedFile } from '../jobs/check/check-job';
import type { Triage } from '../jobs/triage';
import type { Finding } from '../model/finding';
import { SERVER_COMMANDS } from '../protocol';
import type { SourceFile } from '../sources/plain/documents';
import type { TextEdit } from '../yaml/text';
import { canonical, isYaml } from './buffers';
import { coalesce } from './coalesce';
import { diagnosticOf, sharesLine } from './diagnostic';
import type { Host } from './host';
import { confirm, keyOf, type Origin } from './subject';

export const FIX_ALL = `${CodeActionKind.SourceFixAll}.kubeTriage`;

interface Verdict {
  readonly triage: Triage;
  readonly version: number;
  readonly checked: CheckedFile;
  /** The server's own answer for this version of the text. */
  readonly dryRun: readonly Finding[];
}

/** Undefined for a file that the settings exclude. */
export function sourceOf(
  { workspace, clusters }: Host,
  uri: string,
  text: string,
  languageId?: string,
): SourceFile | undefined {
  const path = workspace.nameOf(uri);
  if (clusters.settings.isExcluded(path)) return undefined;
  return { uri, text, template: languageId === 'helm', partial: clusters.settings.isPartial(path) };
}

export function safeFixes({ clusters }: Host, source: SourceFile): Promise<TextEdit[]> {
  return clusters.ask(
    () => clusters.forFile(source.uri),
    ({ manifests }) => manifests.fixAll(source),
  );
}

/** Keeps the squiggles of the open manifests current, and offers their fixes. */
export class OpenManifests {
  private readonly verdicts = new WeakMap<TextDocument, Verdict>();
  private readonly published = new WeakMap<TextDocument, string>();
  private readonly schedule = coalesce((document: TextDocument) => this.publish(document));

  constructor(private readonly host: Host) {
    const { buffers, clusters, workspace, connection } = host;
    const checkAll = (): void => buffers.documents.all().filter(isYaml).forEach(this.schedule);
    clusters.onDidChange(checkAll);
    clusters.onDidSwitch(checkAll);
    workspace.onDidChange(checkAll);
    buffers.documents.onDidChangeContent(({ document }) => {
      if (isYaml(document)) this.schedule(document);
    });
    buffers.documents.onDidSave(({ document }) => {
      if (isYaml(document)) void this.saved(document);
    });
    buffers.documents.onDidClose(({ document }) => {
      if (isYaml(document)) void connection.sendDiagnostics({ uri: document.uri, diagnostics: [] });
    });
    checkAll();
  }

  /** Synchronous: it never waits for the network. */
  check(document: TextDocument): Verdict | undefined {
    const source = this.sourceOf(document);
    if (!source) return undefined;
    const { version } = document;
    const triage = this.host.clusters.forFile(source.uri);
    const last = this.verdicts.get(document);
    const previous = last?.triage === triage ? last : undefined;
    const checked = triage.manifests.checkNow(source, previous?.checked);
    const verdict = { triage, version, checked, dryRun: previous?.version === version ? previous.dryRun : [] };
    this.verdicts.set(document, verdict);
    return verdict;
  }

  findingsAt(document: TextDocument, range: Range): Finding[] {
    return this.findingsOf(document).filter((finding) => sharesLine(finding.range, range));
  }

  originOf(document: TextDocument): Origin {
    return { findings: this.findingsOf(document), manifest: canonical(document.uri) };
  }

  async quickFixes(document: TextDocument, range: Range): Promise<CodeAction[]> {
    const findings = this.findingsAt(document, range);
    const wider = await confirm(this.host.clusters, { findings, manifest: canonical(document.uri) });
    return findings.flatMap((finding, at): CodeAction[] => {
      const action = { kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(finding)] };
      // A fix that reaches other files is a command, which shows each of them.
      const title = wider[at]?.fixes?.[0]?.title;
      if (title !== undefined) {
        const subject = { key: keyOf(finding), document: document.uri };
        return [
          { ...action, title, command: { title, command: SERVER_COMMANDS.applyFix, arguments: [subject, title] } },
        ];
      }
      return (finding.fixes ?? []).map(({ title, edits, safe }, index) => ({
        ...action,
        title,
        isPreferred: safe && index === 0,
        edit: { changes: { [document.uri]: Object.values(edits).flat() } },
      }));
    });
  }

  async fixAll(document: TextDocument): Promise<CodeAction[]> {
    const source = this.sourceOf(document);
    const { version } = document;
    const edits = source ? await safeFixes(this.host, source) : [];
    if (edits.length === 0 || document.version !== version) return [];
    return [{ title: 'Apply all safe Kube Triage fixes', kind: FIX_ALL, edit: { changes: { [document.uri]: edits } } }];
  }

  private findingsOf(document: TextDocument): Finding[] {
    const verdict = this.check(document);
    return verdict ? this.host.clusters.settings.rated([...verdict.checked.findings, ...verdict.dryRun]) : [];
  }

  private publish(document: TextDocument): void {
    const { uri, version } = document;
    if (this.host.buffers.documents.get(uri) !== document) return;
    const diagnostics = this.findingsOf(document).map(diagnosticOf);
    const fingerprint = JSON.stringify([version, diagnostics]);
    if (this.published.get(document) === fingerprint) return;
    this.published.set(document, fingerprint);
    void this.host.connection.sendDiagnostics({ uri, version, diagnostics });
  }

  private async saved(document: TextDocument): Promise<void> {
    const [source, before] = [this.sourceOf(document), this.check(document)];
    if (!source || !before) return;
    void before.triage.refresh();
    if (!this.host.clusters.settings.serverDryRun) return;
    // A cluster that cannot be asked shows in the status, not in the file.
    const dryRun = await before.triage.manifests.dryRun(source).catch(() => []);
    const now = this.check(document);
    if (now?.version !== before.version || now.triage !== before.triage) return;
    this.verdicts.set(document, { ...now, dryRun });
    this.publish(document);
  }

  private sourceOf(document: TextDocument): SourceFile | undefined {
    return sourceOf(this.host, canonical(document.uri), document.getText(), document.languageId);
  }
}
