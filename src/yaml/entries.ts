import type { Branches } from './template-actions';
import type { YamlEntry } from './tree';

/** The entries of one map as they are read. For kubectl the last of equal keys wins, be it written or merged. */
export class Entries {
  private readonly slots: ({ entry: YamlEntry; inherited: boolean } | undefined)[] = [];
  private readonly latest = new Map<string, number>();

  constructor(
    private readonly branches: Branches,
    private readonly overridden: YamlEntry[],
  ) {}

  write(entry: YamlEntry): void {
    const earlier = this.slots[this.latest.get(entry.key) ?? this.slots.length];
    if (!earlier || earlier.inherited) return this.put(entry, false, true);
    // In a template, two branches may each write the key once.
    const together = this.branches.at(earlier.entry.keySpan.start) === this.branches.at(entry.keySpan.start);
    if (together) this.overridden.push(earlier.entry);
    this.put(entry, false, together);
  }

  inherit(entry: YamlEntry): void {
    this.put(entry, true, true);
  }

  list(): YamlEntry[] {
    return this.slots.filter((slot) => slot !== undefined).map(({ entry }) => entry);
  }

  private put(entry: YamlEntry, inherited: boolean, replace: boolean): void {
    const earlier = this.latest.get(entry.key);
    if (replace && earlier !== undefined) this.slots[earlier] = undefined;
    this.latest.set(entry.key, this.slots.push({ entry, inherited }) - 1);
  }
}
