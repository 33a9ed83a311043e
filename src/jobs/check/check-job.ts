import { Connection } from '../../cluster/client/connection';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import type { DefaultNamespace } from '../../diagnostics/installs/members/surroundings';
import type { Covered } from '../../diagnostics/manifests/coverage';
import { byPosition, type Finding } from '../../model/finding';
import { withUniqueIds } from '../../model/id';
import { type Levels, withLevels } from '../../model/findings/levels';
import { asWholeFixes } from '../../model/findings/whole-fixes';
import { isError } from '../../model/rule';
import { StoreGroup } from '../../model/store';
import type { Target } from '../../model/target/target';
import { withoutIgnored } from '../../sources/plain/comments';
import { readDocuments, type ReadFile, type SourceDocument, type SourceFile } from '../../sources/plain/documents';
import type { FileUse } from '../../sources/plain/file-use';
import { membersOf } from '../../sources/plain/members';
import type { Unchecked } from '../../sources/render/rendering';
import { Workspace } from '../../sources/workspace';
import type { TextEdit } from '../../yaml/text';
import type { YamlDocument, YamlFile } from '../../yaml/tree';
import { checkDocument, type DocumentResult } from './check-document';
import { DryRun } from './dry-run/dry-run';
import { fixAll } from './fix-all';
import { NameJob } from './installs/name-job';
import { type FileMembers, PlainInstall } from './installs/plain-install';
import { movedBy } from '../../model/findings/moved-findings';
import { combine, standsFor, uncheckedIn } from './renderings/combine';
import { confirmedEdits } from './renderings/fixes';
import type { Judged } from './renderings/judge';
import { occurrencesIn } from './renderings/merge';
import { RenderJob } from './renderings/render-job';
import { SchemaJob } from './target/schema-job';
import { targetOf } from './target/target';

