import { Connection } from '../../cluster/client/connection';
import { ClusterCatalog } from '../../cluster/targets/catalog';
import type { Finding, Fix } from '../../model/finding';
import { withUniqueIds } from '../../model/id';
import { StoreGroup } from '../../model/store';
import type { Target } from '../../model/target/target';
import { readDocuments, type ReadFile, type SourceDocument, type SourceFile } from '../../sources/plain/documents';
import type { FileUse } from '../../sources/plain/file-use';
import { Workspace } from '../../sources/workspace';
import type { Range, TextEdit } from '../../yaml/text';
import type { YamlDocument, YamlFile } from '../../yaml/tree';
import { checkDocument, type DocumentResult } from './check-document';
import { dryRunDocuments } from './dry-run';
import { fixAll } from './fix-all';
import { targetOf } from './target';

export interface CheckedFile {
  readonly file: YamlFile;
  readonly findings: Finding[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
}

/** A document's result, and all that it depends on beside the document's text. */
interface KeptResult extends DocumentResult {
  readonly inputs: string;
  /** On which the document then started. */
  readonly line: number;
}

/** Will this cluster take this manifest? */
export class ManifestJob {
  readonly target: Target;
  private readonly results = new WeakMap<YamlDocument, KeptResult>();

  constructor(private readonly deps: Dependencies) {
    this.target = targetOf(deps.catalog, deps.workspace);
  }

  /**
   * Checks against what is known now, and only the documents that changed since `previous`. What is not yet known gets
   * fetched, and the catalog or the workspace then announces a change.
   */
  checkNow(source: SourceFile, previous?: CheckedFile): CheckedFile {
    const { catalog, workspace } = this.deps;
    // Until its use is known, a patch or a template would look like a broken manifest.
    const { yaml, documents } = this.read(source, workspace.useOf(source.uri) ?? { as: 'input' }, previous?.file);
    const revision = `${catalog.stores.revision} ${workspace.stores.revision} ${String(source.template)}`;
    const results = documents.map((one) => {
      const {
        document,
        start: { line },
      } = one.placed;
      const inputs = `${revision} ${String(one.partial)}`;
      const kept = this.results.get(document);
      if (kept?.inputs === inputs) return movedBy(line - kept.line, kept);
      const result = checkDocument(one, this.target);
      this.results.set(document, { ...result, inputs, line });
      return result;
    });
    return { file: yaml, findings: findingsIn(results) };
  }

  /** Waits for all that the rules ask for. */
  async check(source: SourceFile): Promise<CheckedFile> {
    const { yaml, documents } = this.read(source, await this.prepare(source));
    return { file: yaml, findings: findingsIn(await this.checkFully(documents)) };
  }

  /** Every safe fix, as edits of the source's text that do not overlap. */
  async fixAll(source: SourceFile): Promise<TextEdit[]> {
    const use = await this.prepare(source);
    return fixAll(source.text, {
      read: (text, previous) => this.read({ ...source, text }, use, previous),
      check: (documents) => this.checkFully(documents),
    });
  }

  /** What the server says to a dry run. Rejects if it gives no answer. */
  async dryRun(source: SourceFile): Promise<Finding[]> {
    const { connection, catalog } = this.deps;
    if (!connection) return [];
    const { documents } = this.read(source, await this.prepare(source));
    return dryRunDocuments(documents, connection, await catalog.ready());
  }

  private read(source: SourceFile, use: FileUse, previous?: YamlFile): ReadFile {
    return readDocuments({ ...source, file: this.deps.workspace.nameOf(source.uri) }, use, previous);
  }

  private async prepare({ uri }: SourceFile): Promise<FileUse> {
    const { catalog, workspace } = this.deps;
    await Promise.all([catalog.ready(), workspace.catchUp()]);
    return workspace.readUse(uri);
  }

  private checkFully(documents: readonly SourceDocument[]): Promise<DocumentResult[]> {
    const groups = [this.deps.catalog.stores, this.deps.workspace.stores];
    return Promise.all(documents.map((one) => StoreGroup.untilLoaded(groups, () => checkDocument(one, this.target))));
  }
}

function findingsIn(results: readonly DocumentResult[]): Finding[] {
  return results.some(({ isManifest }) => isManifest) ? withUniqueIds(results.flatMap(({ findings }) => findings)) : [];
}

/** The result of a document that has moved down by some lines. All its ranges and edits lie within the document. */
function movedBy(lines: number, result: DocumentResult): DocumentResult {
  if (lines === 0 || result.findings.length === 0) return result;
  const moved = ({ start, end }: Range): Range => ({
    start: { ...start, line: start.line + lines },
    end: { ...end, line: end.line + lines },
  });
  const movedFix = (fix: Fix): Fix => {
    const edits = Object.entries(fix.edits).map(
      ([uri, some]) => [uri, some.map((edit) => ({ ...edit, range: moved(edit.range) }))] as const,
    );
    return { ...fix, edits: Object.fromEntries(edits) };
  };
  const findings = result.findings.map((finding) => ({
    ...finding,
    range: finding.range && moved(finding.range),
    fixes: finding.fixes?.map(movedFix),
  }));
  return { isManifest: result.isManifest, findings };
}
