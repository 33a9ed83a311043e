import { worstFirst } from '../../model/finding';
import type { Range } from '../../yaml/text';
import { sharedFacts } from './classes/facts';
import type { Verdict } from './classify';
import { Timeline } from './timeline';

/** For each class. Further causes are counted together. */
export const MAX_GROUPS = 100;

export interface Sighting {
  readonly verdict: Verdict;
  readonly sample: string;
  readonly range: Range;
  readonly time: number | undefined;
}

/** The entries of one cause. */
export interface Group {
  verdict: Verdict;
  count: number;
  readonly sample: string;
  readonly ranges: Range[];
  readonly timeline: Timeline;
  /** It holds the causes that came after its class had reached `MAX_GROUPS`. */
  readonly overflow: boolean;
}

/** Counts entries by cause, in bounded space. */
export class Tally {
  private byKey = new Map<string, Group>();
  private groupsOfClass = new Map<string, number>();

  constructor(private readonly keepRanges: boolean) {}

  get groups(): Group[] {
    return [...this.byKey.values()];
  }

  add(sighting: Sighting): void {
    const group = this.groupFor(sighting);
    const { facts, severity } = sighting.verdict;
    const known = group.verdict;
    if (worstFirst(sighting.verdict, known) < 0) group.verdict = { ...known, severity };
    const shared = group.overflow ? known.facts : sharedFacts(known.facts, facts);
    if (shared !== known.facts) group.verdict = { ...group.verdict, facts: detached(shared) };
    if (group.count === 0 || this.keepRanges) group.ranges.push(sighting.range);
    if (sighting.time !== undefined) group.timeline.add(sighting.time);
    group.count++;
  }

  copy(): Tally {
    const copy = new Tally(this.keepRanges);
    copy.groupsOfClass = new Map(this.groupsOfClass);
    for (const [key, group] of this.byKey) {
      copy.byKey.set(key, { ...group, ranges: [...group.ranges], timeline: group.timeline.copy() });
    }
    return copy;
  }

  private groupFor({ verdict, sample }: Sighting): Group {
    const { logClass, severity } = verdict;
    const groups = this.groupsOfClass.get(logClass.code) ?? 0;
    const overflow = groups >= MAX_GROUPS && !this.byKey.has(verdict.key);
    const key = overflow ? `${logClass.code}|…` : verdict.key;
    let group = this.byKey.get(key);
    if (!group) {
      const kept = detached({ key, sample, facts: overflow ? {} : verdict.facts });
      group = {
        verdict: { logClass, severity, key: kept.key, facts: kept.facts },
        count: 0,
        sample: kept.sample,
        ranges: [],
        timeline: new Timeline(),
        overflow,
      };
      this.byKey.set(kept.key, group);
      this.groupsOfClass.set(logClass.code, groups + 1);
    }
    return group;
  }
}

/** A copy that shares no memory: V8 keeps a whole chunk alive for as long as a slice of it is. */
function detached<T>(value: T): T {
  return structuredClone(value);
}
