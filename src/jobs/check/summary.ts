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
  'not-served': (kinds) => `The target has no schema for ${kinds} in that version.`,
  'no-schema': (kinds) => `The cluster gave no schema for ${kinds}.`,
  'discovery-failed': (kinds) => `The cluster's discovery failed for ${kinds}.`,
  encrypted: () => 'SOPS has encrypted their values.',
  unreadable: () => 'Their YAML cannot be read.',
  unrendered: () => 'They are templates, patches or bases that were not rendered, and were read only as text.',
};

/** Counts the objects of a run: each of a plain file, and each that a rendering prints. */
export class ObjectCount {
  private readonly files: { uri: string; covered: readonly Covered[]; printedBy: string[] }[] = [];
  /** Of the renderings that the files stand for. */
  private readonly printed = new Map<string, readonly Covered[]>();
  private readonly refused = new Set<string>();

  add(uri: string, { covered, renderings }: Pick<CheckedFile, 'covered' | 'renderings'>): void {
    const built = renderings.filter(({ rendered }) => rendered.outcome === 'rendered');
    const keyOf = ({ rendering }: (typeof built)[number]): string => JSON.stringify(rendering);
    for (const judged of built) if (standsFor(uri, judged)) this.printed.set(keyOf(judged), judged.covered);
    // A HelmRelease or an Application is an object in its own right.
    this.files.push({ uri, covered, printedBy: built.filter((one) => one.rendering.declaredIn !== uri).map(keyOf) });
  }

  /** An object that is reported as refused has its verdict. If that finding is turned off or accepted, it has none. */
  noteReported(uri: string, findings: readonly Finding[]): void {
    for (const { code, facts } of findings.filter(isError)) {
      if (code === 'kind-not-served') this.refused.add(`${facts?.apiVersion ?? ''} ${facts?.kind ?? ''}`);
      if (code === 'yaml-syntax') this.refused.add(uri);
    }
  }

  get summary(): Summary {
    const written = this.files
      .filter(({ printedBy }) => !printedBy.some((key) => this.printed.has(key)))
      .flatMap(({ uri, covered, printedBy }) =>
        covered.map((one): Covered => {
          if (one.gap === 'unreadable') return this.refused.has(uri) ? { ...one, gap: undefined } : one;
          return one.needsRendering && printedBy.length === 0 ? { ...one, gap: 'unrendered' } : one;
        }),
      );
    const all = [...written, ...[...this.printed.values()].flat()];
    const unchecked = all.filter(({ gap, apiVersion, kind }) => gap && !this.refused.has(`${apiVersion} ${kind}`));
    const byGap = groupBy(unchecked, ({ gap }) => (gap ? [gap] : []));
    const reasons = [...byGap].map(([reason, some]) => {
      const kinds = someOf(some.map(({ kind }) => kind).sort());
      return { reason, count: some.length, message: WHY[reason](kinds) };
    });
    reasons.sort((a, b) => b.count - a.count || (a.reason < b.reason ? -1 : 1));
    return { objects: all.length, checked: all.length - unchecked.length, unchecked: unchecked.length, reasons };
  }
}

export function describeCounts({ objects, checked, unchecked }: Summary): string {
  return unchecked === 0
    ? `${plural(objects, 'object')} checked, none unchecked.`
    : `${checked} of ${plural(objects, 'object')} checked, ${unchecked} unchecked.`;
}

export function describeReasons({ reasons }: Summary): string[] {
  return reasons.map(({ count, message }) => `${plural(count, 'object')}. ${message}`);
}
