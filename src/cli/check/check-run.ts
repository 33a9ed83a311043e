import type { CheckedFile } from '../../jobs/check/check-job';
import type { DryRun } from '../../jobs/check/dry-run/dry-run';
import { describeSkipped, type Skipped } from '../../jobs/check/dry-run/skipped';
import { standsFor } from '../../jobs/check/renderings/combine';
import type { Judged } from '../../jobs/check/renderings/judge';
import { ObjectCount, type Summary } from '../../jobs/check/summary';
import { ExpectedError } from '../../model/errors';
import type { Finding, RenderingName } from '../../model/finding';
import { withLevels } from '../../model/findings/levels';
import { isError } from '../../model/rule';
import { baseNameOf } from '../../sources/files/uris';
import { CHART_FILE } from '../../sources/helm/charts';
import { KUSTOMIZATION_FILES } from '../../sources/kustomize/kustomization';
import type { SourceFile } from '../../sources/plain/documents';
import { nameOfRendering } from '../../sources/render/rendering';
import type { Workspace } from '../../sources/workspace';
import { type CommandFiles, nameOf, STANDARD_INPUT } from '../io/command-files';
import { notice } from '../io/terminal';
import { excerptsOf } from '../report/excerpts';
import type { Reported } from '../report/report';
import type { Baselines, Seen } from './baselines';
import type { CheckFlags } from './flags';
import type { Targets } from './targets';

interface Dependencies {
  readonly flags: CheckFlags;
  readonly targets: Targets;
  readonly baselines: Baselines;
  readonly files: CommandFiles;
  readonly workspace: Workspace;
  readonly dryRun?: DryRun;
  readonly isExcluded: (uri: string) => boolean;
}

/** One `check`: the files that were named, and then the others in which their renderings have findings. */
export class CheckRun {
  private readonly reasons = new Set<string>();
  /** By rendering: those that the named files stand for, and those that only include one. */
  private readonly asked = new Map<string, Judged>();
  private readonly including = new Map<string, Judged>();
  private readonly begun = new Map<string, () => Promise<CheckedFile>>();
  private readonly unverified = new Set<string>();
  private readonly elsewhere = new Set<string>();
  private readonly skipped = new Set<Skipped>();
  private readonly checked: string[] = [];
  /** Of the charts and kustomizations that have an error in the report. */
  private readonly refusedFolders = new Set<string>();
  private readonly count = new ObjectCount();

  constructor(
    private readonly deps: Dependencies,
    private readonly named: ReadonlySet<string>,
  ) {}

  get summary(): Summary {
    return this.count.summary;
  }

  get filesElsewhere(): string[] {
    return [...this.elsewhere].filter((uri) => !this.named.has(uri) && !this.deps.isExcluded(uri)).sort();
  }

  get seen(): Seen {
    const namesOf = (some: ReadonlyMap<string, Judged>): RenderingName[] =>
      [...some.values()].filter(hasRendered).map(({ rendering }) => nameOfRendering(rendering));
    return { files: this.checked, renderings: namesOf(this.asked), including: namesOf(this.including) };
  }

  /** Why some charts and kustomizations were not judged as they deploy. Each reason once. */
  get unchecked(): string[] {
    const hasFailed = ({ rendered }: Judged): boolean => rendered.outcome === 'failed';
    const overlays = [...this.including]
      .filter(([key, judged]) => hasFailed(judged) && !this.asked.has(key))
      .map(([, { rendering }]) => nameOf(rendering.folder))
      .map((name) => `The overlay ${name} does not build, so the files were not judged as it uses them. Check it too.`);
    // A chart that asks for a value need not render on its defaults, if it does with a values file.
    const asked = [...this.asked.values()];
    const built = new Set(asked.filter(hasRendered).map(({ rendering }) => rendering.folder));
    const isDefault = ({ rendering }: Judged): boolean =>
      rendering.renderer === 'helm' && rendering.values.length === 0;
    const silent = asked
      .filter((judged) => hasFailed(judged) && !(isDefault(judged) && built.has(judged.rendering.folder)))
      .filter(({ rendering }) => !this.refusedFolders.has(rendering.folder))
      .map(({ rendering }) => `${nameOf(rendering.folder)} does not render, so what it deploys was not checked.`);
    return [...new Set([...this.reasons, ...overlays, ...silent])].sort();
  }

  /** What the dry run gave no answer on. Each reason once. */
  get notDryRun(): string[] {
    return describeSkipped(this.skipped).sort();
  }

