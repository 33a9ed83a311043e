import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  BASELINE_FORMAT,
  type BaselineEntry,
  formatBaseline,
  isAcceptedBy,
  parseBaseline,
} from '../../model/stored/baseline';
import { unknownIfExpected } from '../../model/errors';
import type { Finding, RenderingName } from '../../model/finding';
import { pathOf, uriOf } from '../../sources/files/disk-files';
import { readNamedFile } from '../../sources/files/text-file';
import { resolveIn } from '../../sources/files/uris';
import type { Projects } from '../../sources/project/projects';
import { nameOf } from '../io/command-files';
import { writeStoredFile } from '../io/stored-files';
import { notice } from '../io/terminal';
import type { BaselineCounts } from '../report/report';
import type { CheckFlags } from './flags';

interface Baseline {
  /** Where the paths of its entries start. */
  readonly root: string;
  readonly entries: ReadonlyMap<string, BaselineEntry>;
  /** There is a file, whose entries could not be read. */
  readonly isLost: boolean;
  /** The findings of this run, by id. */
  readonly found: Map<string, BaselineEntry>;
  accepted: number;
}

/** What a run has looked at, and so would have found a fault in. */
export interface Seen {
  /** The URIs of those that were checked whole. */
  readonly files: readonly string[];
  /** Those that rendered, and whose findings are reported in every file. */
  readonly renderings: readonly RenderingName[];
  /** Those that rendered, and whose findings are reported only in `files`. */
  readonly including: readonly RenderingName[];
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
      const [name, path] = [nameOf(baseline), pathOf(baseline)];
      const read = async (): Promise<Baseline['entries']> => parseBaseline(name, readNamedFile(path, name));
      const entries = await (this.isWriting ? read().catch(unknownIfExpected) : read());
      const isLost = !entries && existsSync(path);
      const root = this.projects.rootOf(uri);
      this.byUri.set(baseline, { root, entries: entries ?? new Map(), isLost, found: new Map(), accepted: 0 });
    }
  }

  /** The finding must have its id for a report. While a baseline is being written, it accepts them all. */
  accepts(uri: string, finding: Finding): boolean {
    const { id, code, severity, object, rendering } = finding;
    const baseline = this.byUri.get(this.uriFor(uri) ?? '');
    if (!baseline) return false;
    baseline.found.set(id, {
      ...{ id, file: this.projects.pathOf(uri), code, severity },
      object: object && [object.kind, object.namespace, object.name].filter(Boolean).join('/'),
      rendering: rendering && this.pathsOf(rendering),
    });
    const isAccepted = this.isWriting || isAcceptedBy(baseline.entries.get(id), finding);
    if (isAccepted) baseline.accepted++;
    return isAccepted;
  }

  /** Undefined where there is no baseline. */
  counts(seen: Seen): BaselineCounts | undefined {
    const all = [...this.byUri.values()];
    if (all.length === 0) return undefined;
    return {
      accepted: all.reduce((sum, { accepted }) => sum + accepted, 0),
      stale: this.isWriting ? 0 : all.flatMap((baseline) => this.unmatched(baseline, seen).stale).length,
    };
  }

  /** The entries that this run could not have found stay as they are. */
  async write(seen: Seen): Promise<void> {
    for (const [uri, baseline] of this.byUri) {
      const entries = [...baseline.found.values(), ...this.unmatched(baseline, seen).unseen];
      await writeStoredFile(BASELINE_FORMAT, pathOf(uri), await formatBaseline(entries));
      if (baseline.isLost) notice(`${nameOf(uri)} could not be read, so it now holds only what this run found.`);
    }
  }

  private get isWriting(): boolean {
    return this.flags.writeBaseline !== undefined;
  }

  private unmatched({ root, entries, found }: Baseline, seen: Seen): Record<'stale' | 'unseen', BaselineEntry[]> {
    const files = new Set(seen.files.map((uri) => this.projects.pathOf(uri)));
    const keysOf = (names: readonly RenderingName[]): Set<string> =>
      new Set(names.map((name) => this.pathsOf(name).join()));
    const [whole, inPart] = [keysOf(seen.renderings), keysOf(seen.including)];
    const isGone = (path: string): boolean => path !== '-' && !existsSync(pathOf(resolveIn(root, path)));
    const isStale = ({ file, rendering }: BaselineEntry): boolean =>
      [file, ...(rendering ?? [])].some(isGone) ||
      (rendering ? whole.has(rendering.join()) || (files.has(file) && inPart.has(rendering.join())) : files.has(file));
    const left = [...entries.values()].filter(({ id }) => !found.has(id));
    return { stale: left.filter(isStale), unseen: left.filter((entry) => !isStale(entry)) };
  }

  private pathsOf(name: RenderingName): string[] {
    const uris = 'chart' in name ? [`${name.chart}/`, ...name.values] : [`${name.kustomization}/`];
    return uris.map((uri) => this.projects.pathOf(uri) || '.');
  }

  private uriFor(uri: string): string | undefined {
    return this.flagged ?? this.projects.of(uri)?.baseline;
  }
}
