import type { Connection } from '../../cluster/client/connection';
import type { ClusterCatalog } from '../../cluster/targets/catalog';
import { checkDocument, type DocumentVerdict } from '../../diagnostics/manifests/check';
import { marksPartial } from '../../diagnostics/manifests/comments';
import type { FileRole } from '../../diagnostics/manifests/file-role';
import { findingsOf } from '../../diagnostics/manifests/findings';
import { compatibleEdits } from '../../diagnostics/manifests/safe-fixes';
import type { Finding } from '../../model/finding';
import { StoreGroup } from '../../model/store';
import type { Target } from '../../model/target';
import type { Workspace } from '../../sources/workspace';
import { parseYaml } from '../../yaml/parse/parse';
import { applySpanEdits, Lines, type SpanEdit, type TextEdit } from '../../yaml/text';
import type { YamlDocument, YamlFile } from '../../yaml/tree';
import { dryRunDocuments, type PlacedDocument } from './dry-run';
import { targetOf } from './target';

/** One fix may uncover the next, as a switch of apiVersion does for the slips that the new schema finds. */
const MAX_FIX_PASSES = 5;

export interface Source {
  readonly uri: string;
  readonly text: string;
  /** Its language is `helm`. */
  readonly template?: boolean;
  /** A setting says that it is a patch. */
  readonly partial?: boolean;
}

export interface CheckedFile {
  readonly file: YamlFile;
  readonly findings: Finding[];
}

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: ClusterCatalog;
  readonly workspace: Workspace;
}

/** A verdict, and what it was reached with. */
interface KeptVerdict {
  readonly facts: string;
  readonly partial: boolean;
  readonly verdict: DocumentVerdict;
}

/** Will this cluster take this manifest? */
export class ManifestJob {
  readonly target: Target;
  private readonly verdicts = new WeakMap<YamlDocument, KeptVerdict>();

  constructor(private readonly deps: Dependencies) {
    this.target = targetOf(deps.catalog, deps.workspace);
  }

  /**
   * Judges by what is known now, and only the documents that changed since `previous`. What is not yet known gets
   * fetched, and the catalog or the workspace then reports a change.
   */
  checkNow(source: Source, previous?: CheckedFile): CheckedFile {
    const { catalog, workspace } = this.deps;
    const role = workspace.roleOf(source.uri);
    // Until its role is known, a patch or a template would look like a broken manifest.
    const { file, documents } = read(source, role ?? { use: 'input' }, previous?.file);
    const facts = `${catalog.stores.revision} ${workspace.stores.revision} ${String(source.template)}`;
    const verdicts = documents.map(({ document, context }) => {
      const known = this.verdicts.get(document);
      if (known?.facts === facts && known.partial === context.partial) return known.verdict;
      const verdict = checkDocument(document, context, this.target);
      this.verdicts.set(document, { facts, partial: context.partial, verdict });
      return verdict;
    });
    return { file, findings: findingsIn(file, verdicts, source.uri) };
  }

  /** Waits for all that the verdict needs. */
  async check(source: Source): Promise<CheckedFile> {
    const { file, documents } = read(source, await this.prepare(source));
    return { file, findings: findingsIn(file, await this.judge(documents), source.uri) };
  }

  /** Every safe fix, as edits of the source's text that do not overlap. */
  async fixAll(source: Source): Promise<TextEdit[]> {
    const role = await this.prepare(source);
    const original = read(source, role);
    const passes = original.documents.map((): SpanEdit[][] => []);
    let { file, documents } = original;
    for (let pass = 0; pass < MAX_FIX_PASSES; pass++) {
      const edits = (await this.judge(documents)).map(safeEditsOf);
      if (edits.every(({ length }) => length === 0)) break;
      for (const [index, some] of edits.entries()) if (some.length > 0) passes[index]?.push(some);
      const text = documents.map(({ document }, index) => applySpanEdits(document.text, edits[index] ?? [])).join('');
      ({ file, documents } = read({ ...source, text }, role, file));
    }
    if (file === original.file) return [];
    const lines = new Lines(source.text);
    return original.documents.flatMap(({ document, offset }, index) =>
      composed(document.text, passes[index] ?? []).map(({ start, end, text }) => ({
        range: lines.rangeOf({ start: start + offset, end: end + offset }),
        newText: text,
      })),
    );
  }

  /** What the server says to a dry run. Rejects if it gives no answer. */
  async dryRun(source: Source): Promise<Finding[]> {
    const { connection, catalog } = this.deps;
    if (!connection) return [];
    const { documents } = read(source, await this.prepare(source));
    return dryRunDocuments(documents, { uri: source.uri, connection, discovery: await catalog.ready() });
  }

  private async prepare({ uri }: Source): Promise<FileRole> {
    const { catalog, workspace } = this.deps;
    await Promise.all([catalog.ready(), workspace.catchUp()]);
    return workspace.readRole(uri);
  }

  private judge(documents: readonly PlacedDocument[]): Promise<DocumentVerdict[]> {
    const { catalog, workspace } = this.deps;
    const sources = [catalog.stores, workspace.stores];
    return Promise.all(
      documents.map(({ document, context }) =>
        StoreGroup.untilLoaded(sources, () => checkDocument(document, context, this.target)),
      ),
    );
  }
}

function read(source: Source, found: FileRole, previous?: YamlFile): { file: YamlFile; documents: PlacedDocument[] } {
  const role: FileRole = source.template && found.use !== 'input' ? { ...found, use: 'template' } : found;
  const file = parseYaml(source.text, { template: role.use === 'template' || source.template, previous });
  const partial = source.partial === true || role.use === 'patch' || role.fragment === true;
  const documents = file.documents.map(({ document, offset, line }, index) => {
    // A comment above the first `---` is a document of its own.
    const above = index > 0 ? file.documents[index - 1]?.document : undefined;
    const marked = above !== undefined && !above.root && marksPartial(above.text);
    return { document, offset, line, context: { role, partial: partial || marked } };
  });
  return { file, documents };
}

function findingsIn({ documents }: YamlFile, verdicts: readonly DocumentVerdict[], uri: string): Finding[] {
  if (!verdicts.some(({ isManifest }) => isManifest)) return [];
  return documents.flatMap((placed, index) => findingsOf(verdicts[index]?.problems ?? [], placed, uri));
}

function safeEditsOf({ problems }: DocumentVerdict): SpanEdit[] {
  return compatibleEdits(problems.flatMap(({ fixes }) => fixes?.find(({ safe }) => safe) ?? [])).edits;
}

/** Edits of successive texts as edits of the first: as they are after one pass, else as one that spans what changed. */
function composed(before: string, passes: readonly SpanEdit[][]): SpanEdit[] {
  if (passes.length < 2) return passes.flat();
  const after = passes.reduce(applySpanEdits, before);
  const start = Math.min(...passes.map((edits) => edits[0]?.start ?? 0));
  let [length, kept] = [before.length, before.length];
  for (const edits of passes) {
    kept = Math.min(kept, length - (edits.at(-1)?.end ?? 0));
    length += edits.reduce((sum, edit) => sum + edit.text.length - (edit.end - edit.start), 0);
  }
  return [{ start, end: before.length - kept, text: after.slice(start, after.length - kept) }];
}