  /** What the files name and lack, where no cluster could say whether it is there. */
  get notLookedUp(): string[] {
    return [...this.unverified].sort();
  }

  /** Writes the safe fixes. Resolves to the file's name, if there were any. */
  async fix(uri: string): Promise<string[]> {
    const { files, targets, workspace } = this.deps;
    // A file that cannot be read is reported when it is checked.
    if ((await files.read(uri)) === undefined) return [];
    const levels = workspace.projects.of(uri)?.levelsOf(uri);
    const edits = await targets.of(uri).manifests.fixAll(await this.sourceOf(uri), levels);
    if (edits.length === 0) return [];
    await files.edit({ [uri]: edits });
    workspace.changed(uri);
    notice(`Fixed ${nameOf(uri)}.`);
    return [nameOf(uri)];
  }

  /** Checks the file alone. Every file is begun before any is checked beside the others. */
  async begin(uri: string): Promise<string> {
    this.begun.set(uri, await this.deps.targets.of(uri).manifests.begin(await this.sourceOf(uri)));
    return uri;
  }

  async checkFile(uri: string): Promise<Reported[]> {
    const { flags, targets, dryRun } = this.deps;
    const source = await this.sourceOf(uri);
    const checked = await (this.begun.get(uri)?.() ?? targets.of(uri).manifests.check(source));
    this.begun.delete(uri);
    if (uri === STANDARD_INPUT && checked.covered.length + checked.findings.length === 0) {
      throw new ExpectedError('standard input holds no object. Did the command before the pipe fail?');
    }
    this.checked.push(uri);
    this.count.add(uri, checked);
    if (flags.render === false && startsRendering(uri)) {
      this.reasons.add('With --no-render, charts and overlays were read only as text.');
    }
    for (const { reason } of checked.unchecked) this.reasons.add(reason);
    for (const what of checked.unverified ?? []) this.unverified.add(what);
    for (const other of checked.elsewhere) this.elsewhere.add(other);
    for (const judged of checked.renderings) {
      (standsFor(uri, judged) ? this.asked : this.including).set(JSON.stringify(judged.rendering), judged);
    }
    const answer = await dryRun?.of(source, checked);
    for (const { location } of answer?.elsewhere ?? []) this.elsewhere.add(location.uri);
    for (const skipped of answer?.skipped ?? []) this.skipped.add(skipped);
    return this.reported(source, checked, answer?.findings);
  }

  async checkElsewhere(uri: string): Promise<Reported[]> {
    const { targets, baselines, dryRun } = this.deps;
    const [source] = await Promise.all([this.sourceOf(uri), baselines.open([uri])]);
    const renderings = [...this.asked].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, judged]) => judged);
    // The renderings are judged already, so any target that is open will do.
    const [first = uri] = this.named;
    const checked = targets.of(first).manifests.findingsOfRenderings(source, renderings);
    return this.reported(source, checked, await dryRun?.findingsOfRenderings(source, checked));
  }

  private async sourceOf(uri: string): Promise<SourceFile> {
    const { files, workspace } = this.deps;
    return { uri, text: (await files.open(uri)).text, partial: workspace.projects.of(uri)?.isPartial(uri) };
  }

  /** At the levels that the settings give them, less those that a baseline accepts. */
  private reported({ uri, text }: SourceFile, checked: CheckedFile, more: readonly Finding[] = []): Reported[] {
    if (checked.findings.length + more.length === 0) return [];
    const { flags, baselines, workspace } = this.deps;
    const project = workspace.projects.of(uri);
    const findings = withLevels([...checked.findings, ...more], project?.levelsOf(uri) ?? new Map())
      .map((finding) => ({ ...finding, id: workspace.projects.idOf(uri, finding.id) }))
      .filter((finding) => !baselines.accepts(uri, finding));
    if (findings.length === 0) return [];
    this.count.noteReported(uri, findings);
    for (const { rendering } of findings.filter(isError)) {
      if (rendering) this.refusedFolders.add('chart' in rendering ? rendering.chart : rendering.kustomization);
    }
    const failsOnWarning = (flags.failOn ?? project?.failOn) === 'warning';
    const [file, excerptOf] = [nameOf(uri), excerptsOf(text, checked.file)];
    return findings.map((finding) => ({ ...finding, file, excerpt: excerptOf(finding), failsOnWarning }));
  }
}

function hasRendered({ rendered }: Judged): boolean {
  return rendered.outcome === 'rendered';
}

export function startsRendering(uri: string): boolean {
  return [CHART_FILE, ...KUSTOMIZATION_FILES].includes(baseNameOf(uri));
}