export interface CheckedFile {
  readonly file: YamlFile;
  readonly findings: Finding[];
  /** The objects that it holds as it is written. */
  readonly covered: readonly Covered[];
  /** The renderings that it takes part in. */
  readonly renderings: readonly Judged[];
  /** The other files in which there are findings of the renderings that this one stands for. */
  readonly elsewhere: readonly string[];
  readonly unchecked: readonly Unchecked[];
  /** What its install names, and could not be looked up in a cluster. Only a whole check gives it. */
  readonly unverified?: readonly string[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly defaultNamespace: DefaultNamespace;
  readonly signal: AbortSignal;
  readonly jobOf?: (uri: string) => RenderJob | undefined;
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
  readonly names: NameJob;
  readonly schemas: SchemaJob;
  private readonly plain: PlainInstall;
  private readonly results = new WeakMap<YamlDocument, KeptResult>();

  constructor(private readonly deps: Dependencies) {
    this.target = targetOf(deps.catalog, deps.defaultNamespace, deps.workspace.definitions);
    this.schemas = new SchemaJob({ ...deps, target: this.target });
    this.renderings = new RenderJob(deps);
    this.plain = new PlainInstall({ ...deps, target: this.target });
    this.names = new NameJob({ ...deps, plain: this.plain });
  }

  /**
   * Checks against what is known now, and only the documents that changed since `previous`. What is not yet known gets
   * fetched, and the catalog or the workspace then announces a change.
   */
  checkNow(source: SourceFile, previous?: CheckedFile): CheckedFile {
    const { catalog, workspace } = this.deps;
    const use = workspace.useOf(source.uri);
    // Until its use is known, a patch or a template would look like a broken manifest.
    const { yaml, documents } = this.read(source, use ?? { as: 'input' }, previous?.file);
    const revision = `${catalog.stores.revision} ${workspace.stores.revision} ${String(source.template)}`;
    const results = documents.map((one) => {
      const {
        document,
        start: { line },
      } = one.placed;
      const inputs = `${revision} ${String(one.partial)}`;
      const kept = this.results.get(document);
      if (kept?.inputs === inputs && kept.line === line) return kept;
      if (kept?.inputs === inputs) return { ...kept, findings: movedBy(line - kept.line, kept.findings) };
      const result = checkDocument(one, this.target);
      this.results.set(document, { ...result, inputs, line });
      return result;
    });
    const checked = this.withRenderings(
      source,
      { yaml, documents },
      findingsIn(results),
      this.renderings.now(source.uri),
    );
    if (use) workspace.members.offer(source.uri, source.text, documents.flatMap(membersOf));
    const findings = together(checked.findings, this.plain.now(source.uri, documents));
    return { ...checked, findings, covered: coveredBy(results) };
  }

  /** Waits for all that the rules ask for. */
  async check(source: SourceFile): Promise<CheckedFile> {
    return (await this.begin(source, { keepsTree: true }))();
  }

  /**
   * `check` in two halves: the file alone, and then beside the others. To begin every file before any is finished has
   * each parsed once, and keeps no tree meanwhile.
   */
  async begin(source: SourceFile, { keepsTree = false } = {}): Promise<() => Promise<CheckedFile>> {
    const use = await this.prepare(source);
    const read = this.read(source, use);
    const members = read.documents.map(membersOf);
    this.deps.workspace.members.offer(source.uri, source.text, members.flat());
    const [results, judged] = await Promise.all([this.checkFully(read.documents), this.renderings.of(source.uri)]);
    const { findings, renderings, elsewhere, unchecked } = this.withRenderings(
      source,
      read,
      findingsIn(results),
      judged,
    );
    return this.finishing(
      source,
      use,
      members,
      { findings, renderings, elsewhere, unchecked, covered: coveredBy(results) },
      keepsTree ? read : undefined,
    );
  }

  /** For a file that was not asked for: only what these renderings find in it. */
  findingsOfRenderings(source: SourceFile, renderings: readonly Judged[]): CheckedFile {
    const checked = this.withRenderings(source, this.read(source, { as: 'input' }), [], renderings);
    // The renderings that were not asked for may use it.
    return { ...checked, covered: [], findings: checked.findings.filter(({ code }) => code !== 'patch-unused') };
  }

  /** Every safe fix of a code that is not turned off, each within one edit of the source's text. */
  async fixAll(source: SourceFile, levels: Levels = new Map()): Promise<TextEdit[]> {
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
          findings: withLevels(result.findings, levels).filter(({ id }) => !cleared.has(id)),
        })),
    });
    if (results.length === 0) return asWholeFixes(source.text, edits.flat());
    const onlyRendered = withLevels(findings, levels).filter(({ id }) => !fromText.some((other) => other.id === id));
    return asWholeFixes(
      source.text,
      await confirmedEdits(source, edits, onlyRendered, { job: this.renderings, results }),
    );
  }

  startDryRun(): DryRun {
    return new DryRun(this.deps);
  }

  private finishing(
    source: SourceFile,
    use: FileUse,
    members: FileMembers,
    alone: Omit<CheckedFile, 'file'>,
    tree: ReadFile | undefined,
  ): () => Promise<CheckedFile> {
    return async () => {
      let known = tree;
      const read = (): ReadFile => (known ??= this.read(source, use));
      const beside = await this.plain.check(source.uri, members, () => read().documents);
      return {
        unverified: [...beside.unverified, ...alone.renderings.flatMap(({ unverified }) => unverified)],
        ...alone,
        findings: together(alone.findings, beside.findings),
        get file() {
          return read().yaml;
        },
      };
    };
  }

  private withRenderings(
    source: SourceFile,
    { yaml, documents }: ReadFile,
    fromText: Finding[],
    renderings: readonly Judged[],
  ): Omit<CheckedFile, 'covered'> {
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
    return readDocuments({ file: this.deps.workspace.nameOf(source.uri), ...source }, use, previous);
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

function coveredBy(results: readonly DocumentResult[]): Covered[] {
  return results.flatMap(({ covered = [] }) => covered);
}

function together(alone: Finding[], beside: readonly Finding[]): Finding[] {
  if (beside.length === 0) return alone;
  // A value that is refused as it stands need not be found missing as well.
  const refused = new Set(alone.filter(isError).map(({ range }) => JSON.stringify(range)));
  const added = beside.filter(({ range }) => !refused.has(JSON.stringify(range)));
  return [...alone, ...withUniqueIds(added)].sort(byPosition);
}
