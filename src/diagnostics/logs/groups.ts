import { worstFirst } from '../../model/finding';
import type { Range } from '../../yaml/text';
import type { Classification } from './classify';
import { sharedFacts } from './matching/facts';
import { Timeline } from './timeline';

/** The most findings that one class gets in one log. Further causes share one overflow group. */
export const MAX_GROUPS = 100;

export interface Occurrence {
  readonly classification: Classification;
  readonly sample: string;
  readonly range: Range;
  readonly time: number | undefined;
}

/** The entries of one cause. */
export interface EntryGroup {
  classification: Classification;
  count: number;
  readonly sample: string;
  readonly ranges: Range[];
  readonly timeline: Timeline;
  /** It holds the causes that came after its class had reached `MAX_GROUPS`. */
  readonly overflow: boolean;
}

/** Counts entries by cause, in bounded space. */
export class EntryGroups {
  private byKey = new Map<string, EntryGroup>();
  private groupsOfClass = new Map<string, number>();

  constructor(private readonly keepRanges: boolean) {}

  get all(): EntryGroup[] {
    return [...this.byKey.values()];
  }

  add(occurrence: Occurrence): void {
    const group = this.groupFor(occurrence);
    const { facts, severity } = occurrence.classification;
    const known = group.classification;
    if (worstFirst(occurrence.classification, known) < 0) group.classification = { ...known, severity };
    const shared = group.overflow ? known.facts : sharedFacts(known.facts, facts);
    if (shared !== known.facts) group.classification = { ...group.classification, facts: detached(shared) };
    if (group.count === 0 || this.keepRanges) group.ranges.push(occurrence.range);
    if (occurrence.time !== undefined) group.timeline.add(occurrence.time);
    group.count++;
  }

  /** For a second reading of the same lines. A cause that the first one has counted only takes the new severity. */
  addOrRaise(occurrences: readonly Occurrence[]): void {
    const counted = new Map(this.byKey);
    for (const occurrence of occurrences) {
      const { key, severity } = occurrence.classification;
      const group = counted.get(key);
      if (group) group.classification = { ...group.classification, severity };
      else this.add(occurrence);
    }
  }

  copy(): EntryGroups {
    const copy = new EntryGroups(this.keepRanges);
    copy.groupsOfClass = new Map(this.groupsOfClass);
    for (const [key, group] of this.byKey) {
      copy.byKey.set(key, { ...group, ranges: [...group.ranges], timeline: group.timeline.copy() });
    }
    return copy;
  }

  private groupFor({ classification, sample }: Occurrence): EntryGroup {
    const known = this.byKey.get(classification.key);
    if (known) return known;
    const { logClass, severity, isVague } = classification;
    const groups = this.groupsOfClass.get(logClass.code) ?? 0;
    const overflow = groups >= MAX_GROUPS;
    const key = overflow ? `${logClass.code}|…` : classification.key;
    let group = this.byKey.get(key);
    if (!group) {
      const kept = detached({ key, sample, facts: overflow ? {} : classification.facts });
      group = {
        classification: { logClass, severity, isVague, key: kept.key, facts: kept.facts },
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

/** Copies the strings, because a substring keeps the whole chunk of the log that it was cut from in memory. */
function detached<T>(value: T): T {
  return structuredClone(value);
}
