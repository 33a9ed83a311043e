import pLimit from 'p-limit';
import type { Connection } from '../../../cluster/client/connection';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { repeats } from '../../../diagnostics/manifests/dry-run/repeats';
import type { Finding } from '../../../model/finding';
import { withUniqueIds } from '../../../model/id';
import type { KubeObject } from '../../../model/object';
import { findingOf } from '../../../model/findings/placing';
import { withoutIgnored } from '../../../sources/plain/comments';
import { readDocuments, type SourceDocument, type SourceFile } from '../../../sources/plain/documents';
import { isForCluster } from '../../../sources/plain/objects';
import type { Site } from '../../../sources/render/rendering';
import type { Workspace } from '../../../sources/workspace';
import type { YamlFile } from '../../../yaml/tree';
import { standsFor } from '../renderings/combine';
import { type Judged, type PlacedFinding, placeProblems } from '../renderings/judge';
import { merge, type Occurrence } from '../renderings/merge';
import type { DeployedWith } from './delivery';
import type { Skipped } from './skipped';
import { verdictOn } from './verdict';
import { writtenObjects } from './written-objects';

/** Enough to keep the connection busy, and few enough that the live objects of a large install are not all held. */
const OBJECTS_AT_ONCE = 16;

interface Dependencies {
  readonly connection?: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly signal: AbortSignal;
}

/** What the rules made of a file. */
interface Checked {
  readonly file: YamlFile;
  readonly findings: readonly Finding[];
  readonly renderings: readonly Judged[];
}

export interface DryRunResult {
  /** In the file, less what the rules have reported. */
  readonly findings: readonly Finding[];
  /** In the other files of the renderings that this one stands for. */
  readonly elsewhere: readonly PlacedFinding[];
  /** Those of a rendering are the same objects for each of its files. */
  readonly skipped: readonly Skipped[];
}

interface RenderingResult {
  readonly findings: readonly PlacedFinding[];
  readonly skipped: readonly Skipped[];
}

/** One round of questions to the API server. A rendering is sent once in it, however many of its files are checked. */
export class DryRun {
  private readonly byRendering = new Map<string, Promise<RenderingResult>>();
  private readonly inTurn = pLimit(OBJECTS_AT_ONCE);

  constructor(private readonly deps: Dependencies) {}

  /** Sends the file's own objects, and the renderings that it takes part in. */
  async of(source: SourceFile, checked: Checked): Promise<DryRunResult> {
    if (!this.deps.connection) return { findings: [], elsewhere: [], skipped: [] };
    const documents = await this.read(source, checked);
    const { sent, skipped, rendering } = await writtenObjects(source.uri, documents, checked, this.deps.workspace);
    const [own, rendered] = await Promise.all([
      this.send({ objects: sent, rendering }),
      this.inRenderings(source.uri, checked.renderings),
    ]);
    const findings = [...own.sites.map(({ object, problem }) => findingOf(object, problem)), ...rendered.findings];
    return {
      findings: newIn(findings, documents, checked),
      elsewhere: rendered.elsewhere,
      skipped: [...skipped, ...own.skipped, ...rendered.skipped],
    };
  }

  /** For a file that was not asked for: only what the server says of the renderings. */
  async findingsOfRenderings(source: SourceFile, checked: Checked): Promise<Finding[]> {
    const { findings } = await this.inRenderings(source.uri, checked.renderings);
    return newIn(findings, await this.read(source, checked), checked);
  }

  private async inRenderings(uri: string, renderings: readonly Judged[]): Promise<DryRunResult> {
    const results = await Promise.all(renderings.map(async (judged) => ({ judged, ...(await this.once(judged)) })));
    const occurrences = results.flatMap(({ judged, findings }) => findings.map((finding) => ({ finding, judged })));
    const isHere = ({ finding }: Occurrence): boolean => finding.location.uri === uri;
    const merged = (some: Occurrence[]): PlacedFinding[] =>
      merge(some, renderings, (other) => this.deps.workspace.nameOf(other));
    return {
      findings: merged(occurrences.filter(isHere)),
      elsewhere: merged(occurrences.filter((one) => !isHere(one) && standsFor(uri, one.judged))),
      skipped: results.flatMap(({ skipped }) => skipped),
    };
  }

  private once(judged: Judged): Promise<RenderingResult> {
    const key = JSON.stringify(judged.rendering);
    const result = this.byRendering.get(key) ?? this.sendRendering(judged);
    this.byRendering.set(key, result);
    return result;
  }

  private async sendRendering({ rendering, rendered, findings: ofRules }: Judged): Promise<RenderingResult> {
    const { workspace, signal } = this.deps;
    if (rendered.outcome !== 'rendered') {
      const isLibrary = rendered.outcome === 'unchecked' && rendered.unchecked.length === 0;
      return {
        findings: [],
        skipped: isLibrary ? [] : [{ reason: 'unbuilt', subject: workspace.nameOf(rendering.folder) }],
      };
    }
    const { sites, skipped } = await this.send({ objects: rendered.objects.filter(isForCluster), rendering });
    const isRepeat = (finding: PlacedFinding): boolean =>
      ofRules.some((rule) => repeats(finding, rule, finding.location.uri === rule.location.uri));
    const placed = await placeProblems(sites.map(asSentence), rendered, signal);
    return { findings: placed.filter((one) => !isRepeat(one)), skipped };
  }

  private async send(deployedWith: DeployedWith): Promise<{ sites: Site[]; skipped: Skipped[] }> {
    const { connection } = this.deps;
    if (!connection) return { sites: [], skipped: [] };
    const verdicts = await this.inTurn.map(deployedWith.objects, async (object: KubeObject) => ({
      object,
      ...(await verdictOn(object, deployedWith, { ...this.deps, connection })),
    }));
    return {
      sites: verdicts.flatMap(({ object, problems }) => problems.map((problem) => ({ object, problem }))),
      skipped: verdicts.flatMap(({ object, skipped, detail }) =>
        skipped ? { reason: skipped, subject: object, detail } : [],
      ),
    };
  }

  private async read(source: SourceFile, { file }: Checked): Promise<readonly SourceDocument[]> {
    const { workspace } = this.deps;
    const named = { ...source, file: workspace.nameOf(source.uri) };
    return readDocuments(named, await workspace.readUse(source.uri), file).documents;
  }
}

/** The server ends its messages without a full stop, and a rendering's finding goes on to say where it comes from. */
function asSentence({ object, problem }: Site): Site {
  return { object, problem: { ...problem, message: problem.message.replace(/\.?$/, '.') } };
}

/** Those that no comment silences and no rule has reported. */
function newIn(findings: readonly Finding[], documents: readonly SourceDocument[], checked: Checked): Finding[] {
  const heeded = documents.reduce((left, { placed }) => withoutIgnored(placed, left), findings);
  return withUniqueIds(heeded.filter((finding) => !checked.findings.some((rule) => repeats(finding, rule))));
}
