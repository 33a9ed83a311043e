import { Connection } from '../../cluster/client/connection';
import { ClusterCatalog } from '../../cluster/targets/catalog';
import type { Finding, Fix } from '../../model/finding';
import { withUniqueIds } from '../../model/id';
import { StoreGroup } from '../../model/store';
import type { Target } from '../../model/target/target';
import { withoutIgnored } from '../../sources/plain/comments';
import { readDocuments, type ReadFile, type SourceDocument, type SourceFile } from '../../sources/plain/documents';
import type { FileUse } from '../../sources/plain/file-use';
import type { Unchecked } from '../../sources/render/rendering';
import { Workspace } from '../../sources/workspace';
import type { Range, TextEdit } from '../../yaml/text';
import type { YamlDocument, YamlFile } from '../../yaml/tree';
import { checkDocument, type DocumentResult } from './check-document';
import { DryRun } from './dry-run/dry-run';
import { fixAll } from './fix-all';
import { combine, standsFor, uncheckedIn } from './renderings/combine';
import { confirmedEdits } from './renderings/fixes';
import type { Judged } from './renderings/judge';
import { occurrencesIn } from './renderings/merge';
import { RenderJob } from './renderings/render-job';
import { targetOf } from './target/target';

export interface CheckedFile {
  readonly file: YamlFile;
  readonly findings: Finding[];
  /** The renderings that it takes part in. */
  readonly renderings: readonly Judged[];
  /** The other files in which there are findings of the renderings that this one stands for. */
  readonly elsewhere: readonly string[];
  readonly unchecked: readonly Unchecked[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
  readonly signal: AbortSignal;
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
  readonly renderings: RenderJob;
  private readonly results = new WeakMap<YamlDocument, KeptResult>();

  constructor(private readonly deps: Dependencies) {
    this.target = targetOf(deps.catalog, (kind) => deps.workspace.definitionsOf(kind));
    this.renderings = new RenderJob(deps);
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
    return this.withRenderings(source, { yaml, documents }, findingsIn(results), this.renderings.now(source.uri));
  }

  /** Waits for all that the rules ask for. */
  async check(source: SourceFile): Promise<CheckedFile> {
    const read = this.read(source, await this.prepare(source));
    const [results, renderings] = await Promise.all([this.checkFully(read.documents), this.renderings.of(source.uri)]);
    return this.withRenderings(source, read, findingsIn(results), renderings);
  }

  /** For a file that was not asked for: only what these renderings find in it. */
  findingsOfRenderings(source: SourceFile, renderings: readonly Judged[]): CheckedFile {
    const checked = this.withRenderings(source, this.read(source, { as: 'input' }), [], renderings);
    // The renderings that were not asked for may use it.
    return { ...checked, findings: checked.findings.filter(({ code }) => code !== 'patch-unused') };
  }

  /** Every safe fix, as edits of the source's text that do not overlap. */
  async fixAll(source: SourceFile): Promise<TextEdit[]> {
    const use = await this.prepare(source);
    const results = await this.renderings.of(source.uri);
    const read = results.length > 0 ? this.read(source, use) : undefined;
    const fromText = read ? findingsIn(await this.checkFully(read.documents)) : [];
    const findings = read ? this.withRenderings(source, read, fromText, results).findings : [];
    // What a rendering has shown to be no fault is not fixed.
    const cleared = new Set(
      fromText.filter(({ id }) => !findings.some((other) => other.id === id)).map(({ id }) => id),
    );
    const edits = await fixAll(source.text, {
      read: (text, previous) => this.read({ ...source, text }, use, previous),
      check: async (documents) =>
        (await this.checkFully(documents)).map((result) => ({
          ...result,
          findings: result.findings.filter(({ id }) => !cleared.has(id)),
        })),
    });
    if (results.length === 0) return edits.flat();
    const onlyRendered = findings.filter(({ id }) => !fromText.some((other) => other.id === id));
    return confirmedEdits(source, edits, onlyRendered, { job: this.renderings, results });
  }

  startDryRun(): DryRun {
    return new DryRun(this.deps);
  }

  private withRenderings(
    source: SourceFile,
    { yaml, documents }: ReadFile,
    fromText: Finding[],
    renderings: readonly Judged[],
  ): CheckedFile {
    if (renderings.length === 0) return { file: yaml, findings: fromText, renderings, elsewhere: [], unchecked: [] };
    const { uri } = source;
    const nameOf = (other: string): string => this.deps.workspace.nameOf(other);
    const combined = documents.reduce<readonly Finding[]>(
      (left, { placed }) => withoutIgnored(placed, left),
      combine(source, fromText, renderings, nameOf),
    );
    const places = occurrencesIn(renderings.filter((judged) => standsFor(uri, judged))).map(
      ({ finding }) => finding.location.uri,
    );
    const elsewhere = [...new Set(places)].filter((other) => other !== uri);
    return {
      file: yaml,
      findings: withUniqueIds(combined),
      renderings,
      elsewhere,
      unchecked: uncheckedIn(uri, renderings, nameOf),
    };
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
