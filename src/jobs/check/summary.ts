import type { Covered, Gap } from '../../diagnostics/manifests/coverage';
import { someOf } from '../../diagnostics/text/lists';
import { plural } from '../../diagnostics/text/plural';
import type { Finding } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import { isError } from '../../model/rule';
import type { CheckedFile } from './check-job';
import { standsFor } from './renderings/combine';

export interface Summary {
  readonly objects: number;
  readonly checked: number;
  readonly unchecked: number;
  /** Their counts add up to `unchecked`. */
  readonly reasons: readonly { readonly reason: Gap; readonly count: number; readonly message: string }[];
}

const WHY: Record<Gap, (kinds: string) => string> = {
  'custom-kind': (kinds) => `No CRD is known for ${kinds}. Add it to the paths, or check against a snapshot.`,
  'not-served': (kinds) =>
    `The target has no schema for ${kinds} in that version, and this report has no error for it.`,
  'no-schema': (kinds) => `The cluster gave no schema for ${kinds}.`,
  'discovery-failed': (kinds) => `The cluster's discovery failed for ${kinds}.`,
  encrypted: () => 'SOPS has encrypted their values.',
  unreadable: () => 'Their YAML cannot be read.',
  unrendered: () => 'They are templates, patches or bases that were not rendered, and were read only as text.',
};

const RENDERED = 'rendered';

/** Counts the objects of a run: each of a plain file, and each that a rendering prints. */
export class ObjectCount {
  private readonly files: { uri: string; covered: readonly Covered[]; printedBy: string[] }[] = [];
  /** Of the renderings that the files stand for. */
  private readonly printed = new Map<string, readonly Covered[]>();
  /** How many refusals are reported, by a file and a type, and by a type in any rendering. */
  private readonly refusals = new Map<string, number>();

  add(uri: string, { covered, renderings }: Pick<CheckedFile, 'covered' | 'renderings'>): void {
    const built = renderings.filter(({ rendered }) => rendered.outcome === 'rendered');
    const nameOf = ({ rendering }: (typeof built)[number]): string => JSON.stringify(rendering);
    for (const judged of built) if (standsFor(uri, judged)) this.printed.set(nameOf(judged), judged.covered);
    // A HelmRelease or an Application is an object in its own right.
    this.files.push({ uri, covered, printedBy: built.filter((one) => one.rendering.declaredIn !== uri).map(nameOf) });
  }

  /** An object that is reported as refused has its verdict. If that finding is turned off or accepted, it has none. */
  noteReported(uri: string, findings: readonly Finding[]): void {
    for (const { code, facts, rendering } of findings.filter(isError)) {
      if (code !== 'kind-not-served' && code !== 'yaml-syntax') continue;
      const key = keyOf(uri, facts);
      this.refusals.set(key, (this.refusals.get(key) ?? 0) + 1);
      // One finding stands for all the objects that a value or a template line spoils.
      if (rendering) this.refusals.set(keyOf(RENDERED, facts), Infinity);
    }
  }

  get summary(): Summary {
    const left = new Map(this.refusals);
    const unlessRefused = (place: string, one: Covered): Covered => {
      const key = keyOf(place, one);
      const count = one.gap ? (left.get(key) ?? 0) : 0;
      if (count > 0) left.set(key, count - 1);
      return count > 0 ? { ...one, gap: undefined } : one;
    };
    const written = this.files
      .filter(({ printedBy }) => !printedBy.some((key) => this.printed.has(key)))
      .flatMap(({ uri, covered, printedBy }) =>
        covered.map((one) =>
          unlessRefused(uri, one.needsRendering && printedBy.length === 0 ? { ...one, gap: 'unrendered' } : one),
        ),
      );
    const all = [...written, ...[...this.printed.values()].flat().map((one) => unlessRefused(RENDERED, one))];
    const unchecked = all.filter(({ gap }) => gap);
    const byGap = groupBy(unchecked, ({ gap }) => (gap ? [gap] : []));
    const reasons = [...byGap].map(([reason, some]) => {
      const kinds = someOf(some.map(({ kind }) => kind).sort());
      return { reason, count: some.length, message: WHY[reason](kinds) };
    });
    reasons.sort((a, b) => b.count - a.count || (a.reason < b.reason ? -1 : 1));
    return { objects: all.length, checked: all.length - unchecked.length, unchecked: unchecked.length, reasons };
  }
}

function keyOf(
  place: string,
  { apiVersion = '', kind = '' }: Partial<Pick<Covered, 'apiVersion' | 'kind'>> = {},
): string {
  return `${place} ${apiVersion} ${kind}`;
}

export function describeCounts({ objects, checked, unchecked }: Summary): string {
  return unchecked === 0
    ? `${plural(objects, 'object')} checked, none unchecked.`
    : `${checked} of ${plural(objects, 'object')} checked, ${unchecked} unchecked.`;
}

export function describeReasons({ reasons }: Summary): string[] {
  return reasons.map(({ count, message }) => `${plural(count, 'object')}. ${message}`);
}
