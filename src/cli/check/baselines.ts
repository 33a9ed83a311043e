import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type BaselineEntry, formatBaseline, parseBaseline } from '../../model/stored/baseline';
import { unknownIfExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { pathOf, uriOf } from '../../sources/files/disk-files';
import { readNamedFile } from '../../sources/files/text-file';
import { resolveIn } from '../../sources/files/uris';
import type { Projects } from '../../sources/project/projects';
import { nameOf, writeNamedFile } from '../io/command-files';
import type { BaselineCounts } from '../report/report';
import type { CheckFlags } from './flags';

interface Baseline {
  /** Where the paths of its entries start. */
  readonly root: string;
  readonly entries: ReadonlyMap<string, BaselineEntry>;
  /** By id: the findings of this run that it accepts. */
  readonly matched: Map<string, BaselineEntry>;
}

/** The baselines of one `check`: the one that a flag names, else those of the files' settings. */
export class Baselines {
  private readonly byUri = new Map<string, Baseline>();
  private readonly flagged: string | undefined;

  constructor(
    private readonly flags: CheckFlags,
    private readonly projects: Projects,
  ) {
    const path = flags.writeBaseline ?? flags.baseline;
    this.flagged = path === undefined ? undefined : uriOf(resolve(path));
  }

  /** Reads those of the files. One that is to be written may be missing or damaged. */
  async open(uris: readonly string[]): Promise<void> {
    for (const uri of uris) {
      const baseline = this.uriFor(uri);
      if (baseline === undefined || this.byUri.has(baseline)) continue;
      const name = nameOf(baseline);
      const read = async (): Promise<Baseline['entries']> => parseBaseline(name, readNamedFile(pathOf(baseline), name));
      const entries = await (this.flags.writeBaseline === undefined ? read() : read().catch(unknownIfExpected));
      this.byUri.set(baseline, { root: this.projects.rootOf(uri), entries: entries ?? new Map(), matched: new Map() });
    }
  }

  /** The finding must have its id for a report. While a baseline is being written, it accepts them all. */
  accepts(uri: string, { id, code, object }: Finding): boolean {
    const baseline = this.byUri.get(this.uriFor(uri) ?? '');
    if (!baseline || (this.flags.writeBaseline === undefined && !baseline.entries.has(id))) return false;
    const name = object && [object.kind, object.namespace, object.name].filter(Boolean).join('/');
    baseline.matched.set(id, { id, file: this.projects.pathOf(uri), code, object: name });
    return true;
  }

  /** `checked` are the files that were checked whole. Undefined where there is no baseline. */
  counts(checked: readonly string[]): BaselineCounts | undefined {
    const all = [...this.byUri.values()];
    if (all.length === 0) return undefined;
    const isWritten = this.flags.writeBaseline !== undefined;
    return {
      accepted: all.reduce((sum, { matched }) => sum + matched.size, 0),
      stale: isWritten ? 0 : all.flatMap((baseline) => this.unmatched(baseline, checked).stale).length,
    };
  }

  /** The entries of files that this run did not check stay as they are. */
  async write(checked: readonly string[]): Promise<void> {
    for (const [uri, baseline] of this.byUri) {
      const entries = [...baseline.matched.values(), ...this.unmatched(baseline, checked).unseen];
      await writeNamedFile(pathOf(uri), await formatBaseline(entries));
    }
  }

  private unmatched(
    { root, entries, matched }: Baseline,
    checked: readonly string[],
  ): Record<'stale' | 'unseen', BaselineEntry[]> {
    const paths = new Set(checked.map((uri) => this.projects.pathOf(uri)));
    const isGone = (file: string): boolean => file !== '-' && !existsSync(pathOf(resolveIn(root, file)));
    const left = [...entries.values()].filter(({ id }) => !matched.has(id));
    const stale = new Set(left.filter(({ file }) => paths.has(file) || isGone(file)));
    return { stale: [...stale], unseen: left.filter((entry) => !stale.has(entry)) };
  }

  private uriFor(uri: string): string | undefined {
    return this.flagged ?? this.projects.of(uri)?.baseline;
  }
}
