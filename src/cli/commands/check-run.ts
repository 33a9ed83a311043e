import { posix } from 'node:path';
import type { CheckedFile } from '../../jobs/check/check-job';
import type { DryRun } from '../../jobs/check/dry-run/dry-run';
import { describeSkipped, type Skipped } from '../../jobs/check/dry-run/skipped';
import { standsFor } from '../../jobs/check/renderings/combine';
import type { Judged } from '../../jobs/check/renderings/judge';
import type { Triage } from '../../jobs/triage';
import type { Finding } from '../../model/finding';
import { type CommandFiles, nameOf, STANDARD_INPUT } from '../io/command-files';
import { excerptsOf } from '../report/excerpts';
import type { Reported } from '../report/report';
import { withScopedIds } from './scoped-ids';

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

  constructor(
    private readonly triage: Triage,
    private readonly files: CommandFiles,
    private readonly named: ReadonlySet<string>,
    private readonly dryRun?: DryRun,
  ) {}

  get filesElsewhere(): string[] {
    return [...this.elsewhere].filter((uri) => !this.named.has(uri)).sort();
  }

  /** Why some charts and kustomizations were not judged as they deploy. Each reason once. */
  get unchecked(): string[] {
    const broken = [...this.including].filter(
      ([key, { rendered }]) => rendered.outcome === 'failed' && !this.asked.has(key),
    );
    const overlays = broken.map(([, { rendering }]) => nameOf(rendering.folder));
    return [
      ...this.reasons,
      ...overlays.map(
        (name) => `The overlay ${name} does not build, so the files were not judged as it uses them. Check it too.`,
      ),
    ].sort();
  }

  /** What the dry run gave no answer on. Each reason once. */
  get notDryRun(): string[] {
    return describeSkipped(this.skipped).sort();
  }

  /** What the files name and lack, where no cluster could say whether it is there. */
  get notLookedUp(): string[] {
    return [...this.unverified].sort();
  }

  /** Checks the file alone. Every file is begun before any is checked beside the others. */
  async begin(uri: string): Promise<string> {
    const { text } = await this.files.open(uri);
    this.begun.set(uri, await this.triage.manifests.begin({ uri, text }));
    return uri;
  }

  async checkFile(uri: string): Promise<Reported[]> {
    const { manifests } = this.triage;
    const { text } = await this.files.open(uri);
    const checked = await (this.begun.get(uri)?.() ?? manifests.check({ uri, text }));
    this.begun.delete(uri);
    for (const { reason } of checked.unchecked) this.reasons.add(reason);
    for (const what of checked.unverified ?? []) this.unverified.add(what);
    for (const other of checked.elsewhere) this.elsewhere.add(other);
    for (const judged of checked.renderings) {
      (standsFor(uri, judged) ? this.asked : this.including).set(JSON.stringify(judged.rendering), judged);
    }
    const answer = await this.dryRun?.of({ uri, text }, checked);
    for (const { location } of answer?.elsewhere ?? []) this.elsewhere.add(location.uri);
    for (const skipped of answer?.skipped ?? []) this.skipped.add(skipped);
    return this.reported(uri, text, checked, answer?.findings);
  }

  async checkElsewhere(uri: string): Promise<Reported[]> {
    const { text } = await this.files.open(uri);
    const renderings = [...this.asked].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, judged]) => judged);
    const checked = this.triage.manifests.findingsOfRenderings({ uri, text }, renderings);
    return this.reported(uri, text, checked, await this.dryRun?.findingsOfRenderings({ uri, text }, checked));
  }

  private reported(uri: string, text: string, checked: CheckedFile, more: readonly Finding[] = []): Reported[] {
    const findings = [...checked.findings, ...more];
    if (findings.length === 0) return [];
    const [file, excerptOf] = [nameOf(uri), excerptsOf(text, checked.file)];
    const reported = findings.map((finding) => ({ ...finding, file, sourceLine: excerptOf(finding) }));
    // Outside the workspace a file goes by its base name, which another may have too.
    const path = posix.relative(this.files.roots[0] ?? '', uri);
    return uri !== STANDARD_INPUT && path.startsWith('../') ? withScopedIds(path, reported) : reported;
  }
}
